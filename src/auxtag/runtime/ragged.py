"""Sequences of unequal length in one flat array, the form that all batches take."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self, TypeVar

import numpy as np

from .arrays import Indices

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Ragged:
    """Holds sequences, none of them empty. Sequence `i` is `values[starts[i]:starts[i + 1]]`."""

    values: Indices
    starts: Indices

    @classmethod
    def cut(cls, values: Iterable[int], *, like: Collection[Collection[object]]) -> Self:
        """Cut `values` into sequences as long as those of `like`."""
        starts = np.cumsum([0, *map(len, like)], dtype=np.int64)
        return cls(np.fromiter(values, np.int64, starts[-1]), starts)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def lengths(self) -> Indices:
        """The length of each sequence."""
        return self.starts[1:] - self.starts[:-1]

    @cached_property
    def places(self) -> "Ragged":
        """The same sequences, with each value replaced by its position in `values`."""
        return Ragged(np.arange(len(self.values)), self.starts)

    def take(self, chosen: Indices) -> "Ragged":
        """Give the chosen sequences, in that order."""
        lengths = self.lengths[chosen]
        starts = np.zeros(len(chosen) + 1, np.int64)
        np.cumsum(lengths, out=starts[1:])
        shifts = np.repeat(self.starts[chosen] - starts[:-1], lengths)
        return Ragged(self.values[shifts + np.arange(starts[-1])], starts)

    def tiled(self, times: int) -> "Ragged":
        """Repeat all the sequences, so many times over."""
        if times == 1:
            return self
        starts = np.cumsum([0, *np.tile(self.lengths, times)], dtype=np.int64)
        return Ragged(np.tile(self.values, times), starts)

    def split(self, items: list[T]) -> list[list[T]]:
        """Cut a list that has one item a value as the values are cut."""
        return [items[start:stop] for start, stop in pairwise(self.starts.tolist())]

    def parts(self, *, size: int) -> Iterator["Ragged"]:
        """Divide the sequences, in order, into runs of about `size` values each."""
        _, firsts = np.unique(self.starts[:-1] // size, return_index=True)
        for first, last in pairwise([*firsts, len(self)]):
            starts = self.starts[first : last + 1]
            yield Ragged(self.values[starts[0] : starts[-1]], starts - starts[0])

    @cached_property
    def time_major(self) -> tuple[Indices, Indices]:
        """All positions ordered by time step, longest sequence first, and each step's size."""
        steps = self.places.values - np.repeat(self.starts[:-1], self.lengths)
        sizes = np.bincount(steps)
        ranks = np.argsort(np.argsort(-self.lengths, kind="stable"))
        order = np.empty_like(steps)
        step_starts = sizes.cumsum() - sizes
        order[step_starts[steps] + ranks.repeat(self.lengths)] = self.places.values
        return order, sizes
