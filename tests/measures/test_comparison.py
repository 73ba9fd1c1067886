"""The verdicts of `compare`, on simulated taggers whose true difference is known."""

import numpy as np
import pytest

from auxtag.measures.comparison import MARGIN, difference, verdict_of
from benchmarks.comparing import SCENARIOS, outcomes


@pytest.mark.parametrize("documents", [5, 20, 100])
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_at_most_one_verdict_in_twenty_is_false(scenario, documents):
    assert outcomes(SCENARIOS[scenario], documents, trials=1000)["false"] <= 5


def test_a_real_gain_is_found():
    assert outcomes(SCENARIOS["a clear gain"], 100, trials=200)["right"] > 90


def test_taggers_that_agree_are_called_equal_only_on_much_text():
    def verdict(documents):
        counts = np.tile([16, 20], (2, documents, 1))
        return verdict_of(*difference(counts), MARGIN)

    assert list(map(verdict, (1, 10, 500))) == ["undecided", "undecided", "no effect"]
