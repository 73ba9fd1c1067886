"""Whether ends are inclusive, and whether offsets count characters, bytes or tokens."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, chain, product
from typing import NamedTuple

from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.offsets.counting import fits
from auxtag.formats.annotated.offsets.items import Item, Mark
from auxtag.formats.annotated.offsets.units import Counting, countings, offset_map
from auxtag.formats.annotated.strings import cuts_word

logger = logging.getLogger(__name__)

_SAMPLE = 300
_WRONG = 3
"""What a span that cannot be right counts against a reading. A ragged one counts 1."""
_MARGIN = 0.1
"""By how much a reading must win, for each span that its rival reads otherwise."""
_SHIFTS = {
    (0, 0): "exclusive ends",
    (0, 1): "inclusive ends",
    (-1, 0): "inclusive ends, from 1",
}


class _Reading(NamedTuple):
    """One way to read a file's offsets."""

    unit: Counting | str
    shift: tuple[int, int]
    """What is added to a start and to an end."""

    def __str__(self) -> str:
        unit = self.unit
        if isinstance(unit, Counting):
            unit = "UTF-16 units" if unit.utf16 else "characters"
        return f"{unit} with {_SHIFTS[self.shift]}"

    @property
    def is_usual(self) -> bool:
        """Whether it counts characters or UTF-16 units, with exclusive ends."""
        return isinstance(self.unit, Counting) and not any(self.shift)


def fitted(items: list[Item], *, is_known: bool, is_sized: bool = False) -> list[Item]:
    """Put the spans in code points with exclusive ends, by the reading that fits the file best.

    Args:
        items: All those of a file.
        is_known: Whether its format counts characters with exclusive ends. Only the spans' own
            texts then overrule that, and otherwise the items come back as they are.
        is_sized: Whether its spans have lengths, so that their ends are certain.
    """
    marked = [item for item in items if _marks(item)]
    wide = [item for item in marked[_SAMPLE:] if not item.text.isascii() or "\r" in item.text]
    sample = marked[:_SAMPLE] + wide[:_SAMPLE]
    if not sample:
        return items
    texts = [item.text for item in sample for _ in _marks(item)]
    is_quoted = any(mark.quote for item in sample for mark in _marks(item))
    shifts = [(0, 0)] if is_sized else _SHIFTS
    readings = map(_Reading._make, product(_units(sample, is_quoted), shifts))
    results = {reading: [m for i in sample for m in _read(i, reading)] for reading in readings}
    costs = {reading: sum(map(_cost, results[reading], texts)) for reading in results}
    best, *rivals = sorted(costs, key=costs.__getitem__)
    place = sample[0].place
    if is_known and (best.is_usual or not is_quoted or costs[best]):
        usual = min(cost for reading, cost in costs.items() if reading.is_usual)
        is_clear = 10 * costs[best] <= len(texts) <= 1.25 * usual and len(texts) > 3
        if is_clear and isinstance(best.unit, Counting):
            raise AuxtagError(
                f"{place}: this layout has exclusive ends, but its offsets fit the words only as "
                f"{best}; correct them, or give each span its own text, under the key 'text'"
            )
        return items
    for rival in rivals:
        pairs = zip(results[best], results[rival], strict=True)
        apart = [at for at, (ours, theirs) in enumerate(pairs) if ours != theirs]
        is_alike = rival.unit == best.unit or {type(rival.unit), type(best.unit)} == {Counting}
        is_close = costs[rival] - costs[best] < _MARGIN * len(apart)
        if is_alike and is_close and costs[best] < len(texts):
            at = apart[0]
            marks = results[best][at], results[rival][at]
            one, other = (texts[at][mark.start : mark.end] for mark in marks)
            raise AuxtagError(
                f"{place}: nothing shows whether offsets count {best} or {rival}, so a span may be "
                f"{one[:40]!r} or {other[:40]!r}; give each span its own text, under the key 'text'"
            )
    if 2 * costs[best] > len(texts):
        best = best if costs[best] < len(texts) else next(iter(costs))
        logger.warning("%s: most spans do not fit the words of their texts; check them", place)
    if not best.is_usual:
        logger.info("%s: offsets are read as %s", place, best)
    return [_converted(item, best) for item in items]


def _marks(item: Item) -> list[Mark]:
    return list(chain(*item.layers.values()))


def _units(sample: Sequence[Item], is_quoted: bool) -> list[Counting | str]:
    """List the units that make a difference, the likeliest first."""
    text = "".join(item.text for item in sample)
    units: list[Counting | str] = [way for way in countings(utf16=False) if way.within(text) == way]
    if not text.isascii():
        units.append("bytes")
    if any(item.is_joined for item in sample):
        units.insert(0, "tokens")
    elif is_quoted or any(item.tokens for item in sample):
        units.append("tokens")
    return units


def _edges(item: Item, unit: Counting | str) -> tuple[Sequence[int], Sequence[int]]:
    """Give for each offset where a span starts and where one ends, or -1 if none can."""
    if isinstance(unit, Counting):
        offsets = offset_map(item.text, unit)
        return offsets, offsets
    if unit == "bytes":
        sizes = accumulate((len(sign.encode()) for sign in item.text), initial=0)
        places = {size: place for place, size in enumerate(sizes)}
        offsets = [places.get(size, -1) for size in range(max(places) + 1)]
        return offsets, offsets
    words = [(token.start, token.end) for token in item.tokens]
    words = words or [word.span() for word in re.finditer(r"\S+", item.text)]
    return [start for start, _ in words], [-1, *(end for _, end in words)]


def _read(item: Item, reading: _Reading) -> list[Mark]:
    """Move an item's spans into code points. An offset that is not in the text becomes -1."""
    maps = _edges(item, reading.unit)
    moved = []
    for mark in _marks(item):
        edges = []
        for part in mark.parts:
            for edge, shift, offsets in zip(part, reading.shift, maps, strict=True):
                edges.append(offsets[edge + shift] if 0 <= edge + shift < len(offsets) else -1)
        moved.append(mark._replace(start=edges[0], end=edges[-1], gaps=tuple(edges[1:-1])))
    return moved


def _cost(mark: Mark, text: str) -> int:
    """Count against a span that it cannot be right, or that its edges are unlikely."""
    found = text[mark.start : mark.end]
    if not (found and fits(mark, text)):
        return _WRONG
    if mark.quote is not None:
        return int(found != found.strip() and found != mark.quote)
    is_cut = cuts_word(text, mark.start) or cuts_word(text, mark.end)
    return int(is_cut or found != found.strip() or not found[-1].isalnum())


def _converted(item: Item, reading: _Reading) -> Item:
    """Move an item's spans into code points, and refuse one that is not in the text."""
    moved = _read(item, reading) if _marks(item) else []
    for mark, new in zip(_marks(item), moved, strict=True):
        if min(chain(*new.parts)) < 0:
            raise AuxtagError(
                f"{item.name}: the offsets {mark.start} to {mark.end} are no stretch of the text, "
                f"if they count {reading} as in the rest of the file; correct the offsets"
            )
    rest = iter(moved)
    layers = {name: [next(rest) for _ in marks] for name, marks in item.layers.items()}
    return replace(item, layers=layers)
