"""From tokens to numbers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, repeat
from typing import Self

import numpy as np

from .arrays import Indices
from .features import FEATURES, Feature
from .keys import keys_of
from .ragged import Ragged


@dataclass(frozen=True)
class Text:
    """Encoded sentences. All that depends on a word alone is kept once a distinct word."""

    sentences: Ragged
    """The number of each token's word."""
    features: Indices
    """Each word's rows [words, features] of the embedding table."""
    spellings: Ragged
    """Each word's characters."""
    tokens: Sequence[tuple[str, ...]]
    """Each sentence as it was given, for what is pretrained and has a vocabulary of its own."""

    def take(self, chosen: Indices) -> "Text":
        """Give the chosen sentences, with their own words alone."""
        return self._of(self.sentences.take(chosen), [self.tokens[number] for number in chosen])

    def spliced(self, places: Ragged) -> "Text":
        """Make new sentences of the tokens at these places, counted through all the sentences."""
        tokens = places.split(list(map(self._all_tokens.__getitem__, places.values.tolist())))
        sentences = Ragged(self.sentences.values[places.values], places.starts)
        return self._of(sentences, list(map(tuple, tokens)))

    def _of(self, sentences: Ragged, tokens: Sequence[tuple[str, ...]]) -> "Text":
        words, renumbered = np.unique(sentences.values, return_inverse=True)
        own = Ragged(renumbered, sentences.starts)
        return Text(own, self.features[words], self.spellings.take(words), tokens)

    @cached_property
    def _all_tokens(self) -> list[str]:
        return list(chain.from_iterable(self.tokens))

    def feature_counts(self, n_rows: int) -> Indices:
        """Count the tokens that use each row of the embedding table."""
        return np.bincount(self.features[self.sentences.values].ravel(), minlength=n_rows)


class Vocabulary:
    """Numbers the features and characters of the training words.

    `rows` leads from the key of a feature's value to its row of the embedding table. Row `k` stands
    for any unknown value of the `k`th feature.
    """

    UNKNOWN_CHAR, WORD_START, WORD_END = range(3)
    # Longer words are read from their two ends, which bounds the cost of a URL or a data blob.
    MAX_SPELLING = 64

    def __init__(self, *, rows: dict[Feature, dict[int, int]], alphabet: str) -> None:
        self.rows = rows
        self.alphabet = alphabet
        self.characters = {char: number for number, char in enumerate(alphabet, start=3)}
        self.n_rows = sum(1 + len(values) for values in rows.values())
        self.n_chars = 3 + len(alphabet)

    @classmethod
    def of(cls, sentences: Iterable[Sequence[str]], features: Sequence[Feature]) -> Self:
        """Number a text's features and characters in order, so that appending changes no number."""
        words = dict.fromkeys(chain.from_iterable(sentences))
        rows: dict[Feature, dict[int, int]] = {feature: {} for feature in features}
        numbers = count(len(rows))
        for keys in zip(*(keys_of(FEATURES[feature](words)) for feature in rows), strict=True):
            for key, values in zip(keys, rows.values(), strict=True):
                if key not in values:
                    values[key] = next(numbers)
        return cls(rows=rows, alphabet="".join(dict.fromkeys("".join(words))))

    def encode(self, sentences: Sequence[Sequence[str]]) -> Text:
        """Number the words of some sentences, and the features and characters of each word."""
        words, numbers = distinct_words(sentences)
        return Text(numbers, self.features(words), self.spell(words), list(map(tuple, sentences)))

    def features(self, words: Sequence[str]) -> Indices:
        """Give the rows [words, features] of the embedding table."""
        features = np.empty((len(words), len(self.rows)), np.int64)
        for unknown, (feature, rows) in enumerate(self.rows.items()):
            found = map(rows.get, keys_of(FEATURES[feature](words)), repeat(unknown))
            features[:, unknown] = np.fromiter(found, np.int64, len(words))
        return features

    def spell(self, words: Iterable[str]) -> Ragged:
        """Number each word's characters, between the marks of its start and its end."""
        half = self.MAX_SPELLING // 2
        # The blanks make room for the marks of a word's start and end.
        padded = [f" {w if len(w) <= 2 * half else w[:half] + w[-half:]} " for w in words]
        chars = map(self.characters.get, "".join(padded), repeat(self.UNKNOWN_CHAR))
        spellings = Ragged.cut(chars, like=padded)
        spellings.values[spellings.starts[:-1]] = self.WORD_START
        spellings.values[spellings.starts[1:] - 1] = self.WORD_END
        return spellings


def distinct_words(sentences: Sequence[Sequence[str]]) -> tuple[list[str], Ragged]:
    """List the distinct words in the order of the text, and write the sentences as their places."""
    places: dict[str, int] = defaultdict(count().__next__)
    numbers = Ragged.cut(map(places.__getitem__, chain.from_iterable(sentences)), like=sentences)
    return list(places), numbers
