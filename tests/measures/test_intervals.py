import numpy as np
import pytest
from scipy import stats

from auxtag.measures.dunnett import critical_values, dunnett_critical_value
from auxtag.measures.intervals import by_unit, scores_of, uncertainty, units_of
from auxtag.measures.paper_test import token_bootstrap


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
    ours = uncertainty(counts).half_width(4, comparisons=1, alpha=0.05)
    assert ours == pytest.approx((high - low) / 2, rel=2e-3)


def test_when_sentences_are_the_only_noise_the_variance_is_the_bootstraps():
    rng = np.random.default_rng(0)
    sizes = rng.integers(1, 30, 300)
    one_seed = np.array([[rng.binomial(sizes, p), sizes] for p in (0.6, 0.7)]).transpose(0, 2, 1)
    resampled = scores_of(one_seed[:, rng.integers(0, 300, (4000, 300))])
    spread = uncertainty(one_seed[:, None].repeat(3, axis=1))
    assert spread.pooled == pytest.approx(0)
    assert spread.sampling == pytest.approx(np.var(resampled[1] - resampled[0]), rel=0.08)


@pytest.mark.parametrize("freedom", [1.2, 3.5, 12, 45, 500])
def test_interpolated_critical_values_are_near_the_exact_ones(freedom):
    exact = dunnett_critical_value(5, freedom, 0.05)
    assert critical_values(5, freedom, 0.05) == pytest.approx(exact, rel=0.01)


def test_sentences_are_summed_by_document_where_there_are_enough():
    documents = [None, 7, 7, 1, 2, 3, 4, 7]
    counts = np.arange(16).reshape(8, 2)
    summed = by_unit(counts, units_of(documents))
    assert sorted(summed[:, 0]) == [0, 6, 8, 10, 12, 2 + 4 + 14]
    assert units_of([0, 0, 1, 1, None]) is None


def test_the_papers_bootstrap_agrees_with_resampling_the_tokens_themselves():
    changes = np.repeat([1, -1, 0], [40, 27, 233])
    gains = np.random.default_rng(1).choice(changes, (10_000, 300)).sum(axis=1)
    ours = token_bootstrap(wins=40, losses=27, tokens=300)
    assert ours == pytest.approx(2 * np.mean(gains <= 0), abs=0.015)
    assert token_bootstrap(wins=27, losses=40, tokens=300) == pytest.approx(ours, abs=0.015)
