"""How well the model of `train` does, measured on sentences that the scored network never met."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from auxtag.data.corpus import Sentence, count_words
from auxtag.data.units import units_in
from auxtag.measures.intervals import by_unit, score_interval, units_of
from auxtag.measures.scores import Scores, sentence_counts
from auxtag.runtime.labelling import Calibration
from auxtag.training.evaluation import Bets, Judge, calibrate, choose_bias, scores_of
from auxtag.training.single_run import Runs

UNCHANGED: Calibration = (1.0, 0.0), (1.0, 0.0)


class _Sitting(NamedTuple):
    """Some sentences, with the network that tags them and its bias."""

    judge: Judge
    gold: Sequence[Sentence]
    bias: float


class Estimate(NamedTuple):
    """The scores on some sentences, and how far they can be trusted."""

    scores: Scores
    interval: tuple[float, float]
    """The 95% interval of the deciding metric."""
    sentences: int


@dataclass(frozen=True, kw_only=True)
class Assessment:
    """A model's estimated scores, with the bias and the calibration that it ships with."""

    dev: Estimate
    test: Estimate
    method: str
    """How `test` was measured."""
    outside_bias: float
    calibration: Calibration
    confidence_error: float


def assess(runs: Runs, trials: Sequence[Judge], final: Judge) -> Assessment:
    """Choose the bias and the calibration on the trials' dev splits, and estimate the score.

    Args:
        runs: What was trained.
        trials: The judge of each trial's network.
        final: The judge of the final run's network, which is scored if the user gave a test split.
    """

    def bias_from(judges: Sequence[Judge]) -> float:
        return choose_bias(judges) if runs.final.recipe.choose_bias else 0.0

    bias = bias_from(trials)
    first = trials[0]
    dev = [_Sitting(final if runs.has_dev else first, first.main.corpus.dev, bias)]
    if runs.has_test:
        test = [_Sitting(final, first.main.corpus.test, bias)]
    elif runs.has_dev or not runs.rotates:
        test = [_Sitting(trial, trial.main.corpus.test, bias) for trial in trials]
    else:  # A fold's sentences are its dev split too, so it takes its bias from the other folds.
        others = ([other for other in trials if other is not trial] for trial in trials)
        dev = test = [
            _Sitting(trial, trial.main.corpus.test, bias_from(rest))
            for trial, rest in zip(trials, others, strict=True)
        ]
    calibration = calibrate(trials, bias) if runs.final.has_gold_dev else UNCHANGED
    tested = _estimate(test)
    bets = Bets.pooled(judge.bets(gold, own) for judge, gold, own in test)
    return Assessment(
        dev=tested if dev is test else _estimate(dev),
        test=tested if runs.has_test else _for_final(tested, runs),
        method="the test split" if runs.has_test else _method(runs, tested.sentences),
        outside_bias=bias,
        calibration=calibration,
        confidence_error=bets.confidence_error(calibration),
    )


def _for_final(tested: Estimate, runs: Runs) -> Estimate:
    """Raise the top of the trials' interval by what the final run may gain from its more labels.

    Errors seldom fall faster than with the square root of the number of labels.
    """
    share = fmean(trial.tasks[0].tokens for trial in runs.trials) / runs.final.tasks[0].tokens
    low, high = tested.interval
    return tested._replace(interval=(low, 100 - (100 - high) * math.sqrt(share)))


def _method(runs: Runs, sentences: int) -> str:
    """Say for users how a score without a test split was measured."""
    folds = len(runs.trials)
    if runs.final.labels != "gold":
        given = "the noisy labels" if runs.final.labels == "noisy" else "the list"
        return f"agreement with {given}, on {sentences:,} sentences that were set aside"
    if folds > 1:
        return f"{sentences:,} sentences, by cross-validation in {folds} folds"
    return f"{sentences:,} sentences that were set aside"


def _estimate(sittings: Sequence[_Sitting]) -> Estimate:
    gold = [sentence for sitting in sittings for sentence in sitting.gold]
    guesses = [labels for judge, own, bias in sittings for labels in judge.guess(own, bias)]
    judge = sittings[0].judge
    unseen: set[str] = set()
    for sitting in sittings:
        unseen |= count_words(sitting.gold).keys() - sitting.judge.main.word_counts.keys()
    counts = sentence_counts(gold, guesses, judge.run.metric, outside=judge.main.task.outside)
    counts = by_unit(counts, units_of(units_in(gold)))
    return Estimate(
        scores=scores_of(judge.main, gold, guesses, known=count_words(gold).keys() - unseen),
        interval=score_interval(counts),
        sentences=len(gold),
    )
