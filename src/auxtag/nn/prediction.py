"""Tagging with a network in PyTorch."""

import copy
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Self

import numpy as np

from auxtag.nn.devices import cpu_settings
from auxtag.nn.network import Network
from auxtag.runtime.arrays import Floats
from auxtag.runtime.decoding import Predictions
from auxtag.runtime.memory import same_words, whole_contexts
from auxtag.runtime.ragged import Ragged
from auxtag.runtime.spellings import STANDARD
from auxtag.runtime.tagging import Tagging
from auxtag.runtime.tokeniser import Tokeniser
from auxtag.runtime.vocabulary import Text, distinct_words

_TURN = threading.Lock()
_TOKENS_AT_ONCE = 1 << 13
_MOST_KEPT = 1 << 26
"""The most scores of one call that a `NetworkTagger` keeps."""

_Scored = tuple[str, Ragged, Floats]
"""A task, a batch of sentences, and their scores [tokens, width]."""


def predict_in_turn(
    network: Network,
    sentences: Sequence[Sequence[str]],
    contexts: Sequence[int],
    tasks: Sequence[str],
    *,
    confidence: bool,
) -> dict[str, Predictions]:
    """Tag from any thread. PyTorch's settings belong to the process, so calls take turns.

    Args:
        network: The trained network.
        sentences: The tokens of each sentence.
        contexts: For each sentence, the number of the text within which words share a memory.
        tasks: The names of the tasks to predict.
        confidence: Whether to give each label's probability too.

    Returns:
        The predictions of each task, by its name.
    """
    with _TURN, cpu_settings(threads=1):
        scored = _scores(network, network.vocabulary.encode(sentences), contexts, tasks)
        return _decoded(network, scored, confidence=confidence)


class NetworkTagger(Tagging):
    """A network in training, or fresh from it, that tags the same sentences many times.

    It keeps their scores until `forget`, and writes labels in the standard spelling.
    """

    def __init__(self, network: Network, tokeniser: Tokeniser) -> None:
        tasks = (replace(task.labelling, spelling=STANDARD) for task in network.tasks.values())
        super().__init__(tasks, tokeniser)
        self._network = network
        self._bias = 0.0
        self._texts: dict[object, Text] = {}
        self._scores: dict[object, list[_Scored]] = {}

    def with_bias(self, outside_bias: float) -> Self:
        """Make a tagger with the same kept scores, whose main task has this bias."""
        other = copy.copy(self)
        other._bias = outside_bias
        return other

    def forget(self) -> None:
        """Drop the kept scores, once the weights have changed."""
        self._scores.clear()

    def _run(
        self,
        sentences: Sequence[Sequence[str]],
        contexts: Sequence[int],
        tasks: Sequence[str],
        confidence: bool,
    ) -> dict[str, Predictions]:
        network = self._network
        tokens = tuple(map(tuple, sentences))
        if tokens not in self._texts:
            network.remember(tokens)
            self._texts[tokens] = network.vocabulary.encode(tokens)
        text = self._texts[tokens]
        key = (tokens, tuple(contexts), *tasks)
        scored: Iterable[_Scored] = self._scores.get(key) or _scores(network, text, contexts, tasks)
        width = sum(network.tasks[name].width for name in tasks)
        if len(text.sentences.values) * width < _MOST_KEPT:
            scored = self._scores[key] = list(scored)
        return _decoded(network, scored, confidence=confidence, outside_bias=self._bias)


def _scores(
    network: Network, text: Text, contexts: Sequence[int], tasks: Sequence[str]
) -> Iterator[_Scored]:
    """Score a text for each task, with the memory of any that has one."""
    parts = whole_contexts(text.tokens, contexts, tokens=_TOKENS_AT_ONCE)
    owners = dict.fromkeys(map(network.owner, tasks))
    for part, owner in product(parts, owners):
        own = text.take(np.arange(part.start, part.stop))
        names = [name for name in tasks if name in owner.heads]
        batches = [by_task for _, by_task in owner.scores(own, names)]
        for name in names:
            scores = np.concatenate([by_task[name] for by_task in batches])
            decoder = owner.heads[name].decoder
            if decoder.task.memory:
                groups = same_words(*distinct_words(own.tokens), contexts[part])
                scores = decoder.remembering(scores, groups)
            yield name, own.sentences, scores


def _decoded(
    network: Network,
    scored: Iterable[_Scored],
    *,
    confidence: bool,
    outside_bias: float | None = None,
) -> dict[str, Predictions]:
    """Turn scores into predictions. An `outside_bias` takes the place of the main task's own."""
    results: dict[str, Predictions] = {}
    for name, batch, scores in scored:
        head = network.owner(name).heads[name]
        decoder = head.decoder
        if outside_bias is not None and name == next(iter(network.tasks)):
            decoder = decoder.with_bias(outside_bias)
        found = decoder.predictions(scores, batch, head.learnt_transitions(), confidence=confidence)
        results.setdefault(name, Predictions()).extend(found)
    return results
