from dataclasses import replace

import pytest

from auxtag.studies.results.result import Candidate, StudyResult, SystemScores
from auxtag.studies.results.wording import worded

SCORES = {"score": 50, "dev_score": 50, "scores": [50, 50], "cut_short": 0, "left_out": 0}


def result(verdict, winner, *, seeds=(1, 2), needed=None, delta=1.5, **scores):
    measured = {"delta": delta, "interval": (delta - 1, delta + 1), "detectable": 1}
    candidate = Candidate(
        name="pos", verdict=verdict, seeds_needed=needed, **measured, **SCORES | scores
    )
    return worded(StudyResult(
        metric="span_f1", baseline_system=SystemScores(name="baseline", **SCORES),
        systems=[candidate], seeds=list(seeds), margin=0.5, primary=None, looks=1, winner=winner,
        best=None,
    ))  # fmt: skip


@pytest.mark.parametrize(
    ("found", "phrase"),
    [
        (result("helps", "pos"), "in best/. On the test set, pos adds 1.5 points of span_f1 (+0.5"),
        (
            result("helps", "baseline"),
            "alone, which led on dev and is in best/. On the test set, pos",
        ),
        (result("hurts", "pos", delta=-2), "Use the main task alone, although best/ holds pos"),
        (result("hurts", "baseline", delta=-2), "nothing else is shown to do better. More runs"),
        (result("undecided", "pos", needed=12), "chance. To settle whether pos helps, run again"),
        (result("undecided", "baseline", needed=12), "--seeds 12"),
        (result("undecided", "baseline", needed=7, delta=-0.9), "More runs are unlikely"),
        (result("undecided", "baseline", delta=0.2), "a gain of over 1.2 points is ruled out"),
        (result("undecided", "pos", needed=24), "More labelled sentences are the best way"),
        (result("undecided", "pos"), "Only more labelled sentences"),
        (result("undecided", "pos", seeds=[1]), "One seed gives no verdict"),
    ],
)
def test_advice(found, phrase):
    assert phrase in found.advice


@pytest.mark.parametrize(("winner", "use"), [("baseline", "bert,"), ("pos", "bert with pos,")])
def test_the_largest_effect_of_any_kind_leads(winner, use):
    shared = SCORES | {"condition": {"encoder": "google-bert/bert"}, "detectable": 1}
    bert = Candidate(name="baseline [b]", delta=16, interval=(12, 20), verdict="helps", **shared)
    shared |= {"candidate": "pos", "compared_with": bert.name, "verdict": "no effect"}
    pos = Candidate(name="pos [b]", delta=0.2, interval=(-0.1, 0.5), **shared)
    losing = result("undecided", f"{winner} [b]", needed=7, delta=-0.9)
    found = worded(replace(losing, other_baselines=[bert], systems=[*losing.systems, pos])).advice
    assert found.startswith(f"Use encoder={use}") and "seeds" not in found
    assert "On the test set, encoder=bert adds 16.0 points" in found


def test_caveats_name_runs_cut_short_and_sentences_left_out():
    assert result("helps", "pos").caveats == []
    late, left_out = result("helps", "pos", cut_short=1, left_out=7).caveats
    assert "pos 1/2" in late
    assert "7 sentences of other text" in left_out
