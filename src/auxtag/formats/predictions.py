"""A run's predictions beside the gold labels, as a study stores them."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from auxtag.data.corpus import Origin, Sentence, Tokens
from auxtag.formats.plumbing.base import as_rows
from auxtag.formats.plumbing.lines import as_paragraphs
from auxtag.runtime.schemes import Extent
from auxtag.runtime.spans import Span, Stretch, extents_of, part_of

LABELS, SPANS = ".conll", ".spans.jsonl"
"""The endings of the files. Only documents have spans that their labels cannot show."""

_ONE_CELL = str.maketrans("\t\n\r", "   ")


class Spanned(NamedTuple):
    """A sentence as text, with its tokens' offsets and the spans on which it is scored."""

    text: str
    offsets: Sequence[Stretch]
    gold: set[Extent]
    predicted: set[Extent]

    def shown(self, extents: Iterable[Extent]) -> tuple[str, ...]:
        """Give each token the labels of all its spans. One that cuts a token is quoted."""
        labels: list[list[str]] = [[] for _ in self.offsets]
        for start, end, label in sorted(extents, key=_outermost_first):
            part = part_of(start, end, label, self.offsets)
            if part is None:
                continue
            is_even = (start, end) == (self.offsets[part.first][0], self.offsets[part.stop - 1][1])
            quoted = "" if is_even else f" {self.text[start:end]!r}"
            labels[part.first].append(f"B-{label}{quoted}")
            for inner in labels[part.first + 1 : part.stop]:
                inner.append(f"I-{label}")
        return tuple(" + ".join(own) or "O" for own in labels)


class Tagged(NamedTuple):
    """A sentence's labelled tokens, with a run's predictions."""

    tokens: Tokens
    gold: tuple[str, ...]
    predicted: tuple[str, ...]
    spanned: Spanned | None = None

    def in_full(self) -> "Tagged":
        """Give the sentence labels that show inner spans and exact edges too."""
        if self.spanned is None:
            return self
        gold = self.spanned.shown(self.spanned.gold)
        return self._replace(gold=gold, predicted=self.spanned.shown(self.spanned.predicted))


def as_files(gold: Sequence[Sentence], predicted: Sequence[Sequence[str]]) -> dict[str, str]:
    """Give each file's text by its ending. The predictions for a document have their `spans`."""
    files = {LABELS: as_text(gold, predicted)}
    if any(sentence.origin for sentence in gold):
        rows = (
            sentence.origin and _row(sentence.origin, getattr(labels, "spans", ()))
            for sentence, labels in zip(gold, predicted, strict=True)
        )
        files[SPANS] = "".join(f"{json.dumps(row)}\n" for row in rows)
    return files


def as_text(gold: Sequence[Sentence], predicted: Sequence[Sequence[str]]) -> str:
    """Write each token with its gold and its predicted label, as a column file.

    Unlabelled tokens are left out: they are not scored, and a column file cannot mark them.
    """
    parts = []
    for sentence, guesses in zip(gold, predicted, strict=True):
        rows = zip(sentence.tokens, sentence.labels, guesses, strict=True)
        cells = ([c.translate(_ONE_CELL) for c in (t, label, g)] for t, label, g in rows if label)
        parts.append(as_rows(*zip(*cells, strict=True)))
    return "".join(parts)


def read_tagged(labels: str, spans: str = "") -> Iterator[Tagged]:
    """Read the texts of `as_files`."""
    rows = map(json.loads, spans.splitlines())
    for sentence in _labelled(labels):
        row = next(rows, None)
        if row:
            gold, predicted = (set(map(tuple, row[key])) for key in ("gold", "predicted"))
            spanned = Spanned(row["text"], row["offsets"], gold, predicted)
            sentence = sentence._replace(spanned=spanned)
        yield sentence


def _outermost_first(extent: Extent) -> tuple[int, int, str]:
    start, end, label = extent
    return start, -end, label


def _row(origin: Origin, found: Sequence[Span]) -> dict[str, object]:
    """Cut a sentence out of its document, with as much text as its spans reach."""
    spans = [*origin.spans, *found]
    first = min([origin.share[0], *(span.start for span in spans)])
    last = max([origin.share[1], *(span.end for span in spans)])
    tokens = zip(origin.offsets, origin.labels, strict=True)

    def moved(own: Iterable[Span]) -> list[Extent]:
        return sorted((start - first, end - first, label) for start, end, label in extents_of(own))

    return {
        "text": origin.document.text[first:last],
        "offsets": [(start - first, end - first) for (start, end), label in tokens if label],
        "gold": moved(origin.spans),
        "predicted": moved(found),
    }


def _labelled(text: str) -> Iterator[Tagged]:
    """Read what `as_text` wrote. No row is a comment or a mark, and a sentence may be empty."""
    for _, lines, _ in as_paragraphs(io.StringIO(text), "stored predictions"):
        rows = [line[:-1].rsplit("\t", 2) for line in lines[:-1]]
        tokens, gold, predicted = zip(*rows, strict=True) if rows else ((), (), ())
        yield Tagged(tokens, gold, predicted)
