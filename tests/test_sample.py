"""The bundled corpus is well formed, checked without auxtag's own reader."""

from importlib.resources import files

import pytest

SPLITS = ("train", "dev", "test")
UPOS = {
    *("ADJ", "ADV", "INTJ", "NOUN", "PROPN", "VERB"),
    *("ADP", "AUX", "CCONJ", "DET", "NUM", "PART", "PRON", "SCONJ"),
    *("PUNCT", "SYM", "X"),
}
CHUNKS = {"NP", "VP", "PP", "ADVP", "ADJP", "SBAR", "PRT", "INTJ", "CONJP"}
ENTITIES = {"PER", "LOC", "ORG", "MISC"}


def read(split):
    """The sentences of a split, each a list of rows of columns."""
    text = (files("auxtag") / "sample" / f"{split}.conll").read_bytes().decode("utf-8")
    assert text.endswith("\n\n")
    blocks = text.removesuffix("\n\n").split("\n\n")
    return [[line.split("\t") for line in block.split("\n")] for block in blocks]


def test_there_are_enough_sentences_and_none_repeats():
    texts = [tuple(row[0] for row in sentence) for split in SPLITS for sentence in read(split)]
    assert len(set(texts)) == len(texts)
    assert len(texts) >= 400


@pytest.mark.parametrize("split", SPLITS)
def test_every_row_has_four_columns(split):
    for sentence in read(split):
        for row in sentence:
            assert len(row) == 4, row
            assert all(cell.split() == [cell] for cell in row), row


@pytest.mark.parametrize("split", SPLITS)
def test_pos_tags_are_universal(split):
    assert {row[1] for sentence in read(split) for row in sentence} <= UPOS


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize(
    ("column", "kinds"), [(2, CHUNKS), (3, ENTITIES)], ids=["chunks", "entities"]
)
def test_spans_are_legal_iob2(split, column, kinds):
    labels = {"O"} | {f"{prefix}-{kind}" for prefix in "BI" for kind in kinds}
    for sentence in read(split):
        previous = "O"
        for row in sentence:
            label = row[column]
            assert label in labels, row
            if label.startswith("I-"):
                assert previous[2:] == label[2:], sentence
            previous = label
