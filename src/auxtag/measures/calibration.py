"""Making a label's probability say how often such a label is right."""

import numpy as np
from numpy.typing import NDArray
from scipy import optimize

from auxtag.runtime.arrays import Floats

BINS = 10
_PULL = 1.0
"""The pull towards changing nothing, so that a few dev sentences cannot move confidences far."""


def platt(odds: Floats, is_right: NDArray[np.bool_]) -> tuple[float, float]:
    """Fit the slope and offset under which log odds best predict who is right (Platt 1999).

    Args:
        odds: The log odds of each prediction [predictions].
        is_right: Whether each one is right [predictions].
    """
    inputs = np.column_stack([odds, np.ones(len(odds))])
    unchanged = np.array([1.0, 0.0])

    def loss(line: NDArray[np.float64]) -> float:
        margins = np.where(is_right, 1, -1) * (inputs @ line)
        return float(np.logaddexp(0, -margins).sum() + _PULL * ((line - unchanged) ** 2).sum())

    slope, offset = optimize.minimize(loss, unchanged, bounds=[(0.05, 5), (None, None)]).x
    return round(float(slope), 3), round(float(offset), 3)


def calibration_error(chances: Floats, is_right: NDArray[np.bool_]) -> float:
    """Measure in points how far confidence is from the share that is right, over equal bins.

    Args:
        chances: The confidence of each prediction [predictions], from 0 to 1.
        is_right: Whether each one is right [predictions].
    """
    bins = np.minimum(chances * BINS, BINS - 1).astype(np.int64)
    excess_by_bin = np.bincount(bins, chances - is_right)
    return 100 * float(np.abs(excess_by_bin).sum()) / max(1, len(chances))
