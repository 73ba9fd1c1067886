"""With one file, every label is learnt, and the score comes from text that was held out."""

import logging
from dataclasses import replace

import pytest

from auxtag import errors, read_corpus, study, train
from auxtag.data.learnt import text_keys
from auxtag.data.splits import complete_splits, rotating_folds
from auxtag.runtime.keys import key_of
from auxtag.spec.folder import read_model
from auxtag.training.assessment import Estimate, _for_final
from auxtag.training.options import RunOptions
from auxtag.training.single_run import runs_for


def name(number):
    return "N" + "".join(chr(ord("a") + int(digit)) for digit in f"{number:03}")


def note(number, lines=3, **keys):
    """Its name is in no other note."""
    text = "".join(f"{name(number)} sang song {line}.\n" for line in range(lines))
    step = len(text) // lines
    spans = [{"start": at, "end": at + 4, "label": "PER"} for at in range(0, len(text), step)]
    return {"text": text, "spans": spans} | keys


def known(model, numbers):
    return [key_of(name(number).lower()) in model.features["lower"] for number in numbers]


@pytest.mark.parametrize(("count", "method"), [(10, "set aside"), (20, "in 5 folds")])
def test_the_model_learns_every_document_and_says_how_it_was_scored(count, method, tiny):
    result = train(list(map(note, range(count))), **tiny)
    assert all(known(result.tagger._model, range(count)))
    assert method in result.tested_on and result.tested_on in result.tagger._model.card.scores


def test_no_figure_is_shown_for_sentences_that_a_run_learns(tiny, caplog):
    caplog.set_level(logging.INFO, "auxtag")
    train(list(map(note, range(10))), **tiny)
    epochs = [message for message in caplog.messages if "epoch " in message]
    shown = {("on all labels" in message, "span_f1" in message) for message in epochs}
    assert shown == {(True, False), (False, True)}


@pytest.mark.parametrize("split", ["dev", "test"])
def test_a_split_that_the_user_gave_is_never_learnt(split, tiny):
    result = train(list(map(note, range(20))), **{split: [note(50), note(51)]}, **tiny)
    assert known(result.tagger._model, [*range(20), 50, 51]) == [True] * 20 + [False] * 2


def test_a_studys_best_model_learns_what_was_set_aside(tiny, tmp_path):
    notes = list(map(note, range(10)))
    best = study(notes, test=[note(50)], seeds=1, jobs=1, out=tmp_path, **tiny).best
    assert known(read_model(best), [*range(10), 50]) == [True] * 10 + [False]


def test_no_trial_is_scored_on_what_it_learns_and_together_they_test_each_document():
    runs = runs_for(RunOptions.of({"source": list(map(note, range(20)))}))
    folds = [trial.tasks[0].corpus for trial in runs.trials]
    assert all(set(text_keys(fold.train)).isdisjoint(text_keys(fold.test)) for fold in folds)
    assert len({key for fold in folds for key in text_keys(fold.test)}) == 20
    assert {trial.recipe.keep for trial in (*runs.trials, runs.final)} == {"last"}


def test_a_large_corpus_carries_on_from_its_trial_and_learns_the_new_words(tiny, monkeypatch):
    monkeypatch.setattr("auxtag.training.run.QUICK_TOKENS", 0)
    notes, settings = list(map(note, range(20))), tiny | {"epochs": 6}
    runs = runs_for(RunOptions.of({"source": notes, "test": [note(50)]} | settings))
    assert runs.final.start is runs.trials[0] and runs.final.sized.epochs == 2
    result = train(notes, test=[note(50)], **settings)
    assert all(known(result.tagger._model, range(20))) and result.test.span_f1 == 100


@pytest.mark.parametrize(
    "twin",
    [
        lambda number: note(number),
        lambda number: note(number) | {"text": note(number)["text"].upper()},
        lambda number: note(number, lines=2, doc_id=f"d{number}"),
        lambda number: note(number, lines=2, meta={"doc_id": f"d{number}"}),
    ],
    ids=["a copy", "a copy in capitals", "a doc_id", "a doc_id in meta"],
)
def test_copies_and_parts_of_a_document_stay_in_one_split(twin):
    notes = [note(number, doc_id=f"d{number}") for number in range(30)]
    corpus = read_corpus(notes + list(map(twin, range(30))))
    folds = [replace(fold, dev=()) for fold in rotating_folds(corpus)]
    assert folds
    for cut in (complete_splits(corpus), *folds):
        names = [{s.tokens[0].lower() for s in split} for split in (cut.train, cut.dev, cut.test)]
        assert sum(map(len, names)) == 30


def test_errors_gives_no_score_on_what_the_model_has_learnt(tiny):
    notes = list(map(note, range(10)))
    tagger = train(notes, **tiny).tagger
    own, mixed, new = (errors(tagger, gold) for gold in (notes, [*notes, note(50)], [note(50)]))
    assert (own.learnt, own.seen, own.unseen) == (30, None, None)
    assert (mixed.learnt, mixed.unseen) == (30, new.unseen) and new.learnt == 0


def test_the_interval_reaches_higher_for_a_model_that_learnt_more_than_its_trials():
    runs = runs_for(RunOptions.of({"source": list(map(note, range(20)))}))
    widened = _for_final(Estimate(None, (40.0, 60.0), 60), runs)
    assert widened.interval == pytest.approx((40, 100 - 40 * 0.8**0.5))


@pytest.mark.parametrize(("lines", "is_used"), [(2, False), (12, True)])
def test_text_that_nobody_reviewed_is_unlabelled_text_if_there_is_enough(lines, is_used):
    raw = [note(n, lines, spans=[], reviewed=[]) for n in range(20)]
    records = [*(note(n, 1) for n in range(20)), *raw]
    held_out = {"dev": [note(50)], "test": [note(51)]}
    run = runs_for(RunOptions.of({"source": records} | held_out)).final
    assert bool(run.taught_text) == is_used
