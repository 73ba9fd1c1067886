"""A run's predictions beside the gold labels, as a study stores them."""

import io
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from auxtag.data.corpus import Sentence, Tokens
from auxtag.formats.plumbing.base import as_rows
from auxtag.formats.plumbing.lines import as_paragraphs

_ONE_CELL = str.maketrans("\t\n\r", "   ")


class Tagged(NamedTuple):
    """A sentence's labelled tokens, with a run's predictions."""

    tokens: Tokens
    gold: tuple[str, ...]
    predicted: tuple[str, ...]


def as_text(gold: Sequence[Sentence], predicted: Sequence[Sequence[str]]) -> str:
    """Unlabelled tokens are left out: they are not scored, and a column file cannot mark them."""
    parts = []
    for sentence, guesses in zip(gold, predicted, strict=True):
        rows = zip(sentence.tokens, sentence.labels, guesses, strict=True)
        cells = ([c.translate(_ONE_CELL) for c in (t, label, g)] for t, label, g in rows if label)
        parts.append(as_rows(*zip(*cells, strict=True)))
    return "".join(parts)


def read_tagged(text: str) -> Iterator[Tagged]:
    """The layout is known, so no row is a comment or a mark, and a sentence may be empty."""
    for _, lines, _ in as_paragraphs(io.StringIO(text), "stored predictions"):
        rows = [line[:-1].rsplit("\t", 2) for line in lines[:-1]]
        yield Tagged(*zip(*rows, strict=True)) if rows else Tagged((), (), ())
