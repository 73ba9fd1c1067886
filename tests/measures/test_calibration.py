import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from auxtag.measures.calibration import calibration_error, platt
from auxtag.measures.intervals import score_interval


def test_platt_scaling_finds_the_true_line_and_removes_the_error():
    rng = np.random.default_rng(0)
    odds = rng.normal(2, 3, 20_000)
    is_right = rng.random(len(odds)) < expit(0.5 * odds - 0.4)
    slope, offset = platt(odds, is_right)
    assert (slope, offset) == pytest.approx((0.5, -0.4), abs=0.04)
    assert calibration_error(expit(odds), is_right) > 10
    assert calibration_error(expit(slope * odds + offset), is_right) < 1.5


def test_little_evidence_changes_little():
    assert platt(np.zeros(0), np.zeros(0, bool)) == (1, 0)
    assert platt(np.array([3.0, 4]), np.array([True, True])) == pytest.approx((1, 0), abs=0.2)


@pytest.mark.parametrize(("units", "quality"), [(15, 6), (30, 2), (30, 30), (300, 6)])
def test_a_scores_interval_covers_the_truth(units, quality):
    rng = np.random.default_rng(units)
    sizes = rng.poisson(2, (1000, units))
    right = rng.binomial(sizes, rng.beta(quality, 2, sizes.shape))
    intervals = np.array([score_interval(counts) for counts in np.stack([right, sizes], -1)])
    truth = 100 * quality / (quality + 2)
    assert 0.93 < np.mean((intervals[:, 0] <= truth) & (truth <= intervals[:, 1])) < 0.998


def test_for_single_trials_it_is_wilsons_interval():
    counts = np.array([(1, 1)] * 800 + [(0, 1)] * 200)
    wilson = stats.binomtest(800, 1000).proportion_ci(method="wilson")
    assert score_interval(counts) == pytest.approx(100 * np.array(wilson), abs=0.02)
    assert score_interval(counts[:3])[0] < 50 and score_interval(counts[:1]) == (0, 100)
