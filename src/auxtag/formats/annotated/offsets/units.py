"""The ways in which tools count offsets.

JavaScript and Java count an emoji twice, brat counts a Windows line end once, and a file may have
been normalised or given a byte-order mark after it was annotated.
"""

import unicodedata
from collections.abc import Callable, Sequence
from itertools import accumulate, combinations, product
from typing import NamedTuple

from auxtag.formats.plumbing.lines import BOM

OffsetMap = Sequence[int]
"""For each offset as a tool counts it, the offset in code points."""

CHANGES: tuple[Callable[[str], str], ...] = (
    lambda text: text.replace("\r\n", "\n"),
    lambda text: text.replace(BOM, ""),
    lambda text: unicodedata.normalize("NFC", text),
)
"""How the text that the tool saw may differ from the file's."""


class Counting(NamedTuple):
    """A way to count offsets: in which unit, and after which of `CHANGES` to the text."""

    utf16: bool
    changes: tuple[Callable[[str], str], ...]

    def within(self, text: str) -> "Counting":
        """Leave out what makes no difference to this text."""
        changes = tuple(change for change in self.changes if change(text) != text)
        return Counting(self.utf16 and utf16_length(text) > len(text), changes)


def countings(*, utf16: bool) -> list[Counting]:
    """List all ways of counting, the likeliest first for a tool that has this unit."""
    subsets = (c for count in range(len(CHANGES) + 1) for c in combinations(CHANGES, count))
    return [Counting(unit, changes) for changes, unit in product(subsets, (utf16, not utf16))]


def utf16_offsets(text: str) -> Sequence[int]:
    """Give for each offset in code points the offset in UTF-16 units."""
    return list(accumulate(map(utf16_length, text), initial=0))


def utf16_length(text: str) -> int:
    """Count a text's UTF-16 units, of which an emoji has two."""
    return len(text.encode("utf-16-le")) // 2


def offset_map(text: str, way: Counting) -> OffsetMap:
    """Map each offset in a text, as counted in this way, to the offset in code points."""
    way = way.within(text)
    if not (way.utf16 or way.changes):
        return range(len(text) + 1)
    length_of = utf16_length if way.utf16 else len
    offsets: list[int] = []
    start = 0
    for piece in _pieces(text):
        seen = piece
        for change in way.changes:
            seen = change(seen)
        offsets += [start + min(step, len(piece) - 1) for step in range(length_of(seen))]
        start += len(piece)
    return [*offsets, start]


def _pieces(text: str) -> list[str]:
    """Cut a text into characters with their combining marks. A Windows line end is one piece."""
    pieces: list[str] = []
    for sign in text:
        if pieces and (unicodedata.combining(sign) or pieces[-1] + sign == "\r\n"):
            pieces[-1] += sign
        else:
            pieces.append(sign)
    return pieces
