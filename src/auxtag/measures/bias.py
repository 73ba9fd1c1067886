"""Choosing the outside label's bias, from how each dev sentence fares with it and without."""

import numpy as np
from numpy.typing import NDArray

from auxtag.measures.metric import Metric

_SIZES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0, 1.25, 1.5, 2.0, 3.0)
BIASES = (0.0, *(sign * size for size in _SIZES for sign in (-1, 1)))
"""The biases that are tried. Of equals, the earlier wins."""
CLEAR_LOSS = 2
"""A metric that falls by more standard errors than this has clearly fallen."""
NOISE = 1
FEW = 25
"""On n sentences, a gain of under `NOISE + FEW / n` standard errors is no evidence."""


def weighed_metrics(metric: Metric) -> tuple[Metric, ...]:
    """List the metrics whose sum a bias should raise, where `metric` decides.

    Token F1 is among them since it credits a span that is found only in part. Precision and recall
    have none, since a bias can buy either one with the other.
    """
    if metric in ("token_precision", "token_recall"):
        return ()
    return (metric,) if metric == "token_f1" else (metric, "token_f1")


def supported_bias(counts: NDArray[np.int64]) -> float:
    """Take the bias that raises the metrics' sum most, and shrink it by the evidence for it.

    A gain of z standard errors keeps the share 1 - (noise / z)², as in James and Stein's estimator.
    A bias that clearly lowers the first metric is not considered.

    Args:
        counts: [biases, metrics, sentences, 2], as `sentence_counts` gives them.
    """
    shares = _shares(counts)
    both = shares.sum(axis=1)
    first = shares[:, 0]
    # The errors are those of swapping each sentence's two results at random, so a gain that rests
    # on k sentences is at most √k of them.
    hurts = first.sum(axis=1) < -CLEAR_LOSS * np.linalg.norm(first, axis=1)
    gains = np.where(hurts, 0, both.sum(axis=1)).clip(min=1e-12)
    noise = (NOISE + FEW / counts.shape[2]) * np.linalg.norm(both, axis=1)
    kept = (1 - (noise / gains) ** 2).clip(min=0)
    best = np.argmax(kept * gains)
    return round(BIASES[best] * float(kept[best]), 2) + 0.0  # which turns -0.0 into 0.0


def _shares(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """Split each metric's gain over no bias into sentences' parts that add up to exactly that."""
    numerators, denominators = counts[..., 0], counts[..., 1]
    totals = np.maximum(denominators.sum(axis=2, keepdims=True), 1)
    scores = numerators.sum(axis=2, keepdims=True) / totals
    score = (scores + scores[0]) / 2
    total = (totals + totals[0]) / 2
    changes = numerators - numerators[0] - score * (denominators - denominators[0])
    return np.asarray(changes / total)
