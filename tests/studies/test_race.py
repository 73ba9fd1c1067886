"""Races on a clock that the tests set: every epoch counts as one minute."""

import csv
import json
import math
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import pytest

from auxtag import AuxtagError, report, study
from auxtag.durations import Overhead
from auxtag.studies.racing import budget, heats
from auxtag.studies.results.finished import Finished
from auxtag.studies.results.summary import summarise
from auxtag.training.loop import Fitting
from auxtag.training.stopwatch import Stopwatch

CANDIDATES = ["freqbin", "freqbin:skewed5", "boundaries", "contains", "freqbin@1", "boundaries@1"]
TIMED = "api.study", "studies.racing.budget", "studies.racing.race", "steps.executors"
TIMED += ("steps.training",)


@pytest.fixture
def epochs(monkeypatch):
    """The seed of each epoch that has been trained."""
    trained, epoch, standing = [], Fitting.epoch, heats.Standing
    monkeypatch.setattr(Fitting, "epoch", lambda self: trained.append(self.run.seed) or epoch(self))
    monkeypatch.setattr(Stopwatch, "epoch_seconds", lambda *_: 60)
    monkeypatch.setattr(heats, "Standing", lambda **k: standing(**k | {"epoch_seconds": 60}))
    monkeypatch.setattr(Stopwatch, "overhead", lambda *_: Overhead())
    monkeypatch.setattr(Stopwatch, "loading_seconds", 0)
    monkeypatch.setattr(Stopwatch, "reporting_seconds", lambda *_: 0)
    for name, value in {"FIXED_SECONDS": 0, "SPARE_SHARE": 0, "LEEWAY": 1}.items():
        monkeypatch.setattr(budget, name, value)
    set_clock(monkeypatch, lambda: 60 * len(trained))
    return trained


def set_clock(monkeypatch, seconds):
    for module in TIMED:
        monkeypatch.setattr(f"auxtag.{module}.time", SimpleNamespace(monotonic=seconds))


@pytest.fixture
def slowed(epochs, monkeypatch):
    """For a spell, each epoch takes more minutes. It gives the clock, and no page is drawn."""
    monkeypatch.setattr(
        "auxtag.api.study.write_report", lambda f: summarise(Finished(f, f.read_summary()))
    )

    def slow(*, after, minutes, spell=math.inf):
        def clock():
            return len(epochs) + (minutes - 1) * min(spell, max(0, len(epochs) - after))

        set_clock(monkeypatch, lambda: 60 * clock())
        return clock

    return slow


@pytest.fixture
def run(sample, tiny, tmp_path, epochs):
    options = tiny | {"aux": CANDIDATES, "epochs": 4, "seeds": 3, "budget": "40m", "jobs": 1}
    options |= {"train_size": 48, "out": tmp_path / "race"}
    return lambda **changes: study(f"{sample}:3", **options | changes)


def test_a_race_gives_verdicts_on_fresh_seeds_to_its_finalists_alone(run, epochs, tmp_path):
    result = run()
    assert 30 < len(epochs) <= 40
    assert [s.name for s in result.systems] == CANDIDATES
    (finalist,) = (s for s in result.systems if s.verdict != "dropped")
    last = result.heats[-1]["scores"]
    assert last[finalist.name] == max(last.values()) > min(last.values())
    assert epochs[-24:].count(1) == 8 and min(epochs[:-24]) > 1000
    assert not list(tmp_path.rglob("checkpoint.*")) and len(list(tmp_path.glob("race/runs/*"))) == 6

    shown = json.loads(json.dumps(result.to_dict(), allow_nan=False))["systems"]
    dropped = [(s["score"], s["delta"], s["interval"]) for s in shown if s["verdict"] == "dropped"]
    assert dropped == [(None, None, None)] * 5
    with (tmp_path / "race/tables/verdicts.csv").open(encoding="utf-8-sig") as table:
        assert [row["verdict"] for row in csv.DictReader(table)].count("dropped") == 5
    assert "The race&#39;s heats" in result.report.read_text("utf-8")
    assert report(tmp_path / "race").to_dict() == result.to_dict()

    # The final is an ordinary study of the finalists, and repeating the race trains nothing.
    trained = len(epochs)
    assert run().to_dict() == result.to_dict()
    alone = run(aux=finalist.name, budget=None)
    assert (alone.systems, alone.looks, len(epochs)) == ([finalist], 1, trained)


def test_an_interrupted_race_keeps_its_heats(run, epochs, monkeypatch, tmp_path):
    run = partial(run, budget="49m")
    expected, needed, first = run(out=tmp_path / "calm"), len(epochs), heats.HeatRunner.run
    assert len(expected.heats) > 1

    def once(*arguments, **keywords):
        if len(epochs) > needed:
            raise KeyboardInterrupt
        return first(*arguments, **keywords)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(heats.HeatRunner, "run", once)
        run()
    with pytest.raises(AuxtagError, match="still in a race's heats"):
        report(tmp_path / "race")
    resumed = run()
    assert resumed.heats == expected.heats
    assert [s.scores for s in resumed.systems] == [s.scores for s in expected.systems]
    assert len(epochs) == 2 * needed


def test_the_primary_candidate_is_never_dropped(run):
    result = run(primary="contains", seeds=2, epochs=2, budget="19m")
    finalists = [s.name for s in result.systems if s.verdict != "dropped"]
    assert len(finalists) == 2 and "contains" in finalists
    assert "contains" not in result.heats[0]["systems"]


def test_a_candidate_that_fails_in_a_heat_is_dropped(run, caplog):
    result = run(aux=["freqbin,weight=1e39", "contains", "boundaries"], epochs=2, budget="17m")
    assert result.systems[0].verdict == "dropped" and "diverged" in caplog.text


def test_a_study_that_fits_its_budget_is_run_whole(run):
    result = run(aux=CANDIDATES[:2], seeds=2, epochs=1)
    assert not result.heats and all(len(s.scores) == 2 for s in result.systems)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"budget": "10m"}, "10m is too little.*about 29m"),
        ({"folds": 3}, "would bias the verdicts"),
        ({"vary": {"layers": [1, 2]}}, "varying layers makes several"),
    ],
)
def test_a_race_that_cannot_be_fair_is_refused_before_any_training(run, epochs, changes, message):
    with pytest.raises(AuxtagError, match=message):
        run(**changes)
    assert not epochs


def test_a_race_keeps_its_budget_on_a_machine_slower_than_estimated(run, epochs, monkeypatch):
    monkeypatch.setattr(Stopwatch, "epoch_seconds", lambda *_: 45)
    run(aux=CANDIDATES[:2], epochs=6, seeds=5, budget="42m")
    assert 36 < len(epochs) <= 42


def test_at_the_deadline_all_systems_keep_the_same_whole_seeds(run, slowed, epochs, caplog):
    options = {"aux": CANDIDATES[:2], "epochs": 2, "seeds": 4, "budget": "30m"}
    clock = slowed(after=12, minutes=4)  # from the third seed, which the baseline still finishes
    result = run(**options)
    assert clock() <= 32 and "time ran out with 2 of 4 seeds" in caplog.text
    assert (result.seeds, result.pending, result.looks) == ([1, 2], 0, 1)

    trained = len(epochs)
    planned = run(**options | {"seeds": 2, "budget": None})
    assert (planned.systems, planned.looks, len(epochs)) == (result.systems, 1, trained)
    slowed(after=0, minutes=1)
    assert (run(**options).seeds, len(epochs)) == ([1, 2, 3, 4], 24)


def test_a_slow_first_heat_gives_way_to_the_final(run, slowed, monkeypatch, caplog):
    standing = heats.Standing
    monkeypatch.setattr(heats, "Standing", lambda **k: replace(standing(**k), epoch_seconds=2 * 60))
    clock = slowed(after=0, minutes=2)
    result = run(budget="33m")
    assert list(result.heats[0]["scores"]) == CANDIDATES[:4] and "went untried" in caplog.text
    assert (result.seeds, clock()) == ([1], 34)


def test_a_later_heat_is_given_up_if_the_final_needs_its_time(run, slowed):
    clock = slowed(after=12, minutes=4, spell=5)
    result = run(budget="49m")
    assert (len(result.heats), result.seeds, clock()) == (1, [1, 2], 48)


def test_controls_are_planned_for_and_left_out_if_time_runs_out(run, slowed, epochs, tmp_path):
    options = {"aux": "freqbin", "epochs": 2, "seeds": 5, "controls": True, "budget": "21m"}
    result = run(**options)
    assert result.systems[0].control and (len(result.seeds), len(epochs)) == (3, 18)
    epochs.clear()
    clock = slowed(after=12, minutes=3)
    late = run(**options, out=tmp_path / "late")
    assert late.systems == [replace(result.systems[0], control=None)] and clock() <= 21


def test_a_budget_that_only_the_epochs_fit_is_warned_of(run, slowed, epochs, monkeypatch, caplog):
    monkeypatch.setattr(Stopwatch, "overhead", lambda *_: Overhead(scoring=180))
    monkeypatch.setattr(caplog.handler, "filters", [lambda _: not epochs])
    monkeypatch.setattr(budget, "LEEWAY", 1.5)
    result = run(aux=CANDIDATES[:2], epochs=2, budget="12m")
    # A heat of 2 minutes and four runs of 5, with their leeway, and 3 to spare for the last step.
    assert "12m is too little" in caplog.text and "about 36m" in caplog.text
    assert result.seeds == [1, 2]


def test_a_large_model_is_kept_while_a_deadline_could_still_make_it_the_best(
    run, slowed, monkeypatch, tmp_path
):
    monkeypatch.setattr("auxtag.studies.models.LARGE_MODEL", 0)
    scores = {1: 20, 2: 10, 3: 40, 4: 30, 5: 50}  # The first, third and fifth each lead for a time.
    by_seed = property(lambda record: scores[record.settings["seed"]])
    monkeypatch.setattr("auxtag.steps.records.RunRecord.dev_score", by_seed)
    run(aux=[], epochs=1, seeds=5)
    assert len(list(tmp_path.glob("race/steps/*/model"))) == 3
