import random

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from auxtag import AuxtagError
from auxtag.durations import Overhead, seconds_in, spelt, wall_seconds
from auxtag.studies.racing.halving import Schedule


def run(schedule, quality):
    """The heats and the final, where every run takes all its epochs at the stated cost."""
    heats, trained = [], {}
    while heat := schedule.next_heat(heats):
        runs = [(name, seed) for seed in range(heat.seeds) for name in heat.systems]
        work = [schedule.costs[r[0]] * (heat.epochs - trained.get(r, 0)) for r in runs]
        trained |= dict.fromkeys(runs, heat.epochs)
        heat.seconds = wall_seconds(work, schedule.workers)
        heat.scores = {name: quality[name] for name in heat.systems}
        heats.append(heat)
    return heats, schedule.final(heats)


def schedule_of(candidates, share, **terms):
    costs = dict.fromkeys(["baseline", *map(str, range(candidates))], 1)
    terms = {"epochs": 20, "seeds": 5, "workers": 1} | terms
    grid = len(costs) * terms["epochs"] * terms["seeds"] / terms["workers"]
    return Schedule(budget=share * grid, costs=costs, **terms)


@given(
    candidates=st.integers(1, 40),
    share=st.floats(0.05, 1),
    epochs=st.integers(1, 40),
    seeds=st.integers(1, 10),
    workers=st.integers(1, 8),
    primary=st.sampled_from([None, "0"]),
)
@example(candidates=11, share=0.5, epochs=1, seeds=3, workers=1, primary=None)
def test_a_race_keeps_its_budget_and_its_best_candidate(candidates, share, **terms):
    schedule = schedule_of(candidates, share, **terms)
    assume(schedule.least_budget <= schedule.budget)
    order = random.Random(candidates).sample(range(candidates), candidates)
    quality = dict(zip(map(str, range(candidates)), order, strict=True))
    heats, final = run(schedule, quality)

    last = wall_seconds(
        [schedule.epochs] * (len(final.systems) + 1) * final.seeds, schedule.workers
    )
    assert sum(heat.seconds for heat in heats) + last <= schedule.budget + 1e-9
    assert max(quality, key=quality.get) in final.systems
    assert schedule.primary in [None, *final.systems]
    assert min(2, schedule.seeds) <= final.seeds <= schedule.seeds
    assert all(0 < heat.keep < len(heat.systems) for heat in heats)
    stages = [(heat.seeds, heat.epochs) for heat in heats]
    assert stages == sorted(set(stages))


def test_a_large_field_is_halved_while_its_runs_grow():
    heats, final = run(schedule_of(32, 0.3), {str(n): n for n in range(32)})
    assert [len(heat.systems) for heat in heats] == [32, 10, 5]
    assert heats[0].epochs < 20 == heats[-1].epochs
    assert (final.systems, final.seeds) == (["29", "30", "31"], 5)


def test_candidates_that_tie_all_go_on():
    heats, final = run(schedule_of(8, 0.4), dict.fromkeys(map(str, range(8)), 0))
    assert [len(heat.systems) for heat in heats] == [8] * len(heats) and len(heats) > 1
    assert len(final.systems) == 1


def test_the_least_budget_counts_all_but_the_epochs_too_and_the_dearest_finalist():
    plain = Overhead(building=1, scoring=2)
    overheads = {"baseline": plain, "0": plain, "1": plain._replace(teaching=30)}
    schedule = schedule_of(2, 1, epochs=3, overheads=overheads, controls=True)
    heat, final, controls = 2 + 32, 2 * (6 + 36), 2 * 36
    assert schedule.sure_budget == heat + final + controls
    assert schedule.corrected({"0": 2}).sure_budget == 2 * schedule.sure_budget


def test_runs_go_to_the_first_free_worker():
    assert wall_seconds([4, 1, 1, 1], 2) == 4
    assert wall_seconds([2, 2, 2], 2) == 4
    assert wall_seconds([], 2) == 0


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90s", 90), ("30m", 1800), ("30 Min", 1800), ("1h30m", 5400), ("1.5 hours", 5400)],
)
def test_a_budget_is_read_as_people_write_it(text, seconds):
    assert seconds_in(text) == seconds == seconds_in(spelt(seconds))


@pytest.mark.parametrize("text", ["30", 30, "0m", "-5m", "5ms", "soon", "1,5h", ""])
def test_a_budget_without_a_clear_length_is_refused(text):
    with pytest.raises(AuxtagError, match="such as 90s"):
        seconds_in(text)
