"""Spans of a text, and their parts among a sentence's tokens."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from operator import itemgetter
from typing import Any, NamedTuple

from .arrays import Indices
from .schemes import IOB2, Extent

Stretch = tuple[int, int]
"""A start and an end in a text, counted in code points. The end is not included."""
Place = tuple[str, Sequence[Stretch]]
"""The text that a sentence stands in, and the offsets of its tokens there."""


class Stretches(Sequence[Stretch]):
    """The rows of an array [stretches, 2], which become tuples only where they are asked for."""

    __slots__ = ("array",)

    def __init__(self, array: Indices) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return Stretches(self.array[place])
        return self.array.item(place, 0), self.array.item(place, 1)

    def __iter__(self) -> Iterator[Stretch]:
        return zip(*self.array.T.tolist(), strict=True)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))


@dataclass(frozen=True, init=False)
class Span(dict[str, Any]):
    """A labelled stretch of a text.

    `text` is the whole text's `[start:end]`, and `label` has no prefix such as `B-`. A span is also
    a dict of its fields that cannot change, so `json.dumps` takes it as it is.
    """

    start: int
    end: int
    label: str
    text: str

    def __init__(self, start: int, end: int, label: str, text: str, **more: Any) -> None:
        super().__init__(start=start, end=end, label=label, text=text, **more)
        vars(self).update(self)

    def to_dict(self) -> dict[str, Any]:
        """Give the fields as a plain dict."""
        return dict(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(self.values())

    def _refuse(self, *_: Any, **__: Any) -> Any:
        raise TypeError("a span cannot change; its to_dict() gives a dict that can")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse


@dataclass(frozen=True, init=False)
class ScoredSpan(Span):
    """A predicted span."""

    confidence: float | None
    """The chance that it is right. A regression has none."""

    def __init__(
        self, start: int, end: int, label: str, text: str, confidence: float | None
    ) -> None:
        super().__init__(start, end, label, text, confidence=confidence)


def extents_of(spans: Iterable[Span]) -> set[Extent]:
    """Give the start, end and label of each span, by which spans are compared."""
    return {(span.start, span.end, span.label) for span in spans}


class Part(NamedTuple):
    """As much of a span as lies in one sentence, which is nearly always all of it."""

    first: int
    stop: int
    """Its first token, and the token after its last."""
    label: str
    head: int = 0
    tail: int = 0
    """The characters of its first and of its last token that it leaves out, or adds if negative."""
    goes_on: bool = False
    """Whether the span continues in the next sentence."""
    confidence: float = math.nan

    def stretch(self, offsets: Sequence[Stretch]) -> Stretch:
        """Find where it lies in the text. A token that is too short to be cut stays whole."""
        first_start, first_end = offsets[self.first]
        last_start, last_end = offsets[self.stop - 1]
        start = first_start + self.head if first_start + self.head < first_end else first_start
        end = last_end - self.tail
        return start, end if end > max(start, last_start) else last_end


def shifted(offsets: Sequence[Stretch], by: int) -> Sequence[Stretch]:
    """Move each stretch so many characters on."""
    if not by:
        return offsets
    if isinstance(offsets, Stretches):
        return Stretches(offsets.array + by)
    edges = map(by.__add__, chain.from_iterable(offsets))
    return list(zip(edges, edges, strict=True))


def spaced(tokens: Sequence[str]) -> Place:
    """Put tokens in a text of their own, with one space between them."""
    starts = accumulate((len(token) + 1 for token in tokens), initial=0)
    return " ".join(tokens), [(start, end - 1) for start, end in pairwise(starts)]


def part_of(start: int, end: int, label: str, offsets: Sequence[Stretch]) -> Part | None:
    """Place a stretch of the text among one sentence's tokens, if it touches any of them."""
    first = bisect_right(offsets, start, key=itemgetter(1))
    stop = bisect_left(offsets, end, key=itemgetter(0))
    if first >= stop:
        return None
    head = max(0, start - offsets[first][0])
    tail = max(0, offsets[stop - 1][1] - end)
    return Part(first, stop, label, head, tail)


def outermost(parts: Iterable[Part]) -> list[Extent]:
    """Choose the parts that one label a token can show: the longest, or else the first."""
    chosen: list[Extent] = []
    taken: set[int] = set()
    for part in sorted(parts, key=_longest_first):
        tokens = range(part.first, part.stop)
        if taken.isdisjoint(tokens):
            taken.update(tokens)
            chosen.append((part.first, part.stop, part.label))
    return chosen


def _longest_first(part: Part) -> tuple[int, int, str]:
    return -(part.stop - part.first), part.first, part.label


def labels_of(parts: Sequence[Part], length: int) -> list[str]:
    """Write the outermost of a sentence's parts in IOB2."""
    labels = [IOB2.outside] * length
    done = 0
    for part in parts:
        if part.first < done:  # They overlap, or are out of order.
            return IOB2.encode(outermost(parts), length)
        done = part.stop
        further = done - part.first - 1
        labels[part.first : done] = [f"B-{part.label}"] + [f"I-{part.label}"] * further
    return labels


def spans_in(
    text: str, sentences: Iterable[tuple[Sequence[Stretch], Sequence[Part]]], *, scored: bool
) -> list[Span]:
    """Make a text's spans from the parts in its sentences.

    Args:
        text: What the offsets index.
        sentences: The offsets of each sentence's tokens, and its parts, in the order of the text.
        scored: Whether the spans get a `confidence`.

    Returns:
        Each span once, in the order of the text. A span comes before those inside it.
    """
    found: dict[tuple[int, int, str], float] = {}
    for (start, end, label), confidence in _joined(sentences):
        key = max(0, start), -min(end, len(text)), label  # which sorts as the spans do
        found[key] = max(confidence, found.get(key, confidence))
    spans: list[Span] = []
    for (start, minus_end, label), confidence in sorted(found.items()):
        end = -minus_end
        if scored:
            rounded = None if math.isnan(confidence) else round(confidence, 4)
            spans.append(ScoredSpan(start, end, label, text[start:end], rounded))
        else:
            spans.append(Span(start, end, label, text[start:end]))
    return spans


def _joined(
    sentences: Iterable[tuple[Sequence[Stretch], Sequence[Part]]],
) -> Iterator[tuple[Extent, float]]:
    """Join each part that goes on to one of its label that opens the next sentence, if any does.

    Longer parts are joined first, so that nested spans stay nested.
    """
    waiting: list[tuple[Extent, float]] = []
    for offsets, parts in sentences:
        if not (parts or waiting):
            continue
        earlier = sorted(waiting)
        waiting = []
        if earlier:
            parts = sorted(parts, key=_furthest_end_first)
        for part in parts:
            start, end = part.stretch(offsets)
            confidence = part.confidence
            if part.first == part.head == 0:  # It opens its sentence.
                for before in earlier:
                    (its_start, _, its_label), its_confidence = before
                    if its_label == part.label:
                        start = its_start
                        confidence = min(confidence, its_confidence)
                        earlier.remove(before)
                        break
            if part.goes_on and part.stop == len(offsets):
                waiting.append(((start, end, part.label), confidence))
            else:
                yield (start, end, part.label), confidence
        yield from earlier
    yield from waiting


def _furthest_end_first(part: Part) -> tuple[int, bool, int]:
    """Order parts by how far they reach: in tokens, into the next sentence, and in characters."""
    return -part.stop, not part.goes_on, part.tail
