"""Folders that earlier versions wrote must keep opening. Never regenerate these fixtures."""

import json
import re
import shutil
from pathlib import Path

import pytest

from auxtag import Tagger, report, score, study
from auxtag.data.conventions import Conventions
from auxtag.runtime.exported import Exported
from auxtag.spec.folder import read_model
from auxtag.studies.results.folder import StudyFolder

FIXTURES = sorted((Path(__file__).parent / "fixtures").glob("format-*"))
DOCSTART = Path(__file__).parent / "fixtures/docstart"
"""A study of format 4, on invented sentences in a column file that marks documents."""


@pytest.mark.parametrize("folder", FIXTURES, ids=lambda folder: folder.name)
def test_a_stored_model_tags_as_it_did(folder):
    tagged = Tagger.load(folder / "study/best").tag_file(folder / "new.conll", confidence=True)
    now, then = "".join(tagged).split(), (folder / "tagged.conll").read_text("utf-8").split()
    assert now[1::3] == then[1::3]
    assert list(map(float, now[2::3])) == pytest.approx(list(map(float, then[2::3])), abs=2e-4)


@pytest.mark.parametrize("folder", FIXTURES, ids=lambda folder: folder.name)
def test_a_stored_study_opens_whole(folder):
    stored = StudyFolder(folder / "study")
    summary = stored.read_summary()
    assert len(summary.looks) == 1
    for system in (summary.result["baseline_system"], *summary.result["systems"]):
        keys = summary.runs[system["name"]]
        assert [stored.read_run(key).test.span_f1 for key in keys] == system["scores"]
        rescored = [score(stored.path / "runs" / key / "test.conll").span_f1 for key in keys]
        assert rescored == system["scores"]


@pytest.mark.parametrize("folder", FIXTURES, ids=lambda folder: folder.name)
def test_a_stored_study_gives_a_report_with_its_scores(folder, tmp_path):
    stored = json.loads((folder / "study/study.json").read_text("utf-8"))["result"]
    result = report(shutil.copytree(folder / "study", tmp_path / "study"))
    assert [s.scores for s in result.systems] == [s["scores"] for s in stored["systems"]]
    assert (result.winner, result.pending) == (stored["winner"], 0)
    assert "<svg" in result.report.read_text("utf-8")


def test_runs_of_version_1_are_reused(tmp_path):
    folder = shutil.copytree(FIXTURES[0] / "study", tmp_path / "study")
    settings = {"word_width": 4, "char_width": 2, "char_hidden_width": 2, "hidden_width": 4}
    settings |= {"epochs": 12, "batch_size": 2, "learning_rate": 0.05, "seeds": 2, "jobs": 1}
    corpus = FIXTURES[0] / "corpus.conll"
    result = study(corpus, dev=corpus, test=corpus, aux="freqbin@1", out=folder, **settings)
    assert len(list(folder.glob("runs/*"))) == 4 and result.looks == 1


@pytest.mark.parametrize(
    "model", [m for f in FIXTURES for m in sorted(f.glob("models/*"))], ids=lambda m: m.name
)
def test_each_kind_of_stored_model_tags_as_it_did(model):
    tagger = Tagger.load(model)
    tagged = tagger.tag_file(model.parent.parent / "new.conll", tasks=tagger.tasks, confidence=True)
    now, then = (
        [float(cell) if re.fullmatch(r"\d\.\d+", cell) else cell for cell in text.split()]
        for text in ("".join(tagged), (model / "tagged.conll").read_text("utf-8"))
    )
    assert now == pytest.approx(then, abs=2e-3)


def test_a_stored_study_file_plans_the_runs_that_it_did():
    planned = study(FIXTURES[1] / "study.toml", dry_run=True)
    assert [run.stored for run in planned.runs] == [True] * 4


@pytest.mark.parametrize(("folder", "students", "runs"), [(FIXTURES[3], 4, 2), (FIXTURES[4], 0, 4)])
def test_a_stored_study_trains_only_its_students_again(folder, students, runs, tmp_path, caplog):
    caplog.set_level("INFO")
    found = study(shutil.copytree(folder, tmp_path / "copy") / "study.toml")
    assert found.looks == 1 + bool(students)
    assert f"{students} runs to train, {runs} to reuse" in caplog.text


def test_a_stored_race_is_not_run_again(tmp_path):
    folder = shutil.copytree(FIXTURES[2], tmp_path / "copy")
    stored = json.loads((folder / "study/study.json").read_text("utf-8"))["result"]
    result = study(folder / "study.toml")
    assert result.heats == stored["heats"] and result.looks == 1
    assert [s.verdict for s in result.systems] == [s["verdict"] for s in stored["systems"]]
    assert len(list(folder.glob("study/runs/*"))) == 4


@pytest.mark.parametrize(("folder", "model"), [(FIXTURES[3], "with-card"), (FIXTURES[4], "nested")])
def test_a_stored_export_and_its_model_split_and_tag_as_they_did(folder, model):
    stored = json.loads((folder / "exports/spans.json").read_text("utf-8"))
    assert any(stored.values())
    for tagger in (Exported(folder / "exports/onnx"), Tagger.load(folder / "models" / model)):
        assert {text: [s.to_dict() for s in tagger.tag(text)] for text in stored} == stored


def test_a_stored_model_of_documents_finds_the_nested_spans_that_it_learnt():
    lines = (FIXTURES[4] / "notes.jsonl").read_text("utf-8").splitlines()
    tagger = Tagger.load(FIXTURES[4] / "models/nested")
    for note in map(json.loads, lines):
        found = [
            {"start": s.start, "end": s.end, "label": s.label} for s in tagger.tag(note["text"])
        ]
        assert found == note["spans"]


def stamps(folder):
    """When each file of its runs and its trainings was written."""
    files = (file for part in ("runs", "steps") for file in folder.glob(f"{part}/**/*"))
    return {file: file.stat().st_mtime_ns for file in files if file.is_file()}


def test_a_stored_study_of_marked_documents_keeps_its_runs_once_it_is_upgraded(tmp_path, caplog):
    """Its keys, the stem of its further test set and its analyses ignore `-DOCSTART-`."""
    caplog.set_level("INFO")
    folder = shutil.copytree(DOCSTART, tmp_path / "copy")
    stored = json.loads((folder / "study/study.json").read_text("utf-8"))["result"]
    before = stamps(folder / "study")
    for _ in ("as it was stored", "in today's format"):
        caplog.clear()
        result = study(folder / "study.toml")
        assert "0 runs to train, 4 to reuse" in caplog.text
        assert stamps(folder / "study").items() >= before.items() and result.looks == 1
        assert [s.scores for s in result.systems] == [s["scores"] for s in stored["systems"]]
    assert not (folder / "study/best-1").exists()


def test_only_a_stored_folder_has_keys_that_ignore_where_documents_begin(tmp_path):
    stored = study(DOCSTART / "study.toml", dry_run=True).runs
    new = study(DOCSTART / "study.toml", dry_run=True, out=tmp_path).runs
    assert [run.stored for run in stored] == [True] * 4
    assert {run.key for run in stored}.isdisjoint(run.key for run in new)


def test_a_run_on_documents_has_todays_key_in_a_stored_folder_too(tmp_path):
    spans = [{"start": 0, "end": 3, "label": "PER"}]
    records = [json.dumps({"text": f"Ana sang {n} songs", "spans": spans}) for n in range(20)]
    (source := tmp_path / "notes.jsonl").write_text("\n".join(records))
    same = {"epochs": 1, "least_count": 1, "least_dev": 0}
    stored, new = (
        [run.key for run in study(source, out=out, seeds=1, dry_run=True, **same).runs]
        for out in (DOCSTART / "study", tmp_path / "new")
    )
    assert stored == new


@pytest.mark.parametrize(
    ("folder", "whole_documents", "rotation"),
    [(FIXTURES[0], False, False), (FIXTURES[3], True, False), (DOCSTART, True, True)],
)
def test_a_stored_study_has_the_conventions_that_it_began_with(folder, whole_documents, rotation):
    assert StudyFolder(folder / "study").conventions == Conventions(
        whole_documents=whole_documents,
        rotation=rotation,
        stages=rotation,
        outside_bias=rotation,
        cautious=False,
        inherits_runs=True,
    )


def test_a_study_of_format_5_inherits_no_runs():
    assert StudyFolder(FIXTURES[4] / "study").conventions == Conventions()


def test_a_model_with_no_rules_names_spacys_english():
    assert read_model(FIXTURES[0] / "study/best").splitting == "en"
