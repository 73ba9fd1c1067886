"""Critical values for comparing several systems with one baseline (Dunnett 1955)."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import optimize, special, stats

_FREEDOMS = (10_000, 60, 30, 20, 14, 10, 8, 6, 5, 4, 3, 2.5, 2, 1.5, 1)


def critical_values(comparisons: int, freedom: ArrayLike, alpha: float) -> NDArray[np.float64]:
    """Interpolate `dunnett_critical_value`, which is smooth in the inverse of the freedom.

    Args:
        comparisons: The number of systems that are compared with the baseline.
        freedom: Degrees of freedom, in any shape. The result has the same.
        alpha: The chance that any comparison exceeds the value by luck.
    """
    table = [dunnett_critical_value(comparisons, known, alpha) for known in _FREEDOMS]
    logarithms = np.interp(1 / np.asarray(freedom), 1 / np.array(_FREEDOMS), np.log(table))
    return np.asarray(np.exp(logarithms))


@lru_cache(maxsize=4096)
def dunnett_critical_value(comparisons: int, freedom: float, alpha: float) -> float:
    """Find the c that the largest |t| against one control exceeds with chance `alpha`.

    Given the control's error z and the estimated scale s the comparisons are independent, so the
    coverage is the mean over z and s of (Φ(√2·c·s + z) - Φ(-√2·c·s + z)) ** comparisons.
    """
    z, z_weights = np.polynomial.hermite_e.hermegauss(64)
    weights = z_weights / z_weights.sum()
    scales = np.sqrt(stats.chi2.ppf(special.ndtr(-abs(z)), freedom) / freedom)
    scales[z > 0] = np.sqrt(stats.chi2.isf(special.ndtr(-z[z > 0]), freedom) / freedom)

    def excess_coverage(c: float) -> float:
        reach = math.sqrt(2) * c * scales[:, None]
        inside = special.ndtr(z + reach) - special.ndtr(z - reach)
        return float(weights @ inside**comparisons @ weights) - (1 - alpha)

    return float(optimize.brentq(excess_coverage, 0, 1e4))
