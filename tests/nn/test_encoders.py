import os
import shutil

import numpy as np
import pytest
import torch
import transformers

from auxtag import AuxtagError, Tagger, study, train
from auxtag.nn.pretrained import cache, hub
from auxtag.nn.pretrained.frozen import FrozenEncoder
from auxtag.nn.pretrained.transformer import Transformer
from auxtag.training.recipe import make_recipe

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def small():
    """A real encoder, which is downloaded once."""
    try:
        return hub.describe(SMALL)
    except AuxtagError as error:
        pytest.skip(f"no access to the model: {error}")


@torch.no_grad()
def test_a_words_state_is_the_mean_of_its_pieces_in_the_librarys_own_encoding(small):
    ours = Transformer(hub.load(small)).eval()
    sentences = [["Short", "."], ["Unbelievably", ",", "Ødegård", "isn't", "here"]]
    batch = transformers.AutoTokenizer.from_pretrained(SMALL)(
        sentences[1], is_split_into_words=True, return_tensors="pt"
    )
    states = torch.cat(ours.model(**batch, output_hidden_states=True).hidden_states)
    expected = [states[:, [w == i for w in batch.word_ids()]].mean(dim=1) for i in range(5)]
    torch.testing.assert_close(ours(sentences)[:, 2:], torch.stack(expected, 1), atol=1e-4, rtol=0)


def test_a_real_encoder_helps_a_small_corpus_and_tags_any_token(small, few, tiny):
    settings = tiny | {"epochs": 12, "batch_size": 4, "learning_rate": 0.01}
    alone, helped = train(**few, **settings), train(**few, encoder=SMALL, **settings)
    assert helped.test.unseen.accuracy > alone.test.unseen.accuracy + 5
    labels = helped.tagger.tag(["The", "\u200b", "dog", "x" * 473, "."])
    assert (len(labels), labels[0], labels[-1]) == (5, "DET", "PUNCT")


def test_tokens_with_no_piece_or_too_many_get_a_tag_in_a_long_sentence(toy, few, tiny):
    tagger = train(**few, encoder=toy, **tiny | {"epochs": 1}).tagger
    assert len(tagger.tag(["\u200b", "x" * 473, *["dog"] * 2998])) == 3000


@torch.no_grad()
@pytest.mark.parametrize("length", [1, 20, 21, 36, 3000])
def test_windows_read_each_word_once_and_in_its_context(toy, length):
    transformer = Transformer(hub.load(hub.describe(str(toy)))).eval()
    sentence = list(np.random.default_rng(0).choice(list("abcdefg"), length))
    read = []
    for window in transformer._windows([sentence]):
        assert len(window.pieces) <= 22
        for place, (piece, word) in enumerate(zip(*window, strict=True)):
            if word >= 0:
                read.append(transformer.tokenizer.id_to_token(piece))
                assert place - 1 >= min(5, word)
                assert len(window.pieces) - 2 - place >= min(5, length - 1 - word)
    assert read == sentence
    assert transformer([["a"], sentence]).shape == (3, 1 + length, 16)


@pytest.mark.parametrize("tune", [False, True])
def test_xlnet_which_has_no_greatest_length_tags_a_long_sentence(toy, few, tiny, tmp_path, tune):
    folder = shutil.copytree(toy, tmp_path / "xlnet")
    config = transformers.XLNetConfig(vocab_size=59, d_model=8, n_layer=2, n_head=2, d_inner=8)
    transformers.XLNetModel(config).save_pretrained(folder)
    settings = {"tune_encoder": True} if tune else tiny
    train(**few, encoder=folder, out=tmp_path / "model", **settings | {"epochs": 1})
    assert len(Tagger.load(tmp_path / "model").tag(["dog"] * 400)) == 400


def test_fine_tuning_takes_enough_steps_on_little_data_and_no_more_on_much(toy):
    recipe = make_recipe("paper", {"encoder": toy, "tune_encoder": True})
    small, large = (recipe.sized(sentences=n, tokens=20 * n) for n in (200, 14_000))
    assert (small.batch_size, small.epochs, small.learning_rate) == (8, 16, 2e-4)
    assert (large.batch_size, large.epochs, large.learning_rate) == (16, 4, 5e-5)


def test_a_study_encodes_each_sentence_once(toy, few, tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("AUXTAG_CACHE", str(tmp_path / "cache"))
    encoded, encode = [], FrozenEncoder._encode
    monkeypatch.setattr(FrozenEncoder, "_encode", lambda *a: encoded.extend(a[1]) or encode(*a))
    options = {"aux": "freqbin", "seeds": 1, "jobs": 1, "vary": {"train_size": [1, 0.5]}}
    other = [(["far", "away"], ["ADV", "ADV"])]
    found = study(**few, encoder=toy, also_test=[other], out=tmp_path / "s", **options, **tiny)
    assert len(encoded) == len(set(encoded)) == 81
    assert len(Tagger.load(found.best).tag(["new", "text"])) == 2
    assert encoded[-1] == ("new", "text")


def test_the_cache_is_mapped_stays_within_its_bound_and_mends_itself(tmp_path, monkeypatch):
    monkeypatch.setenv("AUXTAG_CACHE", str(tmp_path))
    monkeypatch.setenv("AUXTAG_CACHE_GB", "0.00005")
    asked = []

    def states(numbers):
        def encode(sentences):
            asked.extend(sentences)
            return np.array([[int(s[0])] * 500 for s in sentences], np.float16)

        found = cache.cached_states([(str(n),) for n in numbers], encode, kind="k", width=500)
        assert [found[(str(n),)][0, 0] for n in numbers] == list(numbers)
        return found

    assert not states(range(30))[("0",)].flags.writeable
    for path in tmp_path.rglob("*.npy"):
        os.utime(path, (0, 0))
    states(range(30, 60))
    assert sum(path.stat().st_size for path in tmp_path.rglob("*.npy")) <= 50_000
    states(range(30, 60))
    assert len(asked) == 60
    for path in tmp_path.rglob("*.npy"):
        path.unlink()
        path.write_bytes(b"cut")
    states(range(30, 40))
    with pytest.raises(AuxtagError, match="raise AUXTAG_CACHE_GB"):
        states(range(60))


def test_a_frozen_model_refuses_other_weights_and_takes_its_own_from_its_folder(
    toy, few, tiny, tmp_path
):
    copy = shutil.copytree(toy, tmp_path / "copy")
    expected = train(**few, encoder=copy, out=tmp_path / "model", **tiny).tagger.tag(["a", "cab"])
    transformers.BertModel(transformers.AutoConfig.from_pretrained(toy)).save_pretrained(copy)
    with pytest.raises(AuxtagError, match="not those that the model was trained with"):
        Tagger.load(tmp_path / "model")
    shutil.copytree(toy, tmp_path / "model/encoder")
    assert Tagger.load(tmp_path / "model").tag(["a", "cab"]) == expected


def test_a_fine_tuned_encoder_learns_repeatably_and_is_saved_whole(toy, few, tmp_path):
    copy = shutil.copytree(toy, tmp_path / "copy")
    options = {"encoder": copy, "tune_encoder": True, "learning_rate": 0.01, "aux": "freqbin@1"}
    first, second = (train(**few, out=tmp_path / "model", epochs=3, **options) for _ in range(2))
    before, after = hub.load(hub.describe(str(toy))).model, first.tagger._network.pretrained.model
    assert not after.encoder.layer[1].output.dense.weight.equal(
        before.encoder.layer[1].output.dense.weight
    )
    shutil.rmtree(copy)
    taggers = first.tagger, second.tagger, Tagger.load(tmp_path / "model")
    one, *others = (tagger.predict(few["test"], confidence=True) for tagger in taggers)
    assert others == [one, one]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"aux": "next-word"}, "an encoder has seen the answer"),
        ({"aux": "previous-word@1", "tune_encoder": True}, "an encoder has seen the answer"),
        ({"aux": "freqbin@3", "tune_encoder": True}, "layer 3 of 2"),
        ({"hidden_width": 5, "tune_encoder": True}, "no effect on a fine-tuned encoder"),
    ],
)
def test_what_makes_no_sense_is_refused(toy, few, options, message):
    with pytest.raises(AuxtagError, match=message):
        train(**few, encoder=toy, **options)


def test_a_folder_that_holds_no_encoder_is_named(few, tmp_path):
    with pytest.raises(AuxtagError, match="cannot be loaded as an encoder"):
        train(**few, encoder=tmp_path)


def test_a_folder_without_its_tokenizer_or_some_weights_is_refused(toy, few, tmp_path):
    bare = shutil.copytree(
        toy, tmp_path / "bare", ignore=shutil.ignore_patterns("token*", "vocab*")
    )
    with pytest.raises(AuxtagError, match="lacks its tokenizer"):
        train(**few, encoder=bare)
    deeper = shutil.copytree(toy, tmp_path / "deeper")
    transformers.AutoConfig.from_pretrained(toy, num_hidden_layers=3).save_pretrained(deeper)
    with pytest.raises(AuxtagError, match="do not fit its config"):
        train(**few, encoder=deeper)


def test_an_encoder_is_known_by_its_weights_and_tokenizer_and_not_its_place(toy, tmp_path):
    copy = shutil.copytree(toy, tmp_path / "copy")
    assert hub.describe(str(copy)).digest == hub.describe(str(toy)).digest
    transformers.AutoTokenizer.from_pretrained(toy, do_lower_case=False).save_pretrained(copy)
    assert hub.describe(str(copy)).digest != hub.describe(str(toy)).digest


@pytest.mark.parametrize("setting", [{"hidden_act": "relu"}, {"position_buckets": 4}])
def test_an_encoder_with_other_settings_is_another_encoder(toy, tmp_path, setting):
    copy = shutil.copytree(toy, tmp_path / "copy")
    (config := transformers.AutoConfig.from_pretrained(toy)).update(setting)
    config.save_pretrained(copy)
    assert hub.describe(str(copy)).digest != hub.describe(str(toy)).digest
