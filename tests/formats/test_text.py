import io
import json
import sys
from itertools import islice
from pathlib import Path

from auxtag import Tagger
from auxtag.data.corpus import Sentence
from auxtag.formats.predictions import Tagged, as_text, read_tagged
from auxtag.formats.source import Source
from auxtag.formats.unlabelled import pieces_in, read_unlabelled

MODEL = Path(__file__).parent.parent / "fixtures/format-1/study/best"


def tokens_of(path):
    return [sentence.tokens for sentence in read_unlabelled(path).train]


def test_unlabelled_text_is_split_as_text_to_be_tagged_is(write):
    path = write('Dr. Ruiz didn\'t pay $5.50 (long-term). "Why?"\nAna sang . Bo left .\n')
    tagged = "".join(Tagger.load(MODEL).tag_file(path, text=True, format="jsonl")).splitlines()
    found = tokens_of(path)
    assert found == [tuple(json.loads(line)["tokens"]) for line in tagged]
    assert "n't" in found[0] and len(found) == 4


def test_paragraphs_of_equally_many_words_are_no_columns(write):
    assert tokens_of(write("Ana sang\n\nBo left\n")) == [("Ana", "sang"), ("Bo", "left")]


def test_a_folder_gives_all_its_text_and_a_corpus_its_training_split(write):
    write("One day it rained.\nThen not.\n", "text/a.txt")
    write("two\nwords\n", "text/more/constraints.txt")
    folder = write(b"\0", "text/.git/index").parent.parent
    assert [tokens[0] for tokens in tokens_of(folder)] == ["One", "Then", "two"]
    write("a\tX\n", "corpus/train.conll")
    assert tokens_of(write("b\tX\n", "corpus/test.conll").parent) == [("a",)]


def test_text_is_streamed(monkeypatch):
    stream = io.BytesIO(b"Ana sang loudly.\nBo left.\n" * 100_000)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
    assert len(list(islice(pieces_in([Source("-")]), 3))) == 3
    assert stream.tell() < 50_000


def test_stored_predictions_keep_odd_tokens_and_empty_sentences():
    tokens = ("# a = b", "-DOCSTART-", " ", '"a,b"', "e\u0301")
    gold = [Sentence(["x"], [None]), Sentence(tokens, ["O"] * 5), Sentence(["x"], [None])]
    text = as_text(gold, [["O"], ["X"] * 5, ["O"]])
    assert text == "\n" + "".join(f"{token}\tO\tX\n" for token in tokens) + "\n\n"
    empty = Tagged((), (), ())
    assert list(read_tagged(text)) == [empty, Tagged(tokens, ("O",) * 5, ("X",) * 5), empty]
