import json
from dataclasses import replace
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

import auxtag
from auxtag import AuxtagError, Tagger
from auxtag.cli import main as command
from auxtag.measures.bias import BIASES, supported_bias
from auxtag.measures.scores import sentence_counts
from auxtag.nn.storage import load_network
from auxtag.runtime.decoding import Decoder
from auxtag.runtime.exported import Exported
from auxtag.runtime.labelling import Labelling
from auxtag.runtime.ragged import Ragged
from auxtag.runtime.schemes import Scheme, spans
from auxtag.steps import records
from auxtag.steps.executors import executor_for
from auxtag.steps.scoring import Score
from auxtag.steps.step import Store
from auxtag.steps.training import Train
from auxtag.training.evaluation import Judge, calibrate, choose_bias
from auxtag.training.options import RunOptions
from auxtag.training.single_run import runs_for


@pytest.fixture(scope="module")
def corpus(sample):
    """Training has each sentence once with its names and twice without, so a model is timid."""
    whole = auxtag.read_corpus(sample)
    marked = whole.train[:96]
    blank = tuple(replace(s, labels=("O",) * len(s.labels)) for s in marked)
    return replace(whole, train=(*marked, *blank, *blank), dev=marked, test=whole.test[:40])


@pytest.fixture(scope="module")
def timid(corpus, tiny, tmp_path_factory):
    """Its result, folder and run."""
    folder, settings = tmp_path_factory.mktemp("timid") / "model", tiny | {"keep": "last"}
    result = auxtag.train(corpus, out=folder, **settings)
    assert result.outside_bias < 0
    return result, folder, runs_for(RunOptions.of({"source": corpus} | settings)).final


@pytest.mark.parametrize("bias", [-1.0, 0.0, 0.6])
def test_decoding_finds_the_best_of_all_biased_sequences_and_gives_plain_chances(bias):
    labels, scheme = ("B-X", "E-X", "I-X", "O", "S-X"), Scheme("BIOES", "O")
    task = Labelling(
        name="",
        labels=labels,
        crf=False,
        inner_scheme=scheme,
        scheme=scheme,
        outside="O",
        kind="tags",
        outside_bias=bias,
    )
    legal = [p for p in product(range(5), repeat=4) if not scheme.invalid([labels[i] for i in p])]
    for scores in np.random.default_rng(0).normal(size=(20, 4, 5)).astype(np.float32):
        plain = scores[range(4), legal].sum(axis=1)
        best = legal[np.argmax(plain + [bias * (p.count(3) - 3 * p.count(4)) for p in legal])]
        chances = np.exp(plain) @ np.equal(legal, best) / np.exp(plain).sum()
        sentence = Ragged.cut(range(4), like=[scores])
        found = Decoder(task).predictions(scores, sentence, 0, confidence=True)
        assert found.labels == [[labels[i] for i in best]]
        assert found.confidences[0] == pytest.approx(chances, abs=1e-5)


def test_the_stored_bias_is_the_one_that_tagging_dev_with_each_supports(timid, corpus):
    result, tagger = timid[0], Tagger.load(timid[1])
    tagged = [auxtag.tag(tagger, corpus.dev, outside_bias=bias) for bias in BIASES]
    counts = [
        [sentence_counts(corpus.dev, labels, m, outside="O") for m in ("span_f1", "token_f1")]
        for labels in tagged
    ]
    assert tagger.outside_bias == result.outside_bias == supported_bias(np.array(counts))
    assert auxtag.score(corpus.dev, tagged[0]).span_f1 == result.curve[-1] < result.dev.span_f1
    assert auxtag.score(corpus.test, tagger.tag_many(corpus.test)).span_f1 == result.test.span_f1


def test_pooled_parts_of_dev_give_what_the_whole_does_and_repeats_add_nothing(timid, corpus):
    result, network, run = timid[0], load_network(timid[1]), timid[2]

    def judge(dev, **changes):
        main = replace(run.tasks[0], corpus=replace(corpus, dev=dev))
        return Judge(replace(run, tasks=(main,), **changes), network)

    parts = [judge(corpus.dev[first::12]) for first in range(12)]
    assert choose_bias(parts) == result.outside_bias
    assert choose_bias(parts[:1] * 12) == choose_bias(parts[:1]) == 0
    assert choose_bias([judge(corpus.dev, metric="token_recall")]) == 0
    pooled, whole = (calibrate(judges, -1) for judges in (parts, [judge(corpus.dev)]))
    assert np.array(pooled) == pytest.approx(np.array(whole), abs=2e-3)


def test_a_run_is_scored_with_and_without_the_bias_from_one_training(timid, corpus, tmp_path):
    (result, _, run), store = timid, Store(tmp_path)
    plain = replace(run, recipe=run.recipe.model_copy(update={"choose_bias": False}))
    steps = [Score(name="", training=Train(name="", run=r), test=corpus.test) for r in (run, plain)]
    assert len(missing := store.missing(steps)) == 3
    machines = SimpleNamespace(scheduler=None, jobs=1, device="cpu", threads=1, tunes_encoder=False)
    with executor_for(machines) as executor:
        assert not any(cause for _, cause in executor.run(missing, store))
    biased, unbiased = (
        records.read(records.RunRecord, store.folder(step) / "run.json", "run") for step in steps
    )
    assert (biased.outside_bias, biased.dev_score) == (result.outside_bias, result.dev.span_f1)
    assert biased.test.span_f1 == result.test.span_f1
    assert (unbiased.outside_bias, unbiased.dev_score) == (0, result.curve[-1])


def test_exports_and_suggestions_keep_the_bias(timid, corpus, tmp_path):
    tagger = Tagger.load(timid[1])
    wanted = tagger.tag_many(corpus.test)
    assert wanted != tagger.with_bias(0).tag_many(corpus.test)
    exported = auxtag.export(tagger, to="onnx", out=tmp_path / "onnx")
    assert exported.agreement.percent == 100
    assert Exported(exported.path).tag_many(corpus.test) == wanted
    described = json.loads((exported.path / "tagger.json").read_text())
    biases = dict(zip(described["task"]["labels"], described["biases"], strict=True))
    shares = [biases[label] / tagger.outside_bias for label in ("O", "S-PER", "B-PER")]
    assert shares == pytest.approx([1, -3, 0])
    assert "add `biases`" in (exported.path / "README.md").read_text()

    nlp = spacy.load(auxtag.export(tagger, to="spacy", out=tmp_path / "spacy").path)
    docs = nlp.pipe(Doc(nlp.vocab, words=list(sentence.tokens)) for sentence in corpus.test)
    found = [[(e.start, e.end, e.label_) for e in doc.ents] for doc in docs]
    assert found == [list(spans(labels)) for labels in wanted]
    suggested = auxtag.suggest(tagger, corpus.test, count=len(corpus.test))
    assert sum(len(record["spans"]) for record in suggested) == sum(map(len, found))


def test_the_flag_trades_precision_for_recall(trained, sample, tmp_path, capsys):
    def scored(bias):
        with pytest.raises(SystemExit, match="0"):
            command(["tag", str(trained[1]), str(sample / "test.conll"), "--outside-bias", bias])
        (tmp_path / "tagged.conll").write_text(capsys.readouterr().out)
        return auxtag.score(tmp_path / "tagged.conll")

    bold, careful = scored("-1"), scored("1")
    assert bold.token_recall > careful.token_recall
    assert bold.token_precision < careful.token_precision


def test_a_moved_bias_is_saved_without_the_scores_of_the_old_one(timid, tmp_path):
    Tagger.load(timid[1], outside_bias=0.5).save(tmp_path / "model")
    assert Tagger.load(tmp_path / "model").outside_bias == 0.5
    card = auxtag.export(tmp_path / "model", to="onnx", out=tmp_path / "onnx").path / "README.md"
    assert "a bias of 0.5" in card.read_text() and "span_f1" not in card.read_text()


def test_a_bias_that_cannot_apply_is_refused(timid, sample, tiny):
    for bias in (float("nan"), 1e30, "low"):
        with pytest.raises(AuxtagError, match="expected an outside bias"):
            Tagger.load(timid[1], outside_bias=bias)
    result = auxtag.train(f"{sample}:2", **tiny | {"epochs": 1})
    assert result.outside_bias == 0
    with pytest.raises(AuxtagError, match="has no outside label"):
        result.tagger.with_bias(-1)
