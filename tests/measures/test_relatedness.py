from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

from auxtag import Sentence
from auxtag.measures.relatedness import label_information

rows = st.lists(st.tuples(st.sampled_from("abcde"), st.sampled_from("XYZ")), min_size=1)


def corpus(pairs):
    return [Sentence(*zip(*pairs, strict=True))]


@given(rows, rows)
def test_label_information_follows_its_definition(first, second):
    a, b = Counter(first), Counter(second)
    in_a, in_b = (Counter(word for word, _ in pairs) for pairs in (first, second))
    table = np.zeros((3, 3))
    for w, (i, x), (j, y) in product(in_a & in_b, enumerate("XYZ"), enumerate("XYZ")):
        table[i, j] += a[w, x] * b[w, y] / in_b[w] + b[w, y] * a[w, x] / in_a[w]
    expected = 0
    if np.count_nonzero(table) > 1:
        whole = (1e6 * table).round().astype(int)
        expected = mutual_info_score(None, None, contingency=whole) / entropy(table.ravel())
    assert label_information(corpus(first), corpus(second)) == pytest.approx(expected, abs=1e-5)


def test_renamed_labels_share_everything_and_unlabelled_tokens_nothing():
    first = corpus([("a", "X"), ("b", "Y"), ("c", "Y")])
    assert label_information(first, corpus([("a", "1"), ("b", "2"), ("a", None)])) == 1
