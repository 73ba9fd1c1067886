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
    """Holds tables with a column for each token, and a last row of zeros for any missing label."""

    marginals: Floats
    """Each label's probability [labels + 1, tokens]."""
    onward: Floats
    """The relative weight [labels + 1, tokens] of all that follows from each label there."""
    tokens: Indices
    """The token of each column."""
    columns: Indices
    """The column of each token."""


def chances_of(scores: Floats, transitions: Floats, sentences: Ragged) -> Chances:
    """Sum over every label sequence.

    Args:
        scores: The scores [tokens, labels].
        transitions: The scores [labels + 1, labels + 1] of moves, from row to column. The last
            label is the sentence's edge.
        sentences: Where each sentence begins among the tokens.
    """
    tokens, sizes = sentences.time_major
    columns = np.empty_like(tokens)
    columns[tokens] = np.arange(len(tokens))
    weights = np.exp(transitions - transitions.max(), dtype=np.float32)
    step = weights[:-1, :-1].T.copy()
    back = weights[:-1, :-1].copy()

    marginals, onward = np.zeros((2, scores.shape[1] + 1, len(tokens)), np.float32)
    alpha = marginals[:-1]
    emissions = onward[:-1]
    emissions[:] = scores.take(tokens, axis=0).T
    emissions -= emissions.max(axis=0)
    np.exp(emissions.clip(min=_LEAST_SCORE, out=emissions), out=emissions)
    first_columns = slice(sizes[0])
    last_columns = columns[sentences.starts[1:] - 1]
    emissions[:, first_columns] *= weights[-1, :-1, None]
    emissions[:, last_columns] *= weights[:-1, -1:]

    # Each later step's columns, beside those that the same sentences have one step before.
    edges = [0, *accumulate(sizes.tolist())]
    steps = [
        (slice(start, stop), slice(before, before + stop - start))
        for before, start, stop in zip(edges, edges[1:], edges[2:], strict=False)
    ]
    first = emissions[:, first_columns]
    alpha[:, first_columns] = first / first.sum(axis=0)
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
