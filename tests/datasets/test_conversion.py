import json

import conllu
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities
from seqeval.scheme import BILOU, IOB2, IOBES, Entities

from auxtag import AuxtagError, convert, read_corpus

COLUMNS = "-DOCSTART- -X- O\n\nAna NNP I-PER\nRuiz NNP I-PER\nsang VBD O\n"
LABELS = st.lists(st.sampled_from(["O", "B-X", "I-X", "B-Y", "I-Y"]), min_size=1, max_size=8)


@pytest.fixture
def source(tmp_path):
    (tmp_path / "in.txt").write_text(COLUMNS)
    return tmp_path / "in.txt"


@settings(max_examples=60)
@given(LABELS.filter(lambda labels: set(labels) != {"O"}))
def test_every_scheme_keeps_the_spans(labels):
    expected = [(start, end + 1, type_) for type_, start, end in get_entities(labels)]
    corpus = convert([(["w"] * len(labels), labels)], scheme="IOB1")
    assert get_entities(list(corpus.train[0].labels)) == get_entities(labels)
    for name, strict in (("bioes", IOBES), ("BILOU", BILOU), ("BIO", IOB2)):
        corpus = convert(corpus, scheme=name)
        (found,) = Entities([list(corpus.train[0].labels)], strict).entities
        assert [(entity.start, entity.end, entity.tag) for entity in found] == expected


def test_a_scheme_keeps_case_and_what_is_no_span():
    corpus = convert([(list("abcd"), ["b-np", "i-np", None, "o"])], scheme="BIOES")
    assert corpus.train[0].labels == ("b-np", "e-np", None, "o")


def test_iob1_becomes_the_authors_iob2(data):
    ours = convert(data / "conll2003/dev.txt", scheme="IOB2")
    assert ours.train == read_corpus(data / "ner/test.conll").train


def test_conllu_becomes_what_the_conllu_package_reads(data, tmp_path):
    source, out = tmp_path / "part.conllu", tmp_path / "out.jsonl"
    text = "\n\n".join((data / "ud-english-2/dev.conllu").read_text("utf-8").split("\n\n")[:100])
    source.write_text(text, "utf-8")
    convert(f"{source}:deprel", out, all_columns=True)
    for line, tree in zip(out.read_bytes().splitlines(), conllu.parse(text), strict=True):
        record, words = json.loads(line), [word for word in tree if isinstance(word["id"], int)]
        assert list(record)[-1] == "deprel"
        for ours, theirs in (("tokens", "form"), ("upos", "upos"), ("deprel", "deprel")):
            assert record[ours] == [word[theirs] for word in words]


def test_other_columns_are_kept_or_reported(source, tmp_path, caplog):
    caplog.set_level("INFO")
    convert(source, tmp_path / "one.conll")
    assert "leaves out column2" in caplog.text
    convert(source, tmp_path / "all.conll", scheme="BIOES", all_columns=True)
    assert (tmp_path / "all.conll").read_text() == (
        "-DOCSTART-\tO\tO\n\nAna\tNNP\tB-PER\nRuiz\tNNP\tE-PER\nsang\tVBD\tO\n\n"
    )


def test_a_folder_gives_a_folder(tmp_path):
    for name in ("x-train.txt", "x-valid.txt"):
        (tmp_path / name).write_text(COLUMNS)
    ours = convert(tmp_path, tmp_path / "out", to="conllu", column="xpos")
    assert sorted(f.name for f in (tmp_path / "out").iterdir()) == ["dev.conllu", "train.conllu"]
    assert read_corpus(f"{tmp_path}/out:xpos").dev == ours.dev == read_corpus(tmp_path).dev
    with pytest.raises(AuxtagError, match="give a folder"):
        convert(tmp_path, tmp_path / "one.jsonl")


def test_another_file_is_replaced_only_on_request(source):
    with pytest.raises(AuxtagError, match="--overwrite"):
        convert(source, source)
    assert source.read_text() == COLUMNS
    convert(f"{source}:2", source, overwrite=True)
    assert read_corpus(source).train[0].labels == ("NNP", "NNP", "VBD")


@pytest.mark.parametrize(
    ("column", "options", "message"),
    [
        (2, {"scheme": "IOB2"}, "no tag scheme; leave out"),
        (3, {"scheme": "XYZ"}, "give IOB1"),
        (3, {"names": ["O"]}, "not JSON Lines"),
        (3, {"splits": "splits.tsv"}, "are for FrameNet"),
        (3, {"to": "conllu", "column": "form"}, "cannot go in"),
        (3, {"to": "jsonl", "column": "tokens"}, "another column"),
    ],
)
def test_mistakes_are_named(source, tmp_path, column, options, message):
    with pytest.raises(AuxtagError, match=message):
        convert(f"{source}:{column}", tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
