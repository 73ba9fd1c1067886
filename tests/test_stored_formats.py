"""Folders that earlier versions wrote must keep opening. Never regenerate these fixtures."""

from pathlib import Path

import pytest

from auxtag import Tagger, score
from auxtag.studies.store import StudyFolder

FIXTURES = sorted((Path(__file__).parent / "fixtures").glob("format-*"))


@pytest.mark.parametrize("folder", FIXTURES, ids=lambda folder: folder.name)
def test_a_stored_model_tags_as_it_did(folder):
    tagged = Tagger.load(folder / "study/best").tag_file(folder / "new.conll", confidence=True)
    now, then = "".join(tagged).split(), (folder / "tagged.conll").read_text("utf-8").split()
    assert now[1::3] == then[1::3]
    assert list(map(float, now[2::3])) == pytest.approx(list(map(float, then[2::3])), abs=2e-4)


@pytest.mark.parametrize("folder", FIXTURES, ids=lambda folder: folder.name)
def test_a_stored_study_opens_whole(folder):
    study = StudyFolder(folder / "study")
    summary = study.read_summary()
    assert len(summary.looks) == 1
    for system in (summary.result["baseline_system"], *summary.result["systems"]):
        keys = summary.runs[system["name"]]
        assert [study.read_run(key).test.span_f1 for key in keys] == system["scores"]
        rescored = [score(study.path / "runs" / key / "test.conll").span_f1 for key in keys]
        assert rescored == system["scores"]
