import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from auxtag.measures.forecast import DOUBT, Curve

RISING = Curve.fit([62, 500], [[45, 47], [75, 76, 77]])
SCORES = st.lists(st.floats(0, 100), min_size=1, max_size=3)


def test_the_error_falls_by_the_same_share_with_each_doubling():
    curve = Curve.fit([100, 200], [[60], [80]])
    assert curve.at(100)[0] == pytest.approx(60) and curve.at(200)[0] == pytest.approx(80)
    assert curve.at(400)[0] == pytest.approx(90, abs=0.01)
    assert curve.at(800)[0] == pytest.approx(95, abs=0.02)


def test_the_interval_widens_with_distance_noise_and_fewer_sentences():
    def width(curve, sentences):
        low, high = curve.at(sentences)[1]
        return high - low

    noisy = Curve.fit([62, 500], [[36, 56], [71, 76, 81]])
    assert width(RISING, 500) < width(RISING, 1000) < width(RISING, 2000) < width(noisy, 2000)
    assert width(Curve.fit([15, 125], [[45, 47], [75, 76, 77]]), 250) > 1.3 * width(RISING, 1000)


def test_intervals_cover_curves_whose_slope_strays_as_real_ones_do():
    random, covered = np.random.default_rng(1), 0
    for _ in range(400):
        small, full = (100 - e * np.exp(random.normal(0, 0.03, 2)) for e in (50, 25))
        slope = np.log(2) / 3 + random.normal(0, DOUBT)
        low, high = Curve.fit([100, 800], [small, full]).at(1600)[1]
        covered += low <= 100 - 25 * np.exp(-slope) <= high
    assert 0.92 <= covered / 400 <= 0.98


def test_sentences_for_a_score_invert_the_curve_within_its_reach():
    assert RISING.sentences_for(76) == 500
    for sentences in (100, 700, 2000):
        assert RISING.sentences_for(RISING.at(sentences)[0]) == sentences
    assert RISING.sentences_for(RISING.at(2100)[0]) is RISING.sentences_for(100) is None


@pytest.mark.parametrize(("small", "full"), [(70, 70), (75, 70), (0, 0), (100, 100)])
def test_a_curve_that_does_not_rise_promises_nothing(small, full):
    curve = Curve.fit([50, 400], [[small] * 2, [full] * 3])
    score, (low, high) = curve.at(1600)
    assert score == pytest.approx(full) and low <= score <= high
    assert high > full + 4 or full == 100
    assert curve.sentences_for(full + 0.1) is None


def test_a_rise_within_the_noise_puts_no_price_on_a_score():
    assert Curve.fit([50, 400], [[60, 72], [64, 74]]).sentences_for(70) is None


@given(SCORES, SCORES, st.floats(0, 100))
def test_any_scores_give_a_forecast_in_range(small, full, wanted):
    curve = Curve.fit([12, 100], [small, full])
    score, (low, high) = curve.at(400)
    assert 0 <= low <= score <= high <= 100 and score >= np.mean(full) - 1e-9
    assert 1 <= (curve.sentences_for(wanted) or 1) <= 400


@pytest.mark.parametrize(("sizes", "scores"), [([1, 1], [[5], [6]]), ([1, 8], [[], [6]])])
def test_one_size_is_refused(sizes, scores):
    with pytest.raises(ValueError, match="two or more sizes"):
        Curve.fit(sizes, scores)
