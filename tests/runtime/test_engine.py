"""ONNX Runtime against the network in PyTorch, which is itself checked against `nn.LSTM`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest

from auxtag import Tagger, read_corpus, train
from auxtag.nn.prediction import predict_in_turn
from auxtag.runtime.engine import Engine
from auxtag.spec.building import parts_for
from auxtag.spec.folder import read_model

FIXTURES = Path(__file__).parents[1] / "fixtures"
STORED = [
    file.parent
    for file in sorted(FIXTURES.glob("*/**/model.json"))
    if file.parent.name != "model" and not read_model(file.parent).architecture.encoder
]


@pytest.fixture(scope="module")
def sentences(sample):
    return [*(s.tokens for s in read_corpus(sample).test[:25]), ("x" * 200, "字"), ("Oslo",) * 150]


def assert_as_in_pytorch(tagger, sentences):
    contexts = [number // 10 for number in range(len(sentences))]
    found = tagger._run(sentences, contexts, tagger.tasks, confidence=True)
    wanted = predict_in_turn(tagger._network, sentences, contexts, tagger.tasks, confidence=True)
    for name in tagger.tasks:
        chances = (np.concatenate(each[name].confidences) for each in (found, wanted))
        np.testing.assert_allclose(*chances, atol=1e-4)
        labels = (np.concatenate(each[name].labels) for each in (found, wanted))
        assert np.equal(*labels).mean() > 0.995  # A regression's last digit may round either way.


@pytest.mark.parametrize(
    "options",
    [
        {"recipe": "paper"},
        {"recipe": "small"},
        {"words": False, "hidden_width": 4},
        {"combine": "mean", "char_hidden_width": 5, "names": {"LOC": ["Oslo"]}},
        {"combine": "sum", "layers": 3, "main_layer": 2},
        {"aux": ["next-word", "previous-word", "contains:PER", "freqbin:regression"]},
    ],
    ids=str,
)
def test_each_kind_of_network_tags_as_in_pytorch(options, sample, tiny, sentences):
    corpus = read_corpus(sample)
    data = {"source": corpus.train[:40], "dev": corpus.dev[:5], "test": corpus.test[:5]}
    assert_as_in_pytorch(train(**data, **tiny | options).tagger, sentences)


@pytest.mark.parametrize("names", [[], {"LOC": ["Oslo"]}])
def test_a_lean_student_tags_as_in_pytorch(names, sample, tiny, toy, sentences):
    corpus = read_corpus(sample)
    data = {"source": corpus.train[:20], "dev": corpus.dev[:5], "test": corpus.test[:5]}
    text = [sentence.tokens for sentence in corpus.train[20:40]]
    tagger = train(**data, unlabelled=text, names=names, teacher=toy, **tiny).tagger
    architecture = tagger._model.architecture
    assert (architecture.layers, architecture.combine, architecture.characters) == (1, "sum", False)
    assert_as_in_pytorch(tagger, sentences)


def test_lookups_and_feeders_tag_as_in_pytorch(equipped, sentences):
    assert read_model(equipped).lookups == ["tokenizer", "contexts", "names"]
    assert_as_in_pytorch(Tagger.load(equipped), sentences)


@pytest.mark.parametrize("folder", STORED, ids=lambda folder: str(folder.relative_to(FIXTURES)))
def test_stored_models_tag_as_in_pytorch(folder, sentences):
    assert_as_in_pytorch(Tagger.load(folder), sentences)


@pytest.mark.parametrize("int8", [False, True])
def test_the_graphs_are_valid_onnx(equipped, int8):
    model = read_model(equipped)
    (parts,) = parts_for(model, [model.tasks[0].name], int8=int8, whole=True)
    for graph in (parts.words, parts.sentences):
        onnx.checker.check_model(graph.content, full_check=True)


def test_8_bits_give_nearly_the_same_scores_from_a_smaller_graph(trained, sentences):
    model = read_model(trained[1])
    whole, small = (parts_for(model, ["upos"], int8=b, whole=True)[0] for b in (False, True))
    (exact,), (rough,) = (Engine(parts).scores(sentences)[1] for parts in (whole, small))
    assert 0 < np.abs(exact - rough).mean() < 0.02 * exact.std()
    assert len(small.sentences.content) < 0.7 * len(whole.sentences.content)


@pytest.mark.parametrize("int8", [False, True])
def test_stored_graphs_hold_no_weights_and_score_as_whole_ones_do(equipped, sentences, int8):
    model = read_model(equipped)
    stored = [graph.tobytes() for graph in model.part("graph").values()]
    (parts,) = parts_for(model, [model.tasks[0].name], int8=int8)
    for graph in (parts.words, parts.sentences):
        assert graph.content in stored
        largest = max(graph.weights.values(), key=np.size)
        assert largest.tobytes() not in graph.content
    (whole,) = parts_for(model, [model.tasks[0].name], int8=int8, whole=True)
    whole = replace(whole, lookups=parts.lookups, feeders=parts.feeders)
    np.testing.assert_array_equal(*(Engine(each).scores(sentences)[1] for each in (parts, whole)))


def test_forgetting_words_changes_nothing(trained, sentences, monkeypatch):
    wanted = Tagger.load(trained[1]).predict(sentences)
    monkeypatch.setattr("auxtag.runtime.word_cache._MOST_NUMBERS", 1)
    tagger = Tagger.load(trained[1])
    assert tagger.predict(sentences) == tagger.predict(sentences) == wanted
    assert not any(e._vectors._known for engines in tagger._engines.values() for e in engines)


def test_a_large_table_is_mapped_from_disk_and_outlives_its_folder(equipped, tmp_path, monkeypatch):
    wanted = Tagger.load(equipped).tag(["Ana", "sang"])
    Tagger.load(equipped).save(tmp_path)
    monkeypatch.setattr("auxtag.spec.folder._MAPPED", 1000)
    tagger = Tagger.load(tmp_path)
    assert type(tagger._model.arrays["vectors.table"].base).__name__ == "mmap"
    for file in tmp_path.iterdir():
        file.unlink()
    assert tagger.tag(["Ana", "sang"]) == wanted


def test_8_bit_scores_do_not_depend_on_the_batch(trained, sentences):
    (parts,) = parts_for(read_model(trained[1]), ["upos"], int8=True)
    engine = Engine(parts)
    (together,) = engine.scores(sentences)[1]
    alone = np.vstack([engine.scores([sentence])[1][0] for sentence in sentences])
    np.testing.assert_allclose(together, alone, atol=1e-5)
