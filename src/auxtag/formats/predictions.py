"""A run's predictions beside the gold labels, as a study stores them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from auxtag.data.corpus import Sentence

_ONE_CELL = str.maketrans("\t\n\r", "   ")


class Tagged(NamedTuple):
    """A sentence's labelled tokens, with a run's predictions."""

    tokens: tuple[str, ...]
    gold: tuple[str, ...]
    predicted: tuple[str, ...]


def as_text(gold: Sequence[Sentence], predicted: Sequence[Sequence[str]]) -> str:
    lines = []
    for sentence, guesses in zip(gold, predicted, strict=True):
        for token, label, guess in zip(sentence.tokens, sentence.labels, guesses, strict=True):
            # Unlabelled tokens are not scored, and a column file has no way to mark them.
            if label:
                lines.append("\t".join(c.translate(_ONE_CELL) for c in (token, label, guess)))
        lines.append("")
    return "\n".join([*lines, ""])


def read_tagged(text: str) -> Iterator[Tagged]:
    rows = []
    for line in text.split("\n")[:-1]:
        if line:
            rows.append(line.rsplit("\t", 2))
        else:
            yield Tagged(*zip(*rows, strict=True)) if rows else Tagged((), (), ())
            rows = []
