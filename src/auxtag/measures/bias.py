"""Choosing the bias of the outside label's score, from paired counts on dev sentences."""

import numpy as np
from numpy.typing import NDArray

from auxtag.measures.metric import Metric

_SIZES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 2.5, 3.0, 4.0)
BIASES = (0.0, *(sign * size for size in _SIZES for sign in (-1, 1)))
SUPPORT = 2.5


def weighed_metrics(metric: Metric) -> tuple[Metric, ...]:
    if metric == "accuracy":
        return (metric,)
    return ("span_f1", "token_f1") if metric == "span_f1" else ("token_f1",)


def supported_bias(counts: NDArray[np.int64]) -> float:
    """From counts [biases, metrics, sentences, 2]."""
    numerators, denominators = counts[..., 0], counts[..., 1]
    totals = np.maximum(denominators.sum(axis=2, keepdims=True), 1)
    scores = numerators.sum(axis=2, keepdims=True) / totals
    middle, size = (scores + scores[0]) / 2, (totals + totals[0]) / 2
    shares = ((numerators - numerators[0] - middle * (denominators - denominators[0])) / size).sum(
        axis=1
    )
    gains, errors = shares.sum(axis=1), np.sqrt((shares**2).sum(axis=1))
    return BIASES[int(np.argmax(np.where(gains > SUPPORT * errors, gains - errors, 0)))]
