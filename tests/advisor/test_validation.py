import numpy as np
import pytest
from scipy.stats import spearmanr

from auxtag.advisor.predictors import PREDICTORS
from auxtag.advisor.track_record import TrackRecord
from benchmarks.advisor import Case, correlation, learn_weights, regret, validate


def case(rng, task, sign):
    """Gains follow entropy alone, in the direction of `sign`."""
    measures = [{key: rng.normal() for key in PREDICTORS} for _ in range(8)]
    gains = sign * np.array([[m["entropy"] for m in measures]])
    return Case(
        main_task=task, measures=measures, dev_gains=gains[0], pilot_gains=gains, test_gains=gains
    )


def test_a_true_predictor_is_kept_and_noise_is_left_out():
    rng = np.random.default_rng(0)
    assert learn_weights([case(rng, task, -1) for task in "abcd"]) == {"entropy": -1}


def test_similarity_does_not_repeat_the_vote_of_label_information():
    cases = [case(np.random.default_rng(seed), "a", 1) for seed in range(4)]
    for measures in (measures for each in cases for measures in each.measures):
        measures["similarity"] = measures["label_information"] = measures["entropy"]
    for weights in (learn_weights(cases), TrackRecord.shipped().weights):
        assert "label_information" in weights and "similarity" not in weights


def test_a_task_is_judged_by_what_the_others_teach():
    rng = np.random.default_rng(0)
    record = validate([case(rng, "a", 1), case(rng, "a", 1), case(rng, "b", -1)])
    assert record.predictors["entropy"].correlation == -1
    assert record.rankers["the pilot alone"].regret == 0


def test_the_correlation_is_spearmans_and_regret_counts_the_baseline():
    scores, gains = np.array([[1, 1, 0, -2.0]]), np.array([[-1, -3, -2, -5.0]])
    assert correlation([(scores, gains)])[0] == pytest.approx(spearmanr(scores[0], gains[0])[0])
    assert regret(scores, gains) == 2
