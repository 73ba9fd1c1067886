"""Studies with conditions, folds, further test sets and controls, checked from their files."""

import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from auxtag import Aux, read_corpus, score, study, train
from auxtag.data.conventions import Conventions
from auxtag.data.learnt import text_keys
from auxtag.spec.folder import read_model
from auxtag.studies.models import by_dev_score
from auxtag.studies.results.folder import StudyFolder
from auxtag.studies.results.records import Summary
from auxtag.training.loop import Fitting


@pytest.fixture
def run(sample, tiny, tmp_path):
    def run(source=sample, **options):
        settings = {k: v for k, v in tiny.items() if k not in options.get("vary", ())}
        return study(source, out=tmp_path, **{"seeds": 2, "jobs": 1} | settings | options)

    return run


def keys(folder):
    return json.loads((folder / "study.json").read_text())["runs"]


def test_epochs_are_read_off_one_run_and_equal_separate_runs(run, sample, tiny, monkeypatch):
    epochs, original = [], Fitting.epoch
    monkeypatch.setattr(Fitting, "epoch", lambda *a: epochs.append(original(*a)))
    result = run(aux="freqbin", vary={"epochs": [4, 2]}, seeds=1)
    assert len(epochs) == 2 * 4
    for system, baseline in zip(
        result.systems, (result.baseline_system, *result.other_baselines), strict=True
    ):
        alone = train(sample, aux="freqbin", **tiny | system.condition)
        assert system.score == alone.test.span_f1
        assert system.delta == pytest.approx(system.score - baseline.score)
    (shorter,) = result.other_baselines
    assert shorter.delta == pytest.approx(shorter.score - result.baseline) != 0


def test_folds_score_every_sentence_once(run, sample, tmp_path):
    result = run(f"{sample}:2", folds=3, seeds=1)
    folds = (tmp_path / "runs" / key / "test.conll" for key in keys(tmp_path)["baseline"])
    (tmp_path / "all.conll").write_bytes(b"".join(path.read_bytes() for path in folds))
    together = score(tmp_path / "all.conll")
    assert together.sentences == len(read_corpus(sample).sentences)
    assert together.accuracy == pytest.approx(result.baseline)


def test_with_folds_the_best_model_has_learnt_the_whole_training_split(run, sample):
    learnt = read_model(run(folds=3, seeds=1).best).card.learnt
    assert list(learnt.values()) == [sorted(set(text_keys(read_corpus(sample).train)))]


def test_one_easy_dev_set_does_not_decide_the_best_model():
    scores = {"a0": 60, "a1": 60, "b0": 20, "b1": 90}
    steps = {key: [SimpleNamespace(name=key, training=key)] for key in scores}
    seeds = [[SimpleNamespace(key=seed + fold) for fold in "01"] for seed in "ba"]
    folder = SimpleNamespace(
        has=bool, folder=lambda s: s, read_run=lambda key: SimpleNamespace(dev_score=scores[key])
    )
    order = by_dev_score(SimpleNamespace(steps=steps), SimpleNamespace(runs=seeds), folder)
    assert order == ["a0", "a1", "b0", "b1"]


def test_a_test_set_added_later_is_scored_and_shares_the_risk(run, sample):
    before = run(aux="freqbin", epochs=3)
    after = run(aux="freqbin", epochs=3, also_test=sample / "dev.conll")
    (other,), (system,) = after.other_tests["dev"].systems, after.systems
    assert other.score == pytest.approx(system.dev_score)
    assert system.scores == before.systems[0].scores and after.looks == 2
    assert np.ptp(system.interval) > np.ptp(before.systems[0].interval)


def test_documents_are_resampled_where_they_are_marked(run, sample):
    corpus = read_corpus(f"{sample}:2")
    marked = [replace(s, document=place // 15) for place, s in enumerate(corpus.test)]
    plain, by_document = (run(corpus, aux="freqbin", test=t) for t in (corpus.test, marked))
    assert (plain.resampled, by_document.resampled) == ("sentences", "documents")
    assert plain.systems[0].scores == by_document.systems[0].scores
    assert plain.systems[0].interval != by_document.systems[0].interval


def test_a_control_shows_that_the_labels_of_a_helpful_task_matter(run, sample):
    corpus = read_corpus(f"{sample}:2")
    options = {"train_size": 8, "batch_size": 8, "epochs": 25, "aux_ratio": 3, "seeds": 3}
    more = Aux(corpus.train[::-1], name="more", use="feature")
    result = run(corpus, aux=[more], dev=corpus.dev[:20], controls=True, **options)
    (system,) = result.systems
    assert (system.verdict, system.control.verdict) == ("helps", "helps")
    assert system.control.delta == pytest.approx(system.score - system.control.score)
    assert "its labels matter" in result.advice


def test_a_folder_keeps_the_split_that_it_began_with(run, sample, tmp_path):
    marked = [replace(s, document=i // 8) for i, s in enumerate(read_corpus(sample).train)]
    folder, fixed = StudyFolder(tmp_path), Conventions(rotation=False, cautious=False)
    folder.write_summary(Summary(conventions=fixed))
    by_document = run(marked, seeds=1, dry_run=True).runs[0].key
    folder.write_summary(Summary(conventions=replace(fixed, whole_documents=False)))
    run(marked, seeds=1)
    (planned,) = run(marked, seeds=1, dry_run=True).runs
    assert planned.stored and planned.key != by_document
