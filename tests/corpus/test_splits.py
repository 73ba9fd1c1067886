import random
from dataclasses import replace

import pytest

from auxtag.corpus.data import Corpus, Sentence
from auxtag.corpus.splits import complete_splits
from auxtag.errors import AuxtagError


def numbered(size, label="X"):
    return Corpus(name="c", train=[Sentence([str(i)], [label]) for i in range(size)])


@pytest.mark.parametrize(("size", "sizes"), [(100, (80, 10, 10)), (5, (3, 1, 1))])
def test_every_sentence_lands_in_one_split(caplog, size, sizes):
    caplog.set_level("INFO")
    corpus = complete_splits(numbered(size))
    assert (len(corpus.train), len(corpus.dev), len(corpus.test)) == sizes
    assert set(corpus.sentences) == set(numbered(size).train)
    assert "no dev or test split" in caplog.text


def test_labels_and_global_seeds_play_no_part():
    orders = []
    for label in "XY":
        random.seed(label)
        orders.append([s.tokens for s in complete_splits(numbered(50, label)).sentences])
    assert orders[0] == orders[1] != [s.tokens for s in numbered(50).train]


def test_a_given_split_is_kept():
    test = (Sentence(["t"], ["X"]),)
    corpus = complete_splits(replace(numbered(20), test=test))
    assert (len(corpus.train), len(corpus.dev), corpus.test) == (18, 2, test)
    assert complete_splits(corpus) == corpus


@pytest.mark.parametrize(("size", "cause"), [(2, "too few sentences"), (0, "no training split")])
def test_too_little_data(size, cause):
    with pytest.raises(AuxtagError, match=cause):
        complete_splits(numbered(size))
