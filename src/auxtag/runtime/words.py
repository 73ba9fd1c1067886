"""The part of a network that depends on a word alone."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats
from .lookups.base import Arrays, Lookup
from .padding import padded
from .session import Graph, Session
from .vocabulary import Vocabulary


class WordVectors:
    """Joins what a network has learnt of a word with what it looks up."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        lookups: Sequence[Lookup],
        graph: Graph | None,
        table: Floats | None,
    ) -> None:
        """Open the graph of words. `table` has the embeddings of features, unless it holds them."""
        self._vocabulary = vocabulary
        self._by_word = lookups
        self._words = Session(graph) if graph else None
        self._table = {} if table is None else {"table": table}

    def __call__(self, words: list[str]) -> Floats:
        """Give the vectors [words, width] of some distinct words."""
        looked_up = [lookup([words]) for lookup in self._by_word]
        if self._words is None:
            return np.hstack(looked_up, dtype=np.float32)
        given: dict[str, NDArray[Any]] = {"features": self._vocabulary.features(words)}
        if "looked_up" in self._words.inputs:
            given["looked_up"] = np.hstack(looked_up, dtype=np.float32)
            looked_up = []
        return np.hstack([self._learnt(self._words, words, given), *looked_up], dtype=np.float32)

    def _learnt(self, session: Session, words: list[str], given: Arrays) -> Floats:
        """Run the graph of words on what is `given` for each word, and on any spellings."""
        if "spellings" not in session.inputs:
            return session({**given, **self._table})[0]
        spellings = self._vocabulary.spell(words)
        vectors = np.empty((len(words), *session.widths), np.float32)
        for chosen, lengths, places, _ in padded(spellings):
            own = {name: array[chosen] for name, array in given.items()}
            spelt: Arrays = {"spellings": spellings.values[places], "lengths": lengths}
            (vectors[chosen],) = session({**own, **spelt, **self._table})
        return vectors
