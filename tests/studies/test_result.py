from dataclasses import replace

import pytest

from auxtag.studies.results.result import Candidate, StudyResult, SystemScores
from auxtag.studies.results.wording import worded

SCORES = {"score": 50, "dev_score": 50, "scores": [50, 50], "cut_short": 0, "left_out": 0}


def result(verdict, winner, *, seeds=(1, 2), needed=None, **scores):
    candidate = Candidate(
        name="pos", delta=1.5, detectable=1, verdict=verdict, seeds_needed=needed, **SCORES | scores
    )
    return worded(StudyResult(
        metric="span_f1", baseline_system=SystemScores(name="baseline", **SCORES),
        systems=[candidate], seeds=list(seeds), margin=0.5, primary=None, looks=1, winner=winner,
        best=None,
    ))  # fmt: skip


@pytest.mark.parametrize(
    ("found", "phrase"),
    [
        (result("helps", "pos"), "Train with pos: it adds 1.50"),
        (result("helps", "baseline"), "gain from pos, but best/ holds the baseline"),
        (result("hurts", "pos"), "prefer the baseline"),
        (result("hurts", "baseline"), "main task alone"),
        (result("undecided", "pos", needed=12), "about 12 seeds"),
        (result("undecided", "pos"), "test set is too small"),
        (result("undecided", "pos", seeds=[1]), "One seed gives no verdict"),
    ],
)
def test_advice(found, phrase):
    assert phrase in found.advice


def test_a_winning_baseline_does_not_hide_the_candidates():
    longer = Candidate(name="baseline [epochs=9]", delta=9, verdict="helps", **SCORES)
    found = worded(replace(result("helps", longer.name), other_baselines=[longer]))
    assert "gain from pos, but best/ holds baseline [epochs=9]" in found.advice


def test_caveats_name_runs_cut_short_and_sentences_left_out():
    assert result("helps", "pos").caveats == []
    late, left_out = result("helps", "pos", cut_short=1, left_out=7).caveats
    assert "pos 1/2" in late
    assert "7 sentences of other text" in left_out
