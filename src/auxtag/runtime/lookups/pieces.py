"""Static vectors from an encoder's word pieces, which give any word a vector."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np

from ..arrays import Indices
from ..features import titled
from .base import Arrays, WordLookup

_LONGEST_PIECE = 20
_MOST_PIECES = 32


class Pieces(WordLookup):
    """Splits a word by `keys`, the encoder's `tokenizers.Tokenizer`, whose ids are the rows."""

    def rows(self, words: Sequence[str]) -> tuple[Indices, Indices]:
        # Some tokenizers tell a word's first piece by the space before it. A batch would start
        # threads, so the words go as one sentence. Lone surrogates are replaced.
        spaced = [f" {titled(word)}".encode(errors="replace").decode() for word in words]
        found = self.keys.encode(spaced, is_pretokenized=True, add_special_tokens=False)
        owners = np.array(found.word_ids, np.int64)
        sizes = np.bincount(owners, minlength=len(words))
        firsts = sizes.cumsum() - sizes
        depths = np.arange(len(owners)) - firsts[owners]
        rows = np.array(found.ids, np.int64)
        return rows[depths < _MOST_PIECES], sizes.clip(max=_MOST_PIECES)

    def arrays(self) -> Arrays:
        tokenizer = np.frombuffer(self.keys.to_str().encode(), np.uint8)
        return {"tokenizer": tokenizer, "table": self.table, "scales": self.scales}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        from tokenizers import Tokenizer  # which only the wheels of such models require

        tokenizer = Tokenizer.from_buffer(arrays["tokenizer"].tobytes())
        return cls(tokenizer, arrays["table"], arrays["scales"])


class MatchedPieces(WordLookup):
    """Splits a word by longest match. Only stored models have it, and they hold no tokenizer.

    `keys["pieces"]` names the rows, with a space before each piece that begins a word.
    `keys["letters"]` has the characters that the encoder's tokenizer changes, as to lower case.
    """

    def rows(self, words: Sequence[str]) -> tuple[Indices, Indices]:
        found = list(map(self._matched, words))
        return np.fromiter(chain(*found), np.int64), np.fromiter(map(len, found), np.int64)

    def _matched(self, word: str) -> list[int]:
        rest = " " + titled(word).translate(self._letters)
        numbers = self._numbers
        rows: list[int] = []
        while rest and len(rows) < _MOST_PIECES:
            ends = range(min(len(rest), _LONGEST_PIECE), 0, -1)
            end = next((end for end in ends if rest[:end] in numbers), 0)
            if end:
                rows.append(numbers[rest[:end]])
            rest = rest[end or 1 :]
        return rows

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {piece: row for row, piece in enumerate(self.keys["pieces"]) if piece.strip()}

    @cached_property
    def _letters(self) -> dict[int, str]:
        return str.maketrans(self.keys["letters"])
