"""Races on a clock that the tests set: every epoch counts as one minute."""

import csv
import json
from functools import partial
from types import SimpleNamespace

import pytest

from auxtag import AuxtagError, report, study
from auxtag.studies.racing import heats, race
from auxtag.training.loop import Fitting
from auxtag.training.stopwatch import Stopwatch

CANDIDATES = ["freqbin", "freqbin:skewed5", "boundaries", "contains", "freqbin@1", "boundaries@1"]


@pytest.fixture
def epochs(monkeypatch):
    """The seed of each epoch that has been trained."""
    trained, epoch, standing = [], Fitting.epoch, heats.Standing
    monkeypatch.setattr(Fitting, "epoch", lambda self: trained.append(self.run.seed) or epoch(self))
    monkeypatch.setattr(Stopwatch, "epoch_seconds", lambda *_: 60)
    monkeypatch.setattr(heats, "Standing", lambda **k: standing(**k | {"epoch_seconds": 60}))
    clock = SimpleNamespace(monotonic=lambda: 60 * len(trained))
    monkeypatch.setattr(race, "time", clock)
    monkeypatch.setattr("auxtag.api.study.time", clock)
    return trained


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
    run = partial(run, budget="48m")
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
    result = run(primary="contains", seeds=2, epochs=2, budget="18m")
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
        ({"budget": "10m"}, "10m is too little.*about 28m"),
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
