import numpy as np
import pytest
from scipy import stats

from auxtag.measures.intervals import dunnett_critical_value, scores_of, uncertainties


@pytest.mark.parametrize("freedom", [2, 4, 20, 1000])
def test_one_comparison_is_students_t(freedom):
    expected = stats.t.ppf(0.975, freedom)
    assert dunnett_critical_value(1, freedom, 0.05) == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize(("comparisons", "size"), [(2, 3), (5, 5), (21, 3)])
def test_critical_values_agree_with_scipys_dunnett_test(comparisons, size):
    groups = np.random.default_rng(0).normal(size=(comparisons + 1, size))
    oracle = stats.dunnett(*groups[1:], control=groups[0], rng=0).confidence_interval(0.95)
    error = np.sqrt(2 * groups.var(axis=1, ddof=1).mean() / size)
    ours = dunnett_critical_value(comparisons, (comparisons + 1) * (size - 1), 0.05)
    assert ours == pytest.approx((oracle.high[0] - oracle.low[0]) / 2 / error, rel=0.01)


def test_when_seeds_are_the_only_noise_two_systems_get_the_paired_t_interval():
    correct = np.array([[60, 64, 57, 62], [63, 65, 62, 61]])
    counts = np.stack([correct, np.full_like(correct, 100)], axis=-1)[:, :, None].repeat(30, axis=2)
    low, high = stats.ttest_rel(correct[1], correct[0]).confidence_interval()
    (uncertainty,) = uncertainties(counts)
    ours = uncertainty.half_width(4, comparisons=1, alpha=0.05)
    assert ours == pytest.approx((high - low) / 2, rel=2e-3)


def test_when_sentences_are_the_only_noise_the_variance_is_the_bootstraps():
    rng = np.random.default_rng(0)
    sizes = rng.integers(1, 30, 300)
    one_seed = np.array([[rng.binomial(sizes, p), sizes] for p in (0.6, 0.7)]).transpose(0, 2, 1)
    resampled = scores_of(one_seed[:, rng.integers(0, 300, (4000, 300))])
    (uncertainty,) = uncertainties(one_seed[:, None].repeat(3, axis=1))
    assert uncertainty.residual == pytest.approx(0)
    assert uncertainty.sampling == pytest.approx(np.var(resampled[1] - resampled[0]), rel=0.08)
