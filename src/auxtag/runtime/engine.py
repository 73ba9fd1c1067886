"""From sentences to labels, on NumPy and ONNX Runtime."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Indices, keep_freed_memory
from .decoding import Decoder, Predictions
from .lookups.base import Lookup
from .memory import same_words, whole_contexts
from .padding import BATCH, padded
from .ragged import Ragged
from .session import Graph, Session
from .vocabulary import Vocabulary, distinct_words
from .word_cache import WordCache
from .words import WordVectors

Sentences = Sequence[Sequence[str]]

_MOST_SCORES = 1 << 20
"""How many scores are held at a time."""


class Output(NamedTuple):
    """Holds what turns one head's scores into labels."""

    decoder: Decoder
    transitions: Floats | float
    """The transitions that a CRF has learnt, or else 0."""


@dataclass(frozen=True, kw_only=True)
class Parts:
    """All that an engine is made of, and that an export holds."""

    vocabulary: Vocabulary
    lookups: Sequence[Lookup]
    """Those that go by the word come first."""
    words: Graph | None
    table: Floats | None = None
    """The embeddings of features, unless the graph of words holds them."""
    sentences: Graph
    outputs: Sequence[Output]
    feeders: Sequence["Parts"] = ()
    """The parts of the networks whose labels this one reads."""


class Engine:
    """Runs one network with some of its heads. Threads may share it, and it takes no lock."""

    def __init__(self, parts: Parts) -> None:
        keep_freed_memory()
        self._outputs = parts.outputs
        self._sentences = Session(parts.sentences)
        by_word = [lookup for lookup in parts.lookups if lookup.by_word]
        self._vectors = WordCache(WordVectors(parts.vocabulary, by_word, parts.words, parts.table))
        self._by_token = [lookup for lookup in parts.lookups if not lookup.by_word]
        self._feeders = list(map(Engine, parts.feeders))

    def predict(
        self, sentences: Sentences, contexts: Sequence[int], *, confidence: bool
    ) -> dict[str, Predictions]:
        """Tag sentences, and give each head's predictions by the name of its task.

        Args:
            sentences: The tokens of each sentence. None is empty.
            contexts: The number of each sentence's context. Those of one context are adjacent.
            confidence: Whether each label gets its probability.
        """
        results = {decoder.task.name: Predictions() for decoder, _ in self._outputs}
        most = max(BATCH, _MOST_SCORES // sum(self._sentences.widths))
        for part in whole_contexts(sentences, contexts, tokens=most):
            words, numbers = distinct_words(sentences[part])
            scores = self._scores(sentences[part], words, numbers)
            for (decoder, transitions), own in zip(self._outputs, scores, strict=True):
                if decoder.task.memory:
                    own = decoder.remembering(own, same_words(words, numbers, contexts[part]))
                found = decoder.predictions(own, numbers, transitions, confidence=confidence)
                results[decoder.task.name].extend(found)
        return results

    def scores(self, sentences: Sentences) -> tuple[Ragged, list[Floats]]:
        """Give the sentences as numbers of words, and each head's scores [tokens, labels]."""
        words, numbers = distinct_words(sentences)
        return numbers, self._scores(sentences, words, numbers)

    def _scores(self, sentences: Sentences, words: list[str], numbers: Ragged) -> list[Floats]:
        vectors = self._vectors(words)
        tokens = len(numbers.values)
        marks = [lookup(sentences) for lookup in self._by_token]
        hints = [feeder._path(sentences) for feeder in self._feeders]
        scores = [np.empty((tokens + 1, width), np.float32) for width in self._sentences.widths]
        for _, lengths, places, is_real in padded(numbers):
            inputs = vectors.take(numbers.values[places], axis=0)
            if marks:
                inputs = np.concatenate([inputs, *(own[places] for own in marks)], axis=2)
            given = {f"hints{place}": labels[places] for place, labels in enumerate(hints)}
            outputs = self._sentences(given | {"inputs": inputs, "lengths": lengths})
            rows = np.where(is_real, places, tokens)  # Padding goes to a spare row.
            for own, output in zip(scores, outputs, strict=True):
                own[rows] = output
        return [own[:tokens] for own in scores]

    def _path(self, sentences: Sentences) -> Indices:
        """Find the best labels [tokens] of this network's one head."""
        ((decoder, transitions),) = self._outputs
        numbers, (scores,) = self.scores(sentences)
        return decoder.path(scores, numbers, transitions)
