"""Views of a word, such as its shape or its ending."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import repeat
from operator import itemgetter
from typing import Literal

from .keys import key_of

Feature = Literal[
    "form", "lower", "shape", "prefix1", "prefix2", "prefix3", "prefix4", "prefix5", "prefix6",
    "suffix1", "suffix2", "suffix3", "suffix4",
]  # fmt: skip
_DIGIT = re.compile(r"\d")
_LONG_RUN = re.compile(r"(.)\1\1+")


class _ShapeTable(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character.isupper():
            kind = "X"
        elif character.isalpha():
            kind = "x"
        elif character.isdigit():
            kind = "0"
        else:
            kind = character
        self[code] = kind
        return kind


_SHAPES = _ShapeTable()

_View = Callable[[Iterable[str]], Iterable[str]]


def lowered(words: Iterable[str]) -> Iterable[str]:
    """Put words in lower case, with each digit as 0."""
    return map(_DIGIT.sub, repeat("0"), map(str.lower, words))


def shapes(words: Iterable[str]) -> Iterable[str]:
    """Write each character as its kind, and cut each run of one kind to two."""
    return map(_shortened, map(str.translate, words, repeat(_SHAPES)))


@lru_cache(maxsize=1 << 12)
def _shortened(shape: str) -> str:
    return _LONG_RUN.sub(r"\1\1", shape)


def _affix(start: int | None, stop: int | None) -> _View:
    return lambda words: map(str.lower, map(itemgetter(slice(start, stop)), words))


# Stored models depend on these definitions: add features, but never change one.
FEATURES: dict[Feature, _View] = {
    "form": iter,
    "lower": lowered,
    "shape": shapes,
    "prefix1": _affix(None, 1),
    "prefix2": _affix(None, 2),
    "prefix3": _affix(None, 3),
    "prefix4": _affix(None, 4),
    "prefix5": _affix(None, 5),
    "prefix6": _affix(None, 6),
    "suffix1": _affix(-1, None),
    "suffix2": _affix(-2, None),
    "suffix3": _affix(-3, None),
    "suffix4": _affix(-4, None),
}
"""Each takes many words at once, and runs no Python for any one of them."""


def titled(word: str) -> str:
    """Put capitals in title case, since an encoder cuts them into many pieces that mean little."""
    return word.title() if word.isupper() else word


def vector_row(word: str, rows: Mapping[int, int]) -> int:
    """Find a word by its key: as it is, else in lower case, else with digits as 0; or give -1."""
    for view in (word, word.lower(), *lowered([word])):
        row = rows.get(key_of(view))
        if row is not None:
            return row
    return -1
