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
_BEGINS, _CONTINUES, _ENDS, _IS = range(4)
"""The places of a type's four marks."""

Match = tuple[int, int, int]
"""Start, end, and the set of the name's types, with a bit for each."""


class Names(Lookup):
    """Gives each token, for each type, a mark if it begins, continues, ends or is such a name.

    A name matches however its punctuation is tokenised, and in any case unless it is a short
    acronym, so that `US` does not match `us`. The longest match wins, from the left.
    """

    def __init__(self, types: Sequence[str], entries: dict[str, int]) -> None:
        self.types = list(types)
        self.entries = entries
        self.width = 4 * len(types)

    @classmethod
    def of(cls, listed: Iterable[tuple[str, str]]) -> Self:
        """Make the lookup from pairs of a type and a name."""
        by_type: dict[str, list[str]] = {}
        for type_, name in listed:
            by_type.setdefault(type_, []).append(name)
        entries: dict[str, int] = {}
        types = sorted(by_type)
        for place, type_ in enumerate(types):
            for name in by_type[type_]:
                is_acronym = name.isupper() and len(name) <= _ACRONYM
                key = _spaced(name if is_acronym else name.casefold())
                entries[key] = entries.get(key, 0) | 1 << place
        return cls(types, entries)

    def matches(self, tokens: Sequence[str]) -> Iterator[Match]:
        """Find the names in a sentence. Only a token that may open one costs any Python."""
        entries = self.entries
        done = 0
        reaches = list(map(self._reach.get, map(_first_part, tokens)))
        for start in compress(count(), reaches):
            longest = reaches[start]
            if start < done or not longest:
                continue
            written, folded = zip(*map(_keys, tokens[start : start + longest]), strict=True)
            for size in range(len(written), 0, -1):
                types = entries.get(" ".join(folded[:size]))
                if not types:
                    types = entries.get(" ".join(written[:size]))
                if types:
                    done = start + size
                    yield start, done, types
                    break

    def named(self, types: int) -> list[str]:
        """Give the names of the types whose bits a match has."""
        return [self.types[place] for place in _places(types)]

    def __call__(self, sentences: Sequence[Sequence[str]]) -> Floats:
        marks = np.zeros((sum(map(len, sentences)), len(self.types), 4), np.float32)
        first = 0
        for sentence in sentences:
            for start, end, types in self.matches(sentence):
                size = end - start
                roles = [_IS] if size == 1 else [_BEGINS, *[_CONTINUES] * (size - 2), _ENDS]
                for place in _places(types):
                    marks[range(first + start, first + end), place, roles] = 2
            first += len(sentence)
        return marks.reshape(first, self.width)

    def shuffled(self, words: Iterable[str]) -> Self:
        """Make a control: a random fifth of these words, under random types."""
        generator = random.Random(0)
        chosen = (word for word in sorted(words) if generator.random() < 0.2)
        pairs = [(self.types[int(generator.random() * len(self.types))], w) for w in chosen]
        return self.of(pairs or [(self.types[0], "?")])

    @cached_property
    def digest(self) -> str:
        """A hash of the types and the names."""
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
