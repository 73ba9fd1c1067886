"""Word vectors in a network, and the ways of combining a token's parts."""

import numpy as np
import pytest
import torch

from auxtag import AuxtagError, Tagger, study, train
from auxtag.formats.vectors import Vectors

WORDS = [f"w{number}" for number in range(120)]
CLASSES = np.random.default_rng(0).integers(0, 2, len(WORDS))
VECTORS = Vectors(tuple(WORDS), np.eye(3, dtype=np.float32)[CLASSES])
SENTENCES = [(WORDS[i : i + 4], list(map(str, CLASSES[i : i + 4]))) for i in range(0, 120, 4)]
DATA = {"source": SENTENCES[:20], "dev": SENTENCES[20:25], "test": SENTENCES[25:]}


@pytest.fixture
def settings(tiny):
    return DATA | tiny | {"epochs": 15, "batch_size": 4, "dropout_prob": 0, "characters": False}


@pytest.mark.parametrize("options", [{}, {"tune_vectors": True}, {"combine": "sum"}])
def test_unseen_words_are_tagged_by_their_vectors_also_after_loading(settings, options, tmp_path):
    result = train(vectors=VECTORS, out=tmp_path, **settings, **options)
    assert result.test.accuracy == 100 == result.vector_coverage["unseen_tokens"]
    tokens, labels = SENTENCES[-1]
    assert Tagger.load(tmp_path).tag([*map(str.upper, tokens), "none"])[:4] == labels


@pytest.mark.parametrize("tune", [False, True])
def test_only_tuning_moves_vectors_and_only_those_of_training_words(settings, tune):
    source = [*DATA["source"], (["without"], ["0"])]
    result = train(vectors=VECTORS, tune_vectors=tune, **settings | {"source": source, "epochs": 2})
    (part,) = result.tagger._network.embedder.pretrained
    seen, unseen, missing = part([("w0", "w119", "without")]).detach()
    assert (int(seen.count_nonzero()), int(unseen.count_nonzero())) == (3 if tune else 1, 1)
    assert not missing.any()


def test_parts_are_joined_summed_or_averaged(settings):
    options = settings | {"epochs": 1, "characters": True, "vectors": VECTORS}
    parts = [torch.ones(1, 16), torch.full((1, 16), 2.0)]
    widths = {}
    for combine in ("concat", "sum", "mean"):
        embedder = train(combine=combine, **options).tagger._network.embedder
        widths[combine] = embedder.complete(parts, [("none",)])[0].tolist()
    assert widths == {"concat": [1] * 16 + [2] * 16 + [0] * 3, "sum": [3] * 16, "mean": [1] * 16}


def test_characters_alone_have_no_word_embeddings(settings, tmp_path):
    train(words=False, out=tmp_path, **settings | {"characters": True, "epochs": 1})
    tagger = Tagger.load(tmp_path)
    assert len(tagger._network.embedder.features) == 0 and len(tagger.tag(["a", "b"])) == 2
    with pytest.raises(AuxtagError, match="no input"):
        train(words=False, **settings)


def test_runs_are_keyed_by_the_content_of_the_vectors(settings, tmp_path):
    path = tmp_path / "words.vec"

    def keys(text):
        path.write_text(text)
        planned = study(vary={"vectors": ["none", path]}, seeds=1, dry_run=True, **settings)
        return [run.key for run in planned.runs]

    first, respelt, changed = keys("w0 1 2\n"), keys("1 2\nw0 1.0 2.0\n"), keys("w0 1 2.5\n")
    assert first == respelt and first[0] == changed[0] and first[1] != changed[1]


def test_tables_of_one_shape_are_conditions_of_their_own(settings, tmp_path):
    vary = {"vectors": ["none", VECTORS, Vectors(VECTORS.words, 1 - VECTORS.table.astype(float))]}
    options = settings | {"epochs": 1, "seeds": 1, "jobs": 1, "tune_vectors": True}
    found = study(vary=vary, out=tmp_path, **options)
    assert len({system.name for system in found.other_baselines}) == 2
    assert found.report.read_text("utf-8").count("cover 100.0% of the training tokens") == 2
