"""The probabilities from which spans are read off a CRF.

This is `crf.forward_backward` without what only training needs. It is several times as fast, since
it works in single precision and keeps each label's numbers side by side.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Indices
from .ragged import Ragged

_LEAST_SCORE = -30
"""No label falls further behind a token's best one, which keeps a legal sequence within range."""


class Chances(NamedTuple):
    """Its tables have a column for each token, and a last row of zeros for any missing label."""

    marginals: Floats
    """Each label's probability [labels + 1, tokens]."""
    onward: Floats
    """Likewise, in proportion to the weight of all that follows from each label there."""
    tokens: Indices
    """The token of each column."""
    columns: Indices
    """The column of each token."""


def chances_of(scores: Floats, transitions: Floats, sentences: Ragged) -> Chances:
    """Sum over every label sequence. The arguments are those of `forward_backward`."""
    tokens, sizes = sentences.time_major
    columns = np.empty_like(tokens)
    columns[tokens] = np.arange(len(tokens))
    weights = np.exp(transitions - transitions.max(), dtype=np.float32)
    step, back = weights[:-1, :-1].T.copy(), weights[:-1, :-1].copy()

    marginals, onward = np.zeros((2, scores.shape[1] + 1, len(tokens)), np.float32)
    alpha, emissions = marginals[:-1], onward[:-1]
    emissions[:] = scores.take(tokens, axis=0).T
    emissions -= emissions.max(axis=0)
    np.exp(emissions.clip(min=_LEAST_SCORE, out=emissions), out=emissions)
    emissions[:, : sizes[0]] *= weights[-1, :-1, None]
    emissions[:, columns[sentences.starts[1:] - 1]] *= weights[:-1, -1:]

    # Each later step's columns, beside those that the same sentences have one step before.
    edges = [0, *accumulate(sizes.tolist())]
    steps = [
        (slice(start, stop), slice(before, before + stop - start))
        for before, start, stop in zip(edges, edges[1:], edges[2:], strict=False)
    ]
    first = emissions[:, : sizes[0]]
    alpha[:, : sizes[0]] = first / first.sum(axis=0)
    for now, before in steps:
        reached = step @ alpha[:, before]
        reached *= emissions[:, now]
        np.divide(reached, reached.sum(axis=0), out=alpha[:, now])
    for now, before in reversed(steps):
        beta = back @ emissions[:, now]
        beta /= beta.sum(axis=0)
        emissions[:, before] *= beta
        alpha[:, before] *= beta
    alpha /= alpha.sum(axis=0)
    return Chances(marginals, onward, tokens, columns)
