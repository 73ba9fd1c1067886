"""Lists of names, and where they match a sentence. For plain labels, they are a tag dictionary."""

import hashlib
import random
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import compress, count
from typing import Self

import numpy as np

from ..arrays import Floats
from .base import Arrays, Lookup, as_array, from_array

# A run of letters, or any other sign; scripts without spaces go character by character.
_PART = re.compile(r"[^\W\u2e80-\u9fff]+|\S")
_ACRONYM = 4

Match = tuple[int, int, int]
"""Start, end, and the set of the name's types, with a bit for each."""


class Names(Lookup):
    """Gives each token, for each type, a mark if it begins, continues, ends or is such a name.

    A name matches however its punctuation is tokenised, and in any case unless it is a short
    acronym, so that `US` does not match `us`. The longest match wins, from the left.
    """

    def __init__(self, types: Sequence[str], entries: dict[str, int]) -> None:
        self.types, self.entries, self.width = list(types), entries, 4 * len(types)

    @classmethod
    def of(cls, listed: Iterable[tuple[str, str]]) -> Self:
        """From pairs of a type and a name."""
        by_type: dict[str, list[str]] = {}
        for type_, name in listed:
            by_type.setdefault(type_, []).append(name)
        entries: dict[str, int] = {}
        for place, type_ in enumerate(types := sorted(by_type)):
            for name in by_type[type_]:
                key = _spaced(name if name.isupper() and len(name) <= _ACRONYM else name.casefold())
                entries[key] = entries.get(key, 0) | 1 << place
        return cls(types, entries)

    def matches(self, tokens: Sequence[str]) -> Iterator[Match]:
        """Find the names in a sentence. Only a token that may open one costs any Python."""
        entries, done = self.entries, 0
        reaches = list(map(self._reach.get, map(_first_part, tokens)))
        for start in compress(count(), reaches):
            longest = reaches[start]
            if start < done or not longest:
                continue
            written, folded = zip(*map(_keys, tokens[start : start + longest]), strict=True)
            for size in range(len(written), 0, -1):
                types = entries.get(" ".join(folded[:size])) or entries.get(
                    " ".join(written[:size])
                )
                if types:
                    done = start + size
                    yield start, done, types
                    break

    def named(self, types: int) -> list[str]:
        """The types of a match."""
        return [self.types[place] for place in _places(types)]

    def __call__(self, sentences: Sequence[Sequence[str]]) -> Floats:
        marks, first = np.zeros((sum(map(len, sentences)), len(self.types), 4), np.float32), 0
        for sentence in sentences:
            for start, end, types in self.matches(sentence):
                roles = [3] if end - start == 1 else [0, *[1] * (end - start - 2), 2]
                for place in _places(types):
                    marks[range(first + start, first + end), place, roles] = 2
            first += len(sentence)
        return marks.reshape(first, self.width)

    def shuffled(self, words: Iterable[str]) -> Self:
        """For a control: a random fifth of these words, under random types."""
        generator = random.Random(0)
        chosen = (word for word in sorted(words) if generator.random() < 0.2)
        pairs = [(self.types[int(generator.random() * len(self.types))], w) for w in chosen]
        return self.of(pairs or [(self.types[0], "?")])

    @cached_property
    def digest(self) -> str:
        content = [self.types, sorted(self.entries.items())]
        return hashlib.sha256(as_array(content).data).hexdigest()

    def arrays(self) -> Arrays:
        return {"names": as_array([self.types, self.entries])}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(*from_array(arrays["names"]))

    @cached_property
    def _reach(self) -> Mapping[str, int]:
        """The most parts that a name has, by its first part."""
        reach: dict[str, int] = {}
        for key in self.entries:
            first = key.partition(" ")[0].casefold()
            reach[first] = max(reach.get(first, 0), 1 + key.count(" "))
        return reach


def _spaced(text: str) -> str:
    return " ".join(_PART.findall(text))


@lru_cache(maxsize=1 << 16)
def _keys(token: str) -> tuple[str, str]:
    return _spaced(token), _spaced(token.casefold())


@lru_cache(maxsize=1 << 16)
def _first_part(token: str) -> str:
    return _keys(token)[1].partition(" ")[0]


@lru_cache(maxsize=1 << 12)
def _places(types: int) -> list[int]:
    return [place for place in range(types.bit_length()) if types >> place & 1]
