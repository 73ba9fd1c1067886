import pytest

from auxtag.data.corpus import Corpus, Sentence
from auxtag.exceptions import AuxtagError


def test_lists_become_tuples():
    corpus = Corpus(name="c", train=[Sentence(["a", "b"], ["X", None])])
    assert corpus.train == (Sentence(("a", "b"), ("X", None)),)
    assert len({corpus, corpus}) == 1


@pytest.mark.parametrize(
    ("tokens", "labels", "cause"),
    [
        (["a", "b"], ["X"], "1 labels for the 2 tokens"),
        ("ab", ["X", "Y"], "a list of tokens"),
        (["a"], [3], "labels as strings; got int"),
        ([], [], "one or more tokens"),
        ([""], ["X"], "none of them empty"),
    ],
)
def test_malformed_sentence(tokens, labels, cause):
    with pytest.raises(AuxtagError, match=cause):
        Sentence(tokens, labels)
