"""The vectors of a file, as training and tagging both read them."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np

from ..arrays import Floats, Indices
from ..features import vector_row
from ..keys import numbered
from .base import SCALE, Arrays, Lookup, from_array, in_8_bits


class FileVectors(Lookup):
    """A whole file's vectors, so that words unseen in training keep theirs.

    Of its arrays, `words` has the key of each row of `table`. The rows that are `tuned` also get
    one of the `offsets`, which the network holds while it trains. A stored table has `scales`.
    """

    by_word = True

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self.width = arrays["table"].shape[1]

    def rows(self, words: Iterable[str]) -> Indices:
        """Find each word's row, or -1."""
        numbers = self._numbers
        return np.array([vector_row(word, numbers) for word in words], np.int64)

    def untuned(self, rows: Indices) -> Floats:
        """Give the file's own vectors [rows, width], and zeros for the row -1."""
        scales = self.scales[rows] * (rows >= 0)[:, None]
        return np.asarray(self._arrays["table"][rows] * scales)

    @cached_property
    def slots(self) -> Indices:
        """Each row's place among the offsets, and last that of the row -1. Place 0 is for none."""
        tuned = self._arrays["tuned"]
        slots = np.zeros(len(self._arrays["table"]) + 1, np.int64)
        slots[tuned] = np.arange(1, len(tuned) + 1)
        return slots

    def __call__(self, sentences: Sequence[Sequence[str]]) -> Floats:
        rows = self.rows(chain.from_iterable(sentences))
        slots = self.slots[rows]
        offsets = self._arrays["offsets"][slots] * (slots > 0)[:, None]
        return np.asarray(self.untuned(rows) + offsets)

    def in_8_bits(self) -> Self:
        """Make a copy of a quarter of the size."""
        table, scales = in_8_bits(self._arrays["table"])
        return type(self)({**self._arrays, "table": table, "scales": scales * self.scales})

    def arrays(self) -> Arrays:
        return self._arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(arrays)

    @cached_property
    def _numbers(self) -> dict[int, int]:
        return numbered(from_array(self._arrays["words"]))

    @cached_property
    def scales(self) -> Floats:
        """Each row's scale [rows, 1], which evens out the wide differences between files."""
        if "scales" in self._arrays:
            return self._arrays["scales"]
        table = self._arrays["table"]
        size = float(np.sqrt(np.mean(table[:10_000].astype(np.float64) ** 2)))
        return np.full((len(table), 1), SCALE / (size or 1), np.float32)
