"""The forward-backward algorithm of a linear-chain CRF.

It runs on probabilities, rescaled at each step, rather than on logarithms, so that a time step of
a whole batch is one matrix product. Double precision keeps a path alive that is 700 nats behind.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats
from .ragged import Ragged

Doubles = NDArray[np.float64]


class Expectations(NamedTuple):
    """What the distribution over a batch's label sequences comes to."""

    log_partition: float
    """The sum of the sentences' log partition functions. The next two fields are its gradients."""
    marginals: Doubles
    """Each label's probability [tokens, labels]."""
    counts: Doubles
    """Each transition's expected count [labels + 1, labels + 1]. The last label is the edge."""
    onward: Doubles
    """The relative weight [tokens, labels] of all that follows from each label there."""


@np.errstate(all="ignore")  # a run that diverges is caught by its gradient
def forward_backward(scores: Floats, transitions: Floats, sentences: Ragged) -> Expectations:
    """Sum over every label sequence.

    Args:
        scores: The scores [tokens, labels].
        transitions: The scores [labels + 1, labels + 1] of moves, from row to column. The last
            label is the sentence's edge. Minus infinity forbids a move.
        sentences: Where each sentence begins among the tokens.
    """
    order, sizes = sentences.time_major
    offsets = np.cumsum([0, *sizes]).tolist()
    places = np.argsort(order)
    first = slice(offsets[1])
    last = places[sentences.starts[1:] - 1]

    weights = np.exp(transitions, dtype=np.float64)
    step = np.ascontiguousarray(weights[:-1, :-1])
    peaks = scores.max(axis=1, keepdims=True)
    emissions = np.exp((scores - peaks)[order], dtype=np.float64)
    emissions[first] *= weights[-1, :-1]
    emissions[last] *= weights[:-1, -1]

    # Each later step's rows, beside the rows that the same sentences have one step before.
    steps = [
        (slice(start, stop), slice(before, before + stop - start))
        for before, start, stop in zip(offsets, offsets[1:], offsets[2:], strict=False)
    ]
    alpha = emissions.copy()
    scales = np.empty((len(order), 1))
    alpha[first] /= np.add.reduce(alpha[first], axis=1, keepdims=True, out=scales[first])
    for now, before in steps:
        current = alpha[now]
        current *= alpha[before] @ step
        current /= np.add.reduce(current, axis=1, keepdims=True, out=scales[now])

    beta = np.ones_like(alpha)
    onward = emissions / scales
    for now, before in reversed(steps):
        current = onward[now]
        current *= beta[now]
        np.matmul(current, step.T, out=beta[before])

    marginals = alpha * beta
    previous = np.arange(offsets[1], len(order)) - np.repeat(sizes[:-1], sizes[1:])
    counts = np.zeros_like(weights)
    counts[:-1, :-1] = step * (alpha[previous].T @ onward[offsets[1] :])
    counts[-1, :-1] = marginals[first].sum(axis=0)
    counts[:-1, -1] = marginals[last].sum(axis=0)
    total = np.log(scales).sum() + peaks.sum(dtype=np.float64)
    return Expectations(total, marginals[places], counts, onward[places])
