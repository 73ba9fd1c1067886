"""What a second study may replace in the folder of a finished one."""

import json
import shutil

import pytest

from auxtag import AuxtagError, Tagger, read_corpus, report, study


@pytest.fixture(scope="module")
def options(tiny):
    return tiny | {"seeds": 1, "jobs": 1, "epochs": 1, "train_size": 20}


@pytest.fixture(scope="module")
def finished(sample, options, tmp_path_factory):
    return study(sample, out=tmp_path_factory.mktemp("finished"), **options)


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished.best.parent, tmp_path / "study")


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_another_task_is_refused_and_changes_nothing(sample, options, folder):
    corpus, before = read_corpus(sample), contents(folder)
    backwards = [([token[::-1] for token in s.tokens], s.labels) for s in corpus.sentences]
    for source, other in ((f"{sample}:2", "labels"), (backwards, "sentences")):
        with pytest.raises(AuxtagError, match=f"study of another task, with other {other}"):
            study(source, out=folder, **options)
    assert contents(folder) == before


def test_a_corpus_that_was_renamed_and_corrected_is_the_same_task(sample, options, folder):
    corpus, before = read_corpus(sample), contents(folder / "best")
    study(corpus.train[1:], dev=corpus.dev, test=corpus.test[5:], out=folder, **options)
    assert contents(folder / "best") != before


def test_a_folder_of_an_earlier_release_keeps_a_strange_best(sample, options, folder, trained):
    summary = json.loads((folder / "study.json").read_text())
    del summary["best"], summary["checksum"]
    (folder / "study.json").write_text(json.dumps(summary))
    trained[0].tagger.save(folder / "best")
    study(sample, out=folder, **options)
    assert Tagger.load(folder / "best-1").tasks == trained[0].tagger.tasks


def test_a_model_that_the_user_put_in_best_stays(sample, options, folder):
    Tagger.load(folder / "best").with_bias(-7).save(folder / "best")
    before = contents(folder)
    with pytest.raises(AuxtagError, match="best: holds a model that this study did not put"):
        study(sample, out=folder, **options)
    assert contents(folder) == before


def test_a_rerun_whose_runs_all_fail_leaves_the_result(sample, options, folder, finished):
    before = (folder / "study.json").read_text()
    with pytest.raises(AuxtagError, match="no system finished a seed"):
        study(sample, out=folder, **options | {"learning_rate": 1e38})
    assert (folder / "study.json").read_text() == before and report(folder) == finished


def test_a_folder_of_dotfiles_is_not_taken_for_empty(sample, options, tmp_path):
    (tmp_path / ".notes.1.tmp").write_text("mine")
    with pytest.raises(AuxtagError, match=r"is not empty .* but \.notes\.1\.tmp"):
        study(sample, **options, out=tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == [".notes.1.tmp"]
