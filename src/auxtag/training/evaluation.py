"""How well a trained network does its tasks, how to decode it, and how far to trust it."""

import math
from collections.abc import Container, Iterable, Sequence
from functools import cached_property
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from auxtag.data.corpus import Sentence
from auxtag.inference.tagger import Tagger
from auxtag.measures.bias import BIASES, supported_bias, weighed_metrics
from auxtag.measures.calibration import calibration_error, platt
from auxtag.measures.guesses import guess
from auxtag.measures.scores import Scores, evaluate, sentence_counts
from auxtag.nn.network import Network
from auxtag.nn.prediction import NetworkTagger
from auxtag.nn.storage import model_of
from auxtag.runtime.arrays import Floats
from auxtag.runtime.decoding import log_odds
from auxtag.runtime.labelling import Calibration
from auxtag.runtime.schemes import rewrite
from auxtag.runtime.tagging import Tagging
from auxtag.spec.folder import Model
from auxtag.training.run import Run
from auxtag.training.tasks.data import TaskData

# The most sentences of one dev split on which confidences are fitted, and a bias is chosen.
CALIBRATED_SENTENCES = 1000
BIAS_SENTENCES = 4000


class Bets(NamedTuple):
    """The predictions for the tokens that have a gold label."""

    chances: Floats
    is_right: NDArray[np.bool_]
    is_inside: NDArray[np.bool_]

    @classmethod
    def pooled(cls, parts: Iterable["Bets"]) -> "Bets":
        """Join the predictions of several samples."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def confidence_error(self, calibration: Calibration) -> float:
        """Measure how far confidences are off, for labels other than the outside one."""
        _, (slope, offset) = calibration
        chances = 1 / (1 + np.exp(-slope * log_odds(self.chances) - offset))
        return calibration_error(chances[self.is_inside], self.is_right[self.is_inside])


class Judge:
    """Tags with a run's trained network as it will be shipped, through a `Tagger`."""

    def __init__(self, run: Run, network: Network) -> None:
        self.run = run
        self.network = network
        self.main = run.tasks[0]

    def guess(self, gold: Sequence[Sentence], bias: float, place: int = 0) -> list[Sequence[str]]:
        """Predict each sentence's labels.

        Args:
            gold: Sentences that are labelled for the task.
            bias: The bias of the main task's outside label.
            place: The task's place among the run's, since it may have been renamed.
        """
        tagger: Tagging
        if self.network.architecture.encoder:  # Such a model ships as this very network.
            tagger = self._reading(gold).with_bias(bias)
        else:
            tagger = Tagger(self._model.with_bias(bias), tokeniser=self.main.tokeniser)
        tagger = tagger._with_rules(self.run.ruling.kept)
        return guess(tagger, gold, tagger.tasks[place], whole=not self.run.reads_pages)

    def score(self, gold: Sequence[Sentence], bias: float, place: int = 0) -> Scores:
        """Score what `guess` gives."""
        return scores_of(self.run.tasks[place], gold, self.guess(gold, bias, place))

    def bets(self, gold: Sequence[Sentence], bias: float) -> Bets:
        """Find how sure it is of each token of a sample, and whether it is right."""
        sample = _sample(gold, CALIBRATED_SENTENCES)
        task = self.main.task
        tagger = self._reading(sample).with_bias(bias)
        # A sentence with no document is a context of its own.
        texts = groupby(sample, lambda s: s.origin.document if s.origin else object())
        contexts = [number for number, (_, own) in enumerate(texts) for _ in own]
        tokens = [sentence.tokens for sentence in sample]
        (found,) = tagger._predict(tokens, tagger.tasks[:1], True, contexts=contexts).values()
        wanted = chain.from_iterable(rewrite(sentence.labels, task.scheme) for sentence in sample)
        triples = zip(wanted, chain(*found.labels), chain(*found.confidences), strict=True)
        rows = [
            (chance, given == label, given != task.outside)
            for label, given, chance in triples
            if label
        ]
        return Bets(*map(np.array, zip(*rows, strict=True)))

    @cached_property
    def counts_by_bias(self) -> list[tuple[Sentence, NDArray[np.int64]]]:
        """Each dev sentence with its counts [biases, metrics, 2], if a bias can serve the task."""
        metrics = weighed_metrics(self.run.metric)
        task = self.main.task
        if not (task.takes_bias and metrics):
            return []
        gold = _sample(self.main.corpus.dev, BIAS_SENTENCES)
        tagger = self._reading(gold)
        by_bias = [guess(tagger.with_bias(b), gold, tagger.tasks[0], whole=False) for b in BIASES]
        found = []
        for sentence, *guesses in zip(gold, *by_bias, strict=True):
            keys = [(*labels, *getattr(labels, "spans", ())) for labels in guesses]
            distinct = dict(zip(keys, guesses, strict=True))  # which are few
            same = [sentence] * len(distinct)
            counts = [
                sentence_counts(same, [*distinct.values()], metric, outside=task.outside)
                for metric in metrics
            ]
            distinct_keys = list(distinct)
            place_by_bias = [distinct_keys.index(key) for key in keys]
            found.append((sentence, np.stack(counts, axis=1)[place_by_bias]))
        return found

    def _reading(self, gold: Sequence[Sentence]) -> NetworkTagger:
        """Give the network as a tagger, once a teacher has read these sentences' pages."""
        self.network.read(self.run.pages_of(gold))
        return self._network_tagger

    @cached_property
    def _model(self) -> Model:
        return model_of(self.network)

    @cached_property
    def _network_tagger(self) -> NetworkTagger:
        return NetworkTagger(self.network, self.main.tokeniser)


def scores_of(
    data: TaskData,
    gold: Sequence[Sentence],
    guesses: Sequence[Sequence[str]],
    known: Container[str] | None = None,
) -> Scores:
    """Score predictions for a task. The `known` words are by default those that it trained on."""
    task = data.task
    return evaluate(
        gold,
        guesses,
        outside=task.outside,
        scheme=task.scheme,
        spelling=task.spelling,
        known_words=data.word_counts if known is None else known,
    )


def choose_bias(judges: Iterable[Judge]) -> float:
    """Choose the outside label's bias on the pooled dev splits."""
    pooled: dict[object, NDArray[np.int64]] = {}
    for judge in judges:
        for sentence, counts in judge.counts_by_bias:
            # A sentence that several networks tag is still one piece of evidence.
            pooled[sentence.tokens] = pooled.get(sentence.tokens, 0) + counts
    return supported_bias(np.stack([*pooled.values()], axis=2)) if pooled else 0.0


def calibrate(judges: Iterable[Judge], bias: float) -> Calibration:
    """Fit confidences on the pooled dev splits. The outside label is fitted apart."""
    bets = (judge.bets(judge.main.corpus.dev, bias) for judge in judges)
    chances, is_right, is_inside = Bets.pooled(bets)
    for_outside = platt(log_odds(chances[~is_inside]), is_right[~is_inside])
    for_others = platt(log_odds(chances[is_inside]), is_right[is_inside])
    return for_outside, for_others


def _sample(gold: Sequence[Sentence], most: int) -> Sequence[Sentence]:
    """Take up to `most` of the sentences that have labels, evenly spaced."""
    labelled = [sentence for sentence in gold if any(sentence.labels)]
    step = math.ceil(len(labelled) / most)
    return labelled[::step]
