import json
import shutil
from dataclasses import replace
from unittest.mock import Mock

import pytest

from auxtag import AuxtagError, Tagger, read_corpus, report, score, study, tag, train
from auxtag.training.loop import Fitting


@pytest.fixture(scope="module")
def arguments(sample, tiny):
    return tiny | {"aux": [f"{sample}:2@1+freqbin", "freqbin"], "seeds": 2, "jobs": 1, "epochs": 3}


@pytest.fixture(scope="module")
def finished(sample, arguments, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    return study(sample, out=folder, **arguments), folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished[1], tmp_path / "study")


def stamps(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("runs/*/run.json")}


def test_the_table_follows_from_the_stored_predictions(finished):
    result, folder = finished
    keys = json.loads((folder / "study.json").read_text())["runs"]
    assert list(keys) == ["baseline", "sample:2@1+freqbin", "freqbin"]
    for system in (result.baseline_system, *result.systems):
        rescored = [
            score(folder / "runs" / key / "test.conll").span_f1 for key in keys[system.name]
        ]
        assert rescored == system.scores
    for system in result.systems:
        assert system.delta == pytest.approx(system.score - result.baseline)
        assert system.interval[0] < system.delta < system.interval[1]


def test_the_best_model_is_the_best_dev_seed_of_the_best_dev_system(finished, sample):
    result, folder = finished
    keys = json.loads((folder / "study.json").read_text())["runs"]
    dev = {
        name: [score(folder / "runs" / key / "dev.conll").span_f1 for key in runs]
        for name, runs in keys.items()
    }
    assert result.winner == max(dev, key=lambda name: sum(dev[name]))
    gold = sample / "dev.conll"
    assert score(gold, tag(folder / "best", gold)).span_f1 == max(dev[result.winner])


def test_a_run_is_what_train_gives_and_the_same_in_worker_processes(
    finished, sample, tiny, arguments, tmp_path
):
    result, _ = finished
    alone = train(sample, aux="freqbin", seed=2, **tiny | {"epochs": 3})
    assert alone.test.span_f1 == result.systems[1].scores[1]
    assert study(sample, out=tmp_path, **arguments | {"jobs": 2}) == result


def test_more_seeds_reuse_finished_runs_and_count_as_a_second_look(
    finished, sample, arguments, folder
):
    before = stamps(folder)
    assert study(sample, out=folder, **arguments) == finished[0]
    assert stamps(folder) == before
    result = study(sample, out=folder, **arguments | {"seeds": 3})
    assert len(stamps(folder).items() - before.items()) == 3
    assert result.looks == 2
    assert any("analysis 2" in caveat for caveat in result.caveats)


def test_a_primary_named_afterwards_is_another_look(sample, arguments, folder):
    assert study(sample, out=folder, primary="freqbin", **arguments).looks == 2


def test_changed_settings_or_data_reuse_nothing(sample, arguments, folder, caplog):
    single = arguments | {"aux": [], "seeds": 1}
    corpus = read_corpus(sample)
    study(sample, out=folder, **single | {"dropout_prob": 0.1})
    study(sample, dev=corpus.dev[1:], out=folder, **single)
    assert len(stamps(folder)) == 8
    assert "best/ held a system that is not in this study" in caplog.text


def test_another_name_or_another_test_set_trains_nothing(
    finished, sample, arguments, folder, tmp_path, monkeypatch
):
    monkeypatch.setattr(Fitting, "epoch", Mock(side_effect=AssertionError))
    before, corpus = stamps(folder), read_corpus(sample)
    renamed = arguments | {"aux": [f"{sample}:2@1,name=upos+freqbin", "freqbin,name=bins"]}
    result = study(replace(corpus, name="people"), out=folder, **renamed)
    assert [s.scores for s in result.systems] == [s.scores for s in finished[0].systems]
    assert stamps(folder) == before and result.looks == 1
    tasks = {"baseline": (), "upos@1+freqbin": ("upos", "freqbin"), "bins": ("bins",)}
    assert Tagger.load(result.best).tasks == ("people", *tasks[result.winner])

    result = study(sample, test=corpus.test[:50], also_test=[corpus.dev], out=folder, **arguments)
    assert not result.failures and len(stamps(folder)) == 2 * len(before)
    assert result.baseline != finished[0].baseline
    assert result.other_tests["sentences"].baseline == finished[0].baseline_system.dev_score


def test_of_large_models_each_system_keeps_only_its_best(sample, tiny, tmp_path, monkeypatch):
    monkeypatch.setattr("auxtag.studies.models.LARGE_MODEL", 0)
    best = study(sample, seeds=3, jobs=1, out=tmp_path, **tiny).best
    (kept,) = tmp_path.glob("steps/*/model/*.safetensors")
    assert kept.read_bytes() == (best / kept.name).read_bytes()


def test_a_winner_whose_model_was_dropped_is_trained_again(finished, sample, arguments, folder):
    for model in [folder / "best", *folder.glob("steps/*/model")]:
        shutil.rmtree(model)
    study(sample, out=folder, **arguments)
    assert (folder / "best/model.json").read_text() == (finished[1] / "best/model.json").read_text()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"aux": ["freqbin", "freqbin@outer"]}, "the same system"),
        ({"primary": "chunks"}, "none of the candidates"),
        ({"seeds": 0}, "1 or more seeds"),
    ],
)
def test_mistakes_are_named_before_anything_is_written(
    sample, arguments, tmp_path, change, message
):
    with pytest.raises(AuxtagError, match=message):
        study(sample, out=tmp_path / "new", **arguments | change)
    assert not (tmp_path / "new").exists()


def test_a_finished_study_stands_if_another_command_is_stopped_at_once(
    finished, sample, arguments, folder, monkeypatch
):
    monkeypatch.setattr(
        "auxtag.steps.training.Train.carry_out", Mock(side_effect=KeyboardInterrupt)
    )
    with pytest.raises(KeyboardInterrupt):
        study(sample, out=folder, **arguments | {"epochs": 9})
    (folder / "tables/controls-of-mine.tex").touch()
    assert report(folder) == finished[0] and (folder / "tables/controls-of-mine.tex").exists()
