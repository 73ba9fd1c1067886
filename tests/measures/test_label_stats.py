import json
import random

import pytest
import scipy.stats
from hypothesis import assume, given
from hypothesis import strategies as st

from auxtag.api.stats import stats
from auxtag.measures.label_stats import entropy, kurtosis

# Martínez Alonso & Plank (2017), Table 1: thousands of sentences and of tokens, type/token ratio,
# labels, share of O, kurtosis, entropy, and entropy without O.
TABLE_1 = {
    "frames": "5.9 119 .12 707 .80 701.41 1.60 5.51",
    "mpqa": "1.7 44 .15 9 .65 2.79 1.12 1.33",
    "ner": "22.1 303 .10 9 .83 4.10 0.77 1.93",
    "semtraits": "20 435 .07 11 .66 5.68 1.29 1.89",
    "supersenses": "20 435 .07 83 .66 76.73 1.84 3.53",
    "chunk": "22.1 303 .10 22 .14 3.68 1.73 1.54",
    "deprels": "16.6 255 .09 47 - 1.80 3.11 3.11",
    "pos": "16.6 255 .09 17 - -0.20 2.49 2.49",
}


@pytest.mark.parametrize("name", TABLE_1)
def test_table_1_to_the_printed_digit(data, name):
    s = stats(data / name, keep_docstart=True)
    measured = [s.sentences / 1000, s.tokens / 1000, s.ttr, s.labels, s.outside_share]
    measured += [s.kurtosis, s.entropy, s.entropy_no_outside]
    for value, printed in zip(measured, TABLE_1[name].split(), strict=True):
        if printed == "-":
            assert value is None
        else:
            assert round(value, len(printed.partition(".")[2])) == float(printed)


@pytest.mark.parametrize(("name", "published"), [("pos", 0.68), ("deprels", 0.64)])
def test_published_frequency_r2(data, name, published):
    assert stats(data / name, r2=True).frequency_r2 == pytest.approx(published, abs=0.02)


def test_frequency_r2_sees_neighbouring_labels():
    generator = random.Random(0)
    telling, useless = [], []
    for i in range(500):
        common = generator.random() < 0.5
        tokens = [f"first{i}", "the" if common else f"rare{i}"]
        telling.append((tokens, ["A" if common else "B", "X"]))
        useless.append((tokens, [generator.choice("AB"), generator.choice("AB")]))
    assert stats(telling, r2=True).frequency_r2 > 0.6
    assert stats(useless, r2=True).frequency_r2 < 0.4


@given(st.lists(st.integers(1, 10_000), min_size=2))
def test_formulas_agree_with_scipy(counts):
    assume(len(set(counts)) > 1)
    assert kurtosis(counts) == pytest.approx(scipy.stats.kurtosis(counts), abs=1e-6)
    assert entropy(counts) == pytest.approx(scipy.stats.entropy(counts))


def test_undefined_measures_are_null(caplog):
    text = json.dumps(stats([(["a", "b"], ["O", None])], r2=True).to_dict(), allow_nan=False)
    assert (
        '"kurtosis": null, "entropy": 0.0, "entropy_no_outside": 0.0, "frequency_r2": null' in text
    )
    assert "no label-frequency R²" in caplog.text
