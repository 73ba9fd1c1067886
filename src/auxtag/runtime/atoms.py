"""Cutting a text into atoms, which are the tokens of a model that learnt from documents.

An atom is a run of letters, a run of digits, or one other character. It also ends before a capital
that follows a small letter. So nearly every edge that people give a span lies between two atoms.
Stored models depend on these definitions.
"""

import math
import re
from itertools import chain, pairwise

import numpy as np

from .arrays import Indices
from .rules import shape_of

LONGEST_SENTENCE = 400
"""A sentence of more atoms is cut into even parts, which bounds the memory for any line."""

_SPACE = ord(" ")
_MARKED = re.compile(r"([Aal0])m+")
_PAIRS = "AA", "Aa", "aa", "ll", "00", "cm", "mm", ".m", "!m", ")m", "-m"
"""The classes of two characters that belong to one atom."""
_JOINED = np.zeros(1 << 16, bool)
_JOINED[[int.from_bytes(pair.encode()) for pair in _PAIRS]] = True
# A full stop after a capital, a short word or a number is often part of a name or an address.
# One with no space after it may still part two words, as in `Germany.Then`.
# A pattern that opens with a rare character is found fastest, so the first is for reversed text.
_OPENING_REVERSED = re.compile(r"[Al](?=[ ]+\)*\.+(?:[aml]{2,}[al](?![Aaml])|\)))")
_GLUED_STOP = re.compile(r"\.(?:(?<=(?<![Aaml])a{3}\.)|(?<=a{4}\.))(?=A[Aam]*+(?![-.]?[Aa0]))")
_SURE_STOP = re.compile(r"!(?<!!!)!*+\)*+(?=[ ]*+[Alc])")
_LINE_END = re.compile("\n")
_SIGNS = {
    **dict.fromkeys(".!?", "."),
    **dict.fromkeys("。！？।؟۔።", "!"),  # noqa: RUF001
    **dict.fromkeys(")]\"'”’»」』", ")"),  # noqa: RUF001
}


class _Classes(dict[int, str]):
    """The class of each character, as a table for `str.translate`.

    Letters are `A`, `a`, `l` where they have no case, and `c` in scripts without spaces. Digits are
    `0`, and combining marks `m`. Signs are as in `_SIGNS`, or else `-`.
    """

    def __missing__(self, code: int) -> str:
        character = chr(code)
        shape = shape_of(character)
        if character.isspace():
            found = " "
        elif shape == "a":
            if character.isupper():
                found = "A"
            elif character.islower():
                found = "a"
            else:
                found = "l"
        elif shape in "c0m":
            found = shape
        else:
            found = _SIGNS.get(character, "-")
        self[code] = found
        return found


_CLASSES = _Classes()


def atoms_of(text: str) -> tuple[list[str], Indices, list[int]]:
    """Cut a text into atoms and sentences. No sentence goes past a line's end.

    Returns:
        The atoms, their starts and ends [atoms, 2], and the edges of the sentences among them.
    """
    classes = text.translate(_CLASSES)
    starts, ends = _offsets(classes)
    # A space goes between the atoms that touch, so that one `split` gives them all.
    touches_previous = starts[1:] == ends[:-1]
    glued = [0, *starts[1:][touches_previous].tolist(), len(text)]
    atoms = " ".join(map(text.__getitem__, map(slice, glued, glued[1:]))).split()
    sentence_ends = starts.searchsorted(_ends(text, classes)).tolist()
    edges = sorted({0, len(atoms), *sentence_ends})
    for first, stop in pairwise(edges.copy()):
        size = stop - first
        if size > LONGEST_SENTENCE:
            parts = math.ceil(size / LONGEST_SENTENCE)
            edges += (first + part * size // parts for part in range(1, parts))
    return atoms, np.array([starts, ends]).T, sorted(edges)


def _offsets(classes: str) -> tuple[Indices, Indices]:
    """Find where the atoms start and end. A combining mark takes the class of its letter."""
    if "m" in classes:
        classes = _MARKED.sub(lambda run: run[1] * len(run[0]), classes)
    codes = np.frombuffer(f" {classes} ".encode(), np.uint8)
    before, after = codes[:-1], codes[1:]
    pairs = before.astype(np.uint16) << 8 | after
    is_edge = ~_JOINED.take(pairs)
    (starts,) = (is_edge & (after != _SPACE)).nonzero()
    (ends,) = (is_edge & (before != _SPACE)).nonzero()
    return starts, ends


def _ends(text: str, classes: str) -> list[int]:
    """Find the offsets at which sentences end, in any order."""
    lines = _LINE_END.finditer(text.replace("\r", "\n"))
    stops = chain(lines, _GLUED_STOP.finditer(classes), _SURE_STOP.finditer(classes))
    openings = _OPENING_REVERSED.finditer(classes[::-1])
    return [stop.end() for stop in stops] + [len(text) - opening.end() for opening in openings]
