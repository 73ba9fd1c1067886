import numpy as np
import pytest

from auxtag.measures.intervals import by_unit
from auxtag.studies.results.verdicts import compare
from benchmarks import simulation
from benchmarks.calibration import false_verdicts, judge


def simulate(rng, effects, *, seeds=5, sentences=150, seed_noise=1.0, sentence_noise=10.0):
    """Counts for a baseline of 60 points and candidates with these true effects."""
    systems = 1 + len(effects)
    points = (
        60
        + np.array([0, *effects])[:, None, None]
        + rng.normal(0, 2, (seeds, 1))  # lucky seeds and easy sentences, which pairing removes
        + rng.normal(0, 5, sentences)
        + rng.normal(0, seed_noise, (systems, seeds, 1))
        + rng.normal(0, sentence_noise, (systems, 1, sentences))
        + rng.normal(0, sentence_noise, (systems, seeds, sentences))
    )
    return np.stack([100 * points, np.full_like(points, 10_000)], axis=-1).round().astype(int)


@pytest.mark.parametrize(
    ("candidates", "seeds", "seed_noise", "primary"),
    [(1, 3, 2.0, None), (3, 5, 0.1, None), (6, 5, 1.0, None), (3, 5, 1.0, 0)],
)
def test_about_one_study_in_twenty_has_a_false_verdict(candidates, seeds, seed_noise, primary):
    rng = np.random.default_rng(1)
    studies = (
        simulate(rng, [0] * candidates, seeds=seeds, seed_noise=seed_noise) for _ in range(600)
    )
    verdicts = ({c.verdict for c in compare(s, margin=0.5, primary=primary)} for s in studies)
    assert 0.01 < np.mean([bool(found & {"helps", "hurts"}) for found in verdicts]) < 0.075


def test_the_detectable_effect_is_found_about_four_times_in_five():
    rng = np.random.default_rng(2)
    size = np.mean([compare(simulate(rng, [0, 0]), margin=0.5)[0].detectable for _ in range(50)])
    found = [
        compare(simulate(rng, [size, 0]), margin=0.5)[0].verdict == "helps" for _ in range(200)
    ]
    assert 0.7 < np.mean(found) < 0.9


def test_the_four_verdicts():
    counts = simulate(np.random.default_rng(3), [2, -2, 0], seed_noise=0.1, sentence_noise=0.5)
    assert [c.verdict for c in compare(counts, margin=0.5)] == ["helps", "hurts", "no effect"]
    assert compare(counts, margin=0.01)[2].verdict == "undecided"


def test_undecided_says_whether_more_seeds_or_more_test_data_would_settle_it():
    rng = np.random.default_rng(4)
    (noisy_seeds,) = compare(simulate(rng, [1], seed_noise=3, sentence_noise=0), margin=0.5)
    low, high = noisy_seeds.interval
    growth = ((high - low) / 2 / noisy_seeds.delta) ** 2  # an interval shrinks as 1 / √seeds
    assert noisy_seeds.verdict == "undecided"
    assert 5 * growth / 2.1 < noisy_seeds.seeds_needed <= 5 * growth + 1
    counts = simulate(rng, [0], sentences=20, seed_noise=0.1)
    mirrored = np.concatenate([counts, counts[::-1]], axis=2)  # so that the difference is zero
    (small_test,) = compare(mirrored, margin=0.5)
    assert (small_test.verdict, small_test.seeds_needed) == ("undecided", None)


def test_declaring_a_comparison_narrows_its_interval_and_widens_the_others():
    counts = simulate(np.random.default_rng(5), [0] * 5)
    plain, declared = (
        [np.ptp(c.interval) for c in compare(counts, margin=0.5, primary=p)] for p in (None, 2)
    )
    assert np.less(declared, plain).tolist() == [False, False, True, False, False]


def test_one_seed_or_runs_that_learnt_nothing_give_no_verdict():
    counts = simulate(np.random.default_rng(6), [30])
    (single,) = compare(counts[:, :1], margin=0.5)
    assert (single.verdict, single.interval) == ("undecided", None)
    assert compare(counts * [0, 1], margin=0.5)[0].verdict == "undecided"


@pytest.mark.parametrize("name", ["noisy candidates", "noisy baseline", "12 documents"])
def test_the_risk_holds_where_pooling_or_resampling_sentences_fails(name):
    world, rng = simulation.WORLDS[name], np.random.default_rng(7)
    counts = simulation.simulate(rng, world, studies=1000, candidates=7, seeds=3)
    deltas, reach = judge(by_unit(counts, simulation.documents(world)))
    naive = judge(counts)[1]["pooled"]
    ours, theirs = ((abs(deltas) > r).any(axis=1).mean() for r in (reach["auxtag"], naive))
    assert ours < 0.06 and theirs > 0.08


def test_a_race_keeps_the_risk_because_its_final_has_fresh_seeds():
    rng, world = np.random.default_rng(0), simulation.WORLDS["noisy candidates"]
    assert 2 < false_verdicts(rng, world, 2000, candidates=7, share=0.5, fresh=True) < 6


def test_the_calibration_measures_the_intervals_that_studies_give():
    counts = simulate(np.random.default_rng(8), [0, 1, 2])
    widths = [np.ptp(found.interval) / 2 for found in compare(counts, margin=0.5)]
    assert judge(counts[None])[1]["auxtag"][0] == pytest.approx(widths)


def test_a_collapsed_run_of_one_candidate_does_not_hide_the_gain_of_another():
    counts = simulate(np.random.default_rng(9), [6, 0, 0])
    counts[3, 0, :, 0] = 0
    assert [found.verdict for found in compare(counts, margin=0.5)][::2] == ["helps", "undecided"]
