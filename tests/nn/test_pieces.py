"""Word pieces against the encoder's own tokenizer."""

import pickle
import shutil

import numpy as np
import pytest
import transformers
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

from auxtag import export, train
from auxtag.nn.pretrained.pieces import pruned
from auxtag.runtime.exported import Exported
from auxtag.runtime.lookups.pieces import MatchedPieces, Pieces

LATIN = ["café", "Müller", "naïve", "Łódź", "banana", "bandana", "cabana", "manana"]
WORDS = [*LATIN, "Москва", "москвич", "Αθήνα", "القاهرة", "東京都", "दिल्ली"]
SCRIPTS = ["Łódź", "Москва", "Αθήνα", "القاهرة", "दिल्ली", "東京都"]


@pytest.fixture(scope="module", params=["WordPiece", "BPE", "Unigram"])
def encoder(request):
    """A tokenizer of the kind that BERT, RoBERTa or XLM-R has, and a vector for each piece."""
    settings = {"special_tokens": ["<s>", "<unk>"], "show_progress": False}
    if request.param == "WordPiece":
        tokenizer = Tokenizer(models.WordPiece(unk_token="<unk>"))
        tokenizer.normalizer = normalizers.BertNormalizer()
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        trainer = trainers.WordPieceTrainer(**settings)
    elif request.param == "BPE":
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(initial_alphabet=alphabet, **settings)
    else:
        tokenizer = Tokenizer(models.Unigram())
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        trainer = trainers.UnigramTrainer(unk_token="<unk>", **settings)
    text = [f" {word}{ending}" for word in WORDS for ending in ("", "s", "na", "ed")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOKENIZERS_PARALLELISM", "false")  # since later tests fork
        tokenizer.train_from_iterator(text, trainer)
    return tokenizer, np.random.default_rng(0).normal(size=(tokenizer.get_vocab_size(), 4))


def rows(pieces, word):
    """Ask for a word between two others, which must not change it."""
    found, sizes = pieces.rows(["a", word, "b"])
    return found[sizes[0] : sizes[0] + sizes[1]].tolist()


def split(pieces, word):
    return list(map(pieces.keys.id_to_token, rows(pieces, word)))


def test_a_word_in_any_script_is_the_sum_of_the_encoders_pieces_over_the_root_of_their_number(
    encoder,
):
    tokenizer, table = encoder
    words = [*WORDS, *(word + word[1:] for word in WORDS)]
    rows = [tokenizer.encode(f" {word}").ids for word in words]
    assert all(own and tokenizer.token_to_id("<unk>") not in own for own in rows)
    expected = [table[own].sum(axis=0) / len(own) ** 0.5 for own in rows]
    stored = Pieces.from_arrays(Pieces.of(tokenizer, table).arrays())
    for pieces in (stored, pickle.loads(pickle.dumps(stored))):
        np.testing.assert_allclose(pieces([words]), expected, atol=0.05)


def test_capitals_are_put_in_title_case_and_any_word_has_few_pieces(encoder):
    pieces = Pieces.of(*encoder)
    assert rows(pieces, "москва".upper()) == rows(pieces, "Москва")
    assert len(rows(pieces, "東b" * 40)) == 32
    assert np.isfinite(pieces([["\ud800", "\u200b", " "]])).all()


def test_pruning_keeps_the_pieces_of_the_given_words_and_every_letter_of_others(encoder):
    whole, given = Pieces.of(*encoder), ["bandana", "Москва"]
    longer = [piece for piece in whole.keys.get_vocab() if len(piece.removeprefix("##")) > 1]
    most = len(whole.table) - len(longer) // 2
    kept = Pieces.from_arrays(pruned(whole, given, most=most).arrays())
    assert len(kept.table) == kept.keys.get_vocab_size() == most
    np.testing.assert_array_equal(kept([given]), whole([given]))
    assert any(split(kept, word) != split(whole, word) for word in WORDS)
    for word in WORDS:
        now, then = ("".join(split(each, word)).replace("##", "") for each in (kept, whole))
        assert now == then
    assert split(kept, "☃") == split(whole, "☃")


@pytest.mark.parametrize("word", SCRIPTS)
def test_after_pruning_a_word_in_any_script_has_the_encoders_own_pieces(encoder, word):
    tokenizer, table = encoder
    longer = [piece for piece in tokenizer.get_vocab() if len(piece.removeprefix("##")) > 1]
    kept = pruned(Pieces.of(*encoder), [word], most=len(table) - len(longer) // 2)
    stored, own = Pieces.from_arrays(kept.arrays()), tokenizer.encode(f" {word}")
    assert len(stored.table) < len(table) and split(stored, word) == own.tokens
    expected = table[own.ids].sum(axis=0) / len(own.ids) ** 0.5
    np.testing.assert_allclose(stored([[word]]), [expected], atol=0.05)


def test_an_export_splits_words_in_any_script_as_the_encoder_does(encoder, few, tiny, tmp_path):
    tokenizer, table = encoder
    folder = tmp_path / "encoder"
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<s>")
    wrapped.save_pretrained(folder)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(table), num_hidden_layers=1, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    tagger = train(**few, vectors=folder, **tiny).tagger
    shutil.rmtree(folder)

    shipped = Exported(export(tagger, to="onnx", out=tmp_path / "onnx").path)
    (pieces,) = shipped._engine._vectors._compute._by_word
    words = [*SCRIPTS, *(word + word[1:] for word in SCRIPTS)]
    assert [split(pieces, w) for w in words] == [tokenizer.encode(f" {w}").tokens for w in words]
    assert len(np.unique(pieces([words]), axis=0)) == len(words)
    assert shipped.tag(words) == tagger.tag(words)


def test_a_table_that_is_small_enough_is_not_pruned(encoder):
    whole = Pieces.of(*encoder)
    assert pruned(whole, ["café"], most=len(whole.table)) is whole


PIECES = ["a", "b", "ab", "abb", "ba", "##a", "##b", "##ab", "##bbb"]
SPELT = [piece[2:] if piece.startswith("##") else f" {piece}" for piece in PIECES]
STORED = MatchedPieces.of({"pieces": SPELT, "letters": {"A": "a", "B": "b"}}, np.eye(len(PIECES)))


@given(st.text("abAB", min_size=1, max_size=9))
def test_the_pieces_of_stored_models_are_the_longest_that_match(word):
    oracle = models.WordPiece({piece: row for row, piece in enumerate(PIECES)})
    assert rows(STORED, word) == [token.id for token in oracle.tokenize(word.lower())]


def test_stored_models_pass_over_unknown_letters():
    assert rows(STORED, "a☃b") == [0, 6]
    assert not STORED([("☃", "a", "\u200b")])[[0, 2]].any() and not STORED([("☃",)]).any()
