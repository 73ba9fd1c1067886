"""Keeping the vectors of the words that have been met, which are most words of any text."""

from collections.abc import Callable, Sequence
from itertools import filterfalse
from typing import Self

import numpy as np

from .arrays import Floats
from .vocabulary import distinct_words

_MOST_NUMBERS = 1 << 23
_WORDS_AT_ONCE = 1024
_WORD_COST = 48
"""What a word takes beside its vector, counted in numbers."""


class WordCache:
    """Keeps words' vectors, and starts anew when full. Threads may share it; it takes no lock."""

    def __init__(self, compute: Callable[[list[str]], Floats]) -> None:
        self._compute = compute
        self._known: dict[str, bytes] = {}

    def __deepcopy__(self, _: object) -> Self:
        return self

    def __call__(self, words: Sequence[str]) -> Floats:
        """Give the vectors [words, width] of one or more distinct words."""
        known = self._known
        new = list(filterfalse(known.__contains__, words))
        for start in range(0, len(new), _WORDS_AT_ONCE):
            some = new[start : start + _WORDS_AT_ONCE]
            fresh = self._compute(some)
            known.update(zip(some, map(np.ndarray.tobytes, fresh), strict=True))
            if len(known) * (fresh.shape[1] + _WORD_COST) > _MOST_NUMBERS:
                self._known = {}  # Other threads keep the table that they have.
        joined = b"".join(map(known.__getitem__, words))
        return np.frombuffer(joined, np.float32).reshape(len(words), -1)

    def tokens(self, sentences: Sequence[Sequence[str]]) -> Floats:
        """Give the vector [tokens, width] of each token."""
        words, numbers = distinct_words(sentences)
        return self(words).take(numbers.values, axis=0)
