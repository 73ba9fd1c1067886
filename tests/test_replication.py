from pathlib import Path
from statistics import fmean

import pytest

import auxtag
from auxtag.studies.results.folder import StudyFolder
from benchmarks.collect import pooled_table, tokens_table
from benchmarks.replication import reading, sheets


@pytest.mark.parametrize(
    ("published", "interval", "expected"),
    [
        (1.2, (0.1, 0.5), "holds"),
        (-8, (-3, -1), "holds"),
        (1.2, (-0.2, 0.1), "does not hold"),
        (1.2, (-3, -1), "does not hold"),
        (1.2, (-2, 2), "undecided"),
        (1.2, None, "undecided"),
    ],
)
def test_a_published_figure_is_read_against_the_interval(published, interval, expected):
    assert reading(published, interval) == expected


def test_the_page_shows_the_stored_results():
    page = (Path(__file__).parents[1] / "replication/tables.md").read_text(encoding="utf-8")
    assert [sheet.title for sheet in sheets() if sheet.as_markdown() not in page] == []


def test_the_runs_of_a_study_are_judged_again_on_token_recall(sample, tiny, tmp_path):
    settings = tiny | {"epochs": 2, "train_size": 60, "metric": "token_recall"}
    found = auxtag.study(f"{sample}:2", aux="freqbin", seeds=2, jobs=1, out=tmp_path, **settings)
    _, (_, recall, _, interval, *_) = tokens_table(StudyFolder(tmp_path)).rows
    assert recall == pytest.approx(found.systems[0].score) and recall > 0
    assert interval == pytest.approx(found.systems[0].interval)


def test_pooled_candidates_have_their_mean_recall(sample, tiny, tmp_path):
    settings = tiny | {"epochs": 2, "train_size": 60, "metric": "token_recall", "seeds": 2}
    for aux in (["freqbin"], ["freqbin", "next-word"]):
        found = auxtag.study(f"{sample}:2", aux=aux, jobs=1, out=tmp_path, **settings)
        _, (_, baseline, difference, interval), _ = pooled_table(StudyFolder(tmp_path)).rows
        assert baseline == pytest.approx(found.baseline_system.score)
        assert difference == pytest.approx(fmean(system.delta for system in found.systems))
        assert difference != 0
        assert (interval == pytest.approx(found.systems[0].interval)) == (len(aux) == 1)
