from itertools import islice

import numpy as np
import pytest

from auxtag.training.recipe import make_recipe
from auxtag.training.sampling import batches, batches_per_epoch


def test_five_sentences_in_batches_of_two_are_each_seen_once_an_epoch():
    stream = batches(5, 2, np.random.default_rng(0))
    assert batches_per_epoch([5], 2, make_recipe("default", {})) == [3]
    for _ in range(4):
        epoch = list(islice(stream, 3))
        assert sorted(np.concatenate(epoch)) == [0, 1, 2, 3, 4]
        assert max(map(len, epoch)) == 2


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [10, 5, 5]),
        ({"aux_ratio": 0.4}, [10, 2, 2]),
        ({"sampling": "uniform"}, [10, 10, 10]),
        ({"sampling": "proportional"}, [10, 1000, 40]),
        ({"sampling": "temperature", "temperature": 2}, [10, 100, 20]),
    ],
)
def test_each_streams_share_of_an_epoch(settings, expected):
    assert batches_per_epoch([100, 10_000, 400], 10, make_recipe("default", settings)) == expected
