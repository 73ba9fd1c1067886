"""The ways in which tools count offsets.

JavaScript and Java count an emoji twice, brat counts a Windows line end once, and a file may have
been normalised or given a byte-order mark after it was annotated.
"""

import unicodedata
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import accumulate, combinations, product
from typing import NamedTuple

from auxtag.formats.plumbing.lines import BOM

Table = Sequence[int]
"""For each offset as a tool counts it, the offset in code points."""

CHANGES: tuple[Callable[[str], str], ...] = (
    lambda text: text.replace("\r\n", "\n"),
    lambda text: text.replace(BOM, ""),
    lambda text: unicodedata.normalize("NFC", text),
)
"""How the text that the tool saw may differ from the file's."""


class Counting(NamedTuple):
    utf16: bool
    changes: tuple[Callable[[str], str], ...]

    def within(self, text: str) -> "Counting":
        """Without what makes no difference to this text."""
        changes = tuple(change for change in self.changes if change(text) != text)
        return Counting(self.utf16 and utf16_length(text) > len(text), changes)


def countings(*, utf16: bool) -> list[Counting]:
    """All of them, the likeliest first for a tool that has this unit."""
    subsets = (c for count in range(len(CHANGES) + 1) for c in combinations(CHANGES, count))
    return [Counting(unit, changes) for changes, unit in product(subsets, (utf16, not utf16))]


def utf16_offsets(text: str) -> Sequence[int]:
    """For each offset in code points, the offset in UTF-16 units."""
    return list(accumulate(map(utf16_length, text), initial=0))


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def table_of(text: str, way: Counting) -> Table:
    if not any(way := way.within(text)):
        return range(len(text) + 1)
    table, start, unit = list[int](), 0, utf16_length if way.utf16 else len
    for piece in _pieces(text):
        width = unit(reduce(lambda seen, change: change(seen), way.changes, piece))
        table += [start + min(step, len(piece) - 1) for step in range(width)]
        start += len(piece)
    return [*table, start]


def _pieces(text: str) -> list[str]:
    """Each character with its combining marks, and a Windows line end as one."""
    pieces: list[str] = []
    for sign in text:
        if pieces and (unicodedata.combining(sign) or pieces[-1] + sign == "\r\n"):
            pieces[-1] += sign
        else:
            pieces.append(sign)
    return pieces
