"""Offsets as code points, however the tool counted them.

JavaScript and Java count an emoji twice, brat counts a Windows line end once, and a file may have
been normalised or given a byte-order mark after it was annotated.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import accumulate, chain, combinations, product

from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.offsets.items import Item, Mark
from auxtag.formats.plumbing.lines import BOM

Table = Sequence[int]
"""For each offset as a tool counts it, the offset in code points."""

_UNQUOTED = re.compile(r"\s|\\n|\ufeff")  # Label Studio quotes a line end as a backslash and an n.
_CHANGES: tuple[Callable[[str], str], ...] = (
    lambda text: text.replace("\r\n", "\n"),
    lambda text: text.replace(BOM, ""),
    lambda text: unicodedata.normalize("NFC", text),
)
"""How the text that the tool saw may differ from the file's."""


def in_code_points(item: Item, *, utf16: bool) -> Item:
    """By the way of counting that fits best; in a tie, by the tool's own, which `utf16` gives."""
    text, marks = item.text, [*item.tokens, *chain(*item.layers.values())]
    if not marks and not item.starts:
        return item
    tables = list(_tables(text, utf16))

    def misfit(table: Table) -> tuple[int, int]:
        moved = [_moved(mark, table) for mark in marks]
        return sum(not _fits(m, text) for m in moved), sum(_raggedness(m, text) for m in moved)

    table = min(tables, key=misfit) if len(tables) > 1 else tables[0]
    for mark in marks:
        if not _fits(moved := _moved(mark, table), text):
            place = f"{item.place}, line {mark.line}" if mark.line else item.place
            raise AuxtagError(
                f"{place}: {_misfit(mark, moved, text)}; correct the offsets, or restore the "
                "text as it was when it was annotated"
            )
    return replace(
        item,
        starts=item.starts and {table[start] for start in item.starts if 0 <= start < len(table)},
        tokens=[_moved(token, table) for token in item.tokens],
        layers={name: [_moved(m, table) for m in layer] for name, layer in item.layers.items()},
    )


def utf16_offsets(text: str) -> Sequence[int]:
    """For each offset in code points, the offset in UTF-16 units."""
    return list(accumulate(map(utf16_length, text), initial=0))


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _tables(text: str, utf16: bool) -> Iterator[Table]:
    if text.isascii() and "\r\n" not in text:
        yield range(len(text) + 1)
        return
    units: list[Callable[[str], int]] = [len]
    if utf16_length(text) > len(text):
        units.insert(0 if utf16 else 1, utf16_length)
    possible = [change for change in _CHANGES if change(text) != text]
    pieces = _pieces(text)
    for count in range(len(possible) + 1):
        for changes, unit in product(combinations(possible, count), units):
            table, start = list[int](), 0
            for piece in pieces:
                width = unit(reduce(lambda seen, change: change(seen), changes, piece))
                table += [start + min(step, len(piece) - 1) for step in range(width)]
                start += len(piece)
            yield [*table, start]


def _pieces(text: str) -> list[str]:
    """Each character with its combining marks, and a Windows line end as one."""
    pieces: list[str] = []
    for sign in text:
        if pieces and (unicodedata.combining(sign) or pieces[-1] + sign == "\r\n"):
            pieces[-1] += sign
        else:
            pieces.append(sign)
    return pieces


def _moved(mark: Mark, table: Table) -> Mark:
    """An offset that is not in the text becomes -1."""
    edges = (mark.start, mark.end, *mark.gaps)
    start, end, *gaps = (table[edge] if 0 <= edge < len(table) else -1 for edge in edges)
    return mark._replace(start=start, end=end, gaps=tuple(gaps))


def _fits(mark: Mark, text: str) -> bool:
    if not all(0 <= start <= end for start, end in mark.parts):
        return False
    found = _quoted(mark, text)
    return mark.quote in (None, found) or _bare(found) == _bare(mark.quote or "")


def _raggedness(mark: Mark, text: str) -> int:
    """How many of its edges lie inside a word or take in a space."""
    edges = (text[max(edge - 1, 0) : edge + 1] for edge in (mark.start, mark.end))
    found = text[mark.start : mark.end]
    inside = sum(len(pair) == 2 and pair.isalnum() for pair in edges)
    return inside + found[:1].isspace() + found[-1:].isspace()


def _misfit(mark: Mark, moved: Mark, text: str) -> str:
    offsets = f"the offsets {mark.start} to {mark.end}"
    if _fits(moved._replace(quote=None), text):
        return f"{offsets} hold {_quoted(moved, text)[:40]!r}, not {(mark.quote or '')[:40]!r}"
    return f"{offsets} are no stretch of the text, which has {len(text):,} characters"


def _quoted(mark: Mark, text: str) -> str:
    return " ".join(text[start:end] for start, end in mark.parts)


def _bare(text: str) -> str:
    return unicodedata.normalize("NFC", _UNQUOTED.sub("", text))
