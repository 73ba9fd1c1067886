"""How well a trained network does one of its tasks, and how far to trust its probabilities."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from auxtag.arrays import Floats
from auxtag.data.corpus import Sentence
from auxtag.data.schemes import rewrite
from auxtag.measures.calibration import calibration_error, platt
from auxtag.measures.scores import Scores, evaluate
from auxtag.nn.network import Network
from auxtag.nn.prediction import predict
from auxtag.spec.decoding import Predictions, log_odds
from auxtag.spec.labelling import Calibration
from auxtag.training.tasks.data import TaskData

CALIBRATED_SENTENCES = 1000


class _Bets(NamedTuple):
    """The predictions for the tokens that have a gold label."""

    chances: Floats
    is_right: NDArray[np.bool_]
    is_inside: NDArray[np.bool_]


def tag_and_score(
    network: Network, tasks: Sequence[TaskData], place: int, gold: Sequence[Sentence]
) -> tuple[list[list[str]], Scores]:
    """The task goes by its place, since it may have been renamed. Seen words are its corpus's."""
    data, labels = tasks[place], _predicted(network, place, gold, confidence=False).labels
    outside, scheme = data.task.outside, data.task.scheme
    return labels, evaluate(
        gold, labels, outside=outside, scheme=scheme, known_words=data.word_counts
    )


def calibrate(network: Network, main: TaskData) -> Calibration:
    """On the main task's dev split. The outside label goes apart, being far more often right."""
    chances, is_right, is_inside = _bets(network, main, main.corpus.dev)
    outer, inner = (platt(log_odds(chances[p]), is_right[p]) for p in (~is_inside, is_inside))
    return outer, inner


def confidence_error(network: Network, main: TaskData, calibration: Calibration) -> float:
    """On the main task's test split, for predicted labels other than the outside one."""
    (slope, offset), bets = calibration[1], _bets(network, main, main.corpus.test)
    chances = 1 / (1 + np.exp(-slope * log_odds(bets.chances) - offset))
    return calibration_error(chances[bets.is_inside], bets.is_right[bets.is_inside])


def _bets(network: Network, main: TaskData, gold: Sequence[Sentence]) -> _Bets:
    labelled = [sentence for sentence in gold if any(sentence.labels)]
    sample, task = labelled[:: -(-len(labelled) // CALIBRATED_SENTENCES)], main.task
    found = _predicted(network, 0, sample, confidence=True)
    wanted = chain.from_iterable(rewrite(sentence.labels, task.scheme) for sentence in sample)
    triples = zip(wanted, chain(*found.labels), chain(*found.confidences), strict=True)
    rows = [(c, guess == label, guess != task.outside) for label, guess, c in triples if label]
    return _Bets(*map(np.array, zip(*rows, strict=True)))


def _predicted(
    network: Network, place: int, gold: Sequence[Sentence], *, confidence: bool
) -> Predictions:
    name, tokens = list(network.tasks)[place], [sentence.tokens for sentence in gold]
    network.remember(tokens)
    return predict(network, network.vocabulary.encode(tokens), [name], confidence=confidence)[name]
