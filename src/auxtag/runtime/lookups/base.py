"""What a lookup is, and how one is stored."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Indices

Arrays = Mapping[str, NDArray[Any]]

SCALE = 0.3
"""The root mean square of a vector, which is about that of the network's own inputs."""


class Lookup(ABC):
    """Gives each token a fixed vector of `width` numbers."""

    width: int
    by_word = False
    """Whether a token's vector depends on its word alone."""

    @abstractmethod
    def __call__(self, sentences: Sequence[Sequence[str]]) -> Floats:
        """Give the vectors [tokens, width] of the tokens of all the sentences."""

    @abstractmethod
    def arrays(self) -> Arrays:
        """Give all that has to be stored, by name."""

    @classmethod
    @abstractmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        """Make the lookup again from what its `arrays` gave."""

    def __deepcopy__(self, _: object) -> Self:
        return self


class WordLookup(Lookup):
    """Sums each word's rows of a table in 8 bits, and divides by the root of their number."""

    by_word = True

    def __init__(self, keys: Any, table: NDArray[np.int8], scales: Floats) -> None:
        self.keys = keys
        self.table = table
        self.scales = scales
        self.width = table.shape[1]

    @abstractmethod
    def rows(self, words: Sequence[str]) -> tuple[Indices, Indices]:
        """Give the rows of all the words in order, and how many of them each word has."""

    @classmethod
    def of(cls, keys: Any, vectors: NDArray[Any]) -> Self:
        """Make a lookup of vectors [rows, width]. A subclass says how `keys` lead to the rows."""
        return cls(keys, *in_8_bits(vectors))

    def __call__(self, sentences: Sequence[Sequence[str]]) -> Floats:
        words = list(chain.from_iterable(sentences))
        rows, sizes = self.rows(words)
        scales = self.scales[rows] / np.sqrt(sizes.repeat(sizes), dtype=np.float32)[:, None]
        parts = self.table[rows] * scales
        owners = np.flatnonzero(sizes)
        firsts = sizes.cumsum() - sizes
        vectors = np.zeros((len(words), self.width), np.float32)
        for depth in range(sizes.max(initial=0)):  # Most words have one row, and few have many.
            owners = owners[sizes[owners] > depth]
            vectors[owners] += parts[firsts[owners] + depth]
        return vectors

    def arrays(self) -> Arrays:
        return {"keys": as_array(self.keys), "table": self.table, "scales": self.scales}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(from_array(arrays["keys"]), arrays["table"], arrays["scales"])


def in_8_bits(vectors: NDArray[Any]) -> tuple[NDArray[np.int8], Floats]:
    """Round vectors [rows, width] to whole numbers, and give each row's scale [rows, 1] too."""
    scales = (np.abs(vectors).max(axis=1, keepdims=True) / 127 + 1e-12).astype(np.float32)
    return np.rint(vectors / scales).astype(np.int8), scales


def as_array(values: object) -> NDArray[np.uint8]:
    """Write JSON values as an array of bytes, which safetensors can hold."""
    return np.frombuffer(json.dumps(values, separators=(",", ":")).encode(), np.uint8)


def from_array(array: NDArray[np.uint8]) -> Any:
    """Read the JSON values that `as_array` wrote."""
    return json.loads(array.tobytes())
