"""Labelled sentences as items, with their own text and offsets where they have them."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from auxtag.data.document import Passage
from auxtag.data.schemes import Extent
from auxtag.formats.annotated.offsets.items import Excerpt, Item, Mark

SPANS, TAGS = "spans", "tags"
"""The one layer of an item that is written: spans, or plain labels as spans of one token."""


class Labelled(NamedTuple):
    passage: Passage
    extents: Sequence[Extent]
    document: int | None = None


def gather(
    sentences: Iterable[Labelled], *, plain: bool = False, predicted: bool = False
) -> Iterator[Item]:
    """An item for each text. Sentences that have none get one a document, or else one each."""
    for _, group in groupby(sentences, _origin):
        item = _item(list(group), TAGS if plain else SPANS)
        if item.tokens or item.rest:
            yield replace(item, is_predicted=predicted)


def joined(items: Iterable[Item]) -> Item:
    """All in one text, where each keeps its offset or else starts a line."""
    texts: list[str] = []
    tokens: list[Mark] = []
    layers: dict[str, list[Mark]] = {}
    starts: set[int] = set()
    end = 0
    for item in items:
        start = max(item.start, end + bool(texts))
        texts += ["\n" * (start - end), item.text]
        tokens += _shifted(item.tokens, start)
        starts.update(start + offset for offset in item.starts or ())
        for name, marks in item.layers.items():
            layers.setdefault(name, []).extend(_shifted(marks, start))
        end = start + len(item.text)
    return Item("".join(texts), layers, tokens=tokens, starts=starts)


def marks_of(item: Item) -> Sequence[Mark]:
    return item.layers.get(SPANS) or item.layers.get(TAGS, ())


def _origin(sentence: Labelled) -> Hashable:
    if isinstance(sentence.passage, Excerpt):
        return sentence.passage.item
    if sentence.passage.offsets:
        return "line", sentence.passage.line
    return object() if sentence.document is None else sentence.document


def _item(sentences: Sequence[Labelled], layer: str) -> Item:
    first = sentences[0].passage
    if not isinstance(first, Excerpt) and not first.offsets:
        spaced = (Labelled(s.passage.with_offsets(), s.extents) for s in sentences)
        return joined(_item([s], layer) for s in spaced if s.passage.tokens)
    tokens = [Mark(*offsets) for s in sentences for offsets in s.passage.offsets]
    marks = [
        Mark(passage.offsets[start][0], passage.offsets[stop - 1][1], label)
        for passage, extents, _ in sentences
        for start, stop, label in extents
    ]
    return Item(
        first.text,
        {layer: _shifted(marks, -first.start)},
        tokens=_shifted(tokens, -first.start),
        starts={s.passage.offsets[0][0] - first.start for s in sentences if s.passage.tokens},
        start=first.start,
        rest=first.item.rest if isinstance(first, Excerpt) else {},
    )


def _shifted(marks: Iterable[Mark], by: int) -> list[Mark]:
    return [Mark(mark.start + by, mark.end + by, mark.label) for mark in marks]
