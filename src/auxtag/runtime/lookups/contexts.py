"""Vectors that were learnt from unlabelled text."""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat

import numpy as np

from ..arrays import Indices
from ..features import lowered
from ..keys import keys_of, numbered
from .base import WordLookup


class Contexts(WordLookup):
    """Looks up words in lower case, by their `keys`. A word that the text lacks gets zeros."""

    def rows(self, words: Sequence[str]) -> tuple[Indices, Indices]:
        found = map(self._numbers.get, keys_of(lowered(words)), repeat(-1))
        rows = np.fromiter(found, np.int64, len(words))
        is_known = rows >= 0
        return rows[is_known], is_known.astype(np.int64)

    @cached_property
    def _numbers(self) -> dict[int, int]:
        return numbered(self.keys)
