import json
import unicodedata

import conllu
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auxtag import AuxtagError, Sentence, read_corpus
from auxtag.formats.writing import write_files

WORDS = st.sampled_from(["#", "_", "1", "1-2", '"', "{", "New York", "\u00a0", "\u2028"]) | st.text(
    st.characters(categories=["L", "N", "S"]), min_size=1, max_size=4
).map(lambda word: unicodedata.normalize("NFC", word))
ROWS = st.lists(st.tuples(WORDS, st.sampled_from(["O", "B-X", "I-X", "#", "a|b"])), min_size=1)
SENTENCES = st.lists(ROWS.map(lambda r: Sentence(*zip(*r, strict=True))), min_size=1, max_size=3)


def write_text(layers, to, *, name):
    (content,) = write_files(layers, to, name=name).values()
    return content.decode()


@pytest.mark.parametrize("to", ["columns", "conllu", "jsonl"])
@settings(max_examples=30)
@given(sentences=SENTENCES, marked=st.booleans())
def test_writing_then_reading_is_the_identity(tmp_path_factory, to, sentences, marked):
    if marked:
        sentences = [Sentence(s.tokens, s.labels, i // 2) for i, s in enumerate(sentences)]
    path = tmp_path_factory.getbasetemp() / "written"
    path.write_bytes(write_text({"upos": sentences}, to, name="any").encode())
    found = read_corpus(path).train
    assert list(found) == sentences
    assert [s.document for s in found] == [s.document for s in sentences]


def test_other_parsers_read_what_is_written():
    tokens = ["Zoë", "sang"]
    columns = {
        "ner": [Sentence(tokens, ["B-PER", None])],
        "xpos": [Sentence(tokens, ["NNP", "VBD"])],
    }
    (words,) = conllu.parse(write_text(columns, "conllu", name="any"))
    assert [(w["id"], w["form"], w["xpos"], w["misc"]) for w in words] == [
        (1, "Zoë", "NNP", {"ner": "B-PER"}),
        (2, "sang", "VBD", None),
    ]
    record = json.loads(write_text(columns, "jsonl", name="any"))
    assert record == {"tokens": tokens, "ner": ["B-PER", None], "xpos": ["NNP", "VBD"]}


@pytest.mark.parametrize("token", ["a\tb", "a\nb", "-DOCSTART-", '"a,b"'])
def test_what_a_column_file_cannot_hold_is_refused(token):
    sentences = [Sentence(["x", token, "y"], ["O", "O", "O"])]
    with pytest.raises(AuxtagError, match="would not read back"):
        write_text({"tags": sentences}, "columns", name="any")
    assert json.loads(write_text({"tags": sentences}, "jsonl", name="any"))["tokens"][1] == token


def test_the_two_meanings_of_an_underscore_are_not_confused(caplog):
    with pytest.raises(AuxtagError, match="means unlabelled"):
        write_text({"upos": [Sentence(["a", "b"], ["_", "X"])]}, "conllu", name="any")
    write_text({"tags": [Sentence(["a", "b"], [None, "X"])]}, "columns", name="any")
    assert "unlabelled tokens get _" in caplog.text
