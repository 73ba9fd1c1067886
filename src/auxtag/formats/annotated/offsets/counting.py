"""Offsets as code points, however the file counted them."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.offsets.items import Item, Mark
from auxtag.formats.annotated.offsets.units import (
    CHANGES,
    Counting,
    OffsetMap,
    countings,
    offset_map,
    utf16_length,
)

logger = logging.getLogger(__name__)

_UNQUOTED = re.compile(r"\s|\\n|\ufeff")  # Label Studio quotes a line end as a backslash and an n.
_WRONG = 6
"""What a mark that cannot be right counts against a way, beside the raggedness of the others."""


class _Misfit(NamedTuple):
    """How badly a way of counting fits an item."""

    wrong: int
    """How many marks cannot be right."""
    ragged: int
    """How unlikely the marks' edges are."""


def in_code_points(items: Iterable[Item], *, utf16: bool, is_exact: bool) -> Iterator[Item]:
    """Check the items' offsets, and convert them from the way of counting that fits a file best.

    Args:
        items: Those of one file.
        utf16: Whether its tool counts UTF-16 units. The tool's way wins a tie.
        is_exact: Whether the offsets are in code points for certain, and so are only checked.
    """
    items = iter(items)
    for item in items:
        if not is_exact and _is_in_doubt(item):
            yield from _by_best([item, *items], countings(utf16=utf16))
        else:
            yield _counted(item, range(len(item.text) + 1))


def _is_in_doubt(item: Item) -> bool:
    """Tell whether an item has offsets, and a text that tools count in different ways."""
    has_offsets = bool(item.starts or item.reviewed or _marks(item))
    return has_offsets and any(Counting(True, CHANGES).within(item.text))


def _by_best(items: Sequence[Item], ways: list[Counting]) -> Iterator[Item]:
    """Convert items by the way that fits the file best, or if it cannot fit one by the next."""
    misfits = {item: _misfits(item, ways) for item in items if _is_in_doubt(item)}
    totals = {
        way: sum(_WRONG * found[way].wrong + found[way].ragged for found in misfits.values())
        for way in ways
    }
    ranked = sorted(ways, key=totals.__getitem__)
    best = ranked[0]
    chosen = {i: min(ranked, key=lambda way: found[way].wrong) for i, found in misfits.items()}
    guessed = [i for i in chosen if any(m.label and not m.quote for m in _marks(i))]
    wide = [item for item in guessed if utf16_length(item.text) > len(item.text)]
    moved = [item for item in wide if any(_follows_emoji(m, item.text) for m in _marks(item))]
    odd = [item for item in wide if chosen[item].utf16 != best.utf16]
    if odd:
        logger.warning(
            "%s: its offsets count an emoji otherwise than the rest of the file does; check the "
            "spans that follow an emoji, or give each span its `text`",
            odd[0].place,
        )
    elif moved and best.utf16 and totals[best] == totals[best._replace(utf16=False)]:
        logger.warning(
            "%s: nothing shows whether offsets count an emoji once or twice, so it counts twice, "
            "as in the tool; if a script wrote the file, give each span its `text`",
            moved[0].place,
        )
    for item in items:
        yield _counted(item, offset_map(item.text, chosen.get(item, Counting(False, ()))))


def _follows_emoji(mark: Mark, text: str) -> bool:
    return utf16_length(text[: mark.end]) > mark.end


def _misfits(item: Item, ways: Sequence[Counting]) -> dict[Counting, _Misfit]:
    """Measure how badly each way of counting fits an item."""
    text = item.text
    marks = _marks(item)

    def misfit(offsets: OffsetMap) -> _Misfit:
        moved = [_moved(mark, offsets) for mark in marks]
        edges = (edge for mark in marks for edge in mark[:2] if 0 < edge < len(offsets))
        halves = sum(offsets[edge] == offsets[edge - 1] for edge in edges)  # Of an emoji.
        fitting = [mark for mark in moved if fits(mark, text)]
        ragged = sum(_raggedness(mark, text) for mark in fitting if not _is_quoted(mark, text))
        return _Misfit(wrong=len(moved) - len(fitting), ragged=2 * halves + ragged)

    within = {way: way.within(text) for way in ways}
    found = {way: misfit(offset_map(text, way)) for way in set(within.values())}
    return {way: found[within[way]] for way in ways}


def _marks(item: Item) -> list[Mark]:
    return [*item.tokens, *chain(*item.layers.values())]


def _counted(item: Item, offsets: OffsetMap) -> Item:
    """Move all of an item's offsets into code points, and refuse a mark that does not fit."""

    def moved(marks: Iterable[Mark], what: str = "offsets") -> list[Mark]:
        found = []
        for mark in marks:
            found.append(_moved(mark, offsets))
            if not fits(found[-1], item.text):
                place = f"{item.place}, line {mark.line}" if mark.line else item.name
                raise AuxtagError(
                    f"{place}: the {what} {mark.start} to {mark.end} "
                    f"{_why_unfit(found[-1], item.text)}; correct the offsets, or restore the text "
                    "as it was when it was annotated"
                )
        return found

    return replace(
        item,
        starts={offsets[start] for start in item.starts if 0 <= start < len(offsets)},
        tokens=moved(item.tokens),
        layers={name: moved(marks) for name, marks in item.layers.items()},
        reviewed=item.reviewed and moved(item.reviewed, "reviewed offsets"),
    )


def _moved(mark: Mark, offsets: OffsetMap) -> Mark:
    """Move a mark into code points. An offset that is not in the text becomes -1."""
    edges = (mark.start, mark.end, *mark.gaps)
    start, end, *gaps = (offsets[edge] if 0 <= edge < len(offsets) else -1 for edge in edges)
    return Mark(start, end, mark.label, mark.quote, tuple(gaps), mark.line)


def fits(mark: Mark, text: str) -> bool:
    """Tell whether a mark lies in a text, and has there the words that it quotes."""
    if not all(0 <= start <= end for start, end in mark.parts):
        return False
    found = _quoted(mark, text)
    return mark.quote in (None, found) or _bare(found) == _bare(mark.quote or "")


def _raggedness(mark: Mark, text: str) -> int:
    """Count two for an edge inside a word or on a space, and one for a span's edge on a sign."""
    pairs = (text[max(edge - 1, 0) : edge + 1] for edge in (mark.start, mark.end))
    inside = sum(len(pair) == 2 and all(map(_is_of_a_word, pair)) for pair in pairs)
    found = text[mark.start : mark.end]
    cost = 2 * inside
    for sign in found[:1] + found[-1:]:
        if sign.isspace():
            cost += 2
        elif mark.label and not sign.isalnum():
            cost += 1
    return cost


def _is_of_a_word(sign: str) -> bool:
    """Tell whether a character binds a word. In Chinese or Japanese, one may end anywhere."""
    return sign.isalnum() and unicodedata.east_asian_width(sign) != "W"


def _why_unfit(mark: Mark, text: str) -> str:
    if fits(mark._replace(quote=None), text):
        return f"hold {_quoted(mark, text)[:40]!r}, not {(mark.quote or '')[:40]!r}"
    return f"are no stretch of the text, which has {len(text):,} characters"


def _is_quoted(mark: Mark, text: str) -> bool:
    """Tell whether the file vouches for these very edges, however ragged they are."""
    return mark.quote == _quoted(mark, text)


def _quoted(mark: Mark, text: str) -> str:
    return " ".join(text[start:end] for start, end in mark.parts)


def _bare(text: str) -> str:
    return unicodedata.normalize("NFC", _UNQUOTED.sub("", text))
