"""Simultaneous intervals for the differences between several systems and one baseline.

A measured difference errs for two reasons, and the interval covers both:

    variance = 2 * residual / seeds + sampling

`residual` is the error variance of a two-way layout of systems by seeds, pooled over all systems
as in Dunnett's test. `sampling` is what no number of seeds removes: another sample of test
sentences would favour other systems.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special, stats

Doubles = NDArray[np.float64]


@dataclass(frozen=True, kw_only=True)
class Uncertainty:
    """How far one measured difference may be from the true one, in points."""

    residual: float
    sampling: float
    sampling_wobble: float
    """Half the variance of `sampling`, which is itself an estimate."""
    systems: int
    """The candidates over which `residual` is pooled."""

    def error(self, seeds: int) -> tuple[float, float]:
        """The standard error with this many seeds, and its degrees of freedom (Satterthwaite)."""
        from_seeds, freedom = 2 * self.residual / seeds, self.systems * (seeds - 1)
        variance = from_seeds + self.sampling
        wobble = from_seeds**2 / freedom + self.sampling_wobble
        return math.sqrt(variance), variance**2 / wobble if wobble else freedom

    def half_width(self, seeds: int, *, comparisons: int, alpha: float) -> float:
        """Of intervals that all hold together with probability 1 - alpha."""
        error, freedom = self.error(seeds)
        return error * dunnett_critical_value(
            comparisons, max(1, math.floor(freedom + 1e-9)), alpha
        )

    def detectable(self, seeds: int, *, comparisons: int, alpha: float) -> float:
        """The true difference whose interval would exclude zero four times in five."""
        error, freedom = self.error(seeds)
        reach = error * float(stats.t.ppf(0.8, freedom))
        return self.half_width(seeds, comparisons=comparisons, alpha=alpha) + reach


def scores_of(counts: NDArray[np.int64]) -> Doubles:
    """Percentages from (numerator, denominator) counts [..., sentences, 2]."""
    totals = counts.sum(axis=-2)
    scores: Doubles = 100 * totals[..., 0] / np.maximum(totals[..., 1], 1)
    return scores


def uncertainties(counts: NDArray[np.int64]) -> list[Uncertainty]:
    """One for each system after the first, from counts [systems, seeds >= 2, sentences, 2]."""
    systems, seeds, sentences, _ = counts.shape
    scores = scores_of(counts)
    errors = scores - scores.mean(axis=0) - scores.mean(axis=1, keepdims=True) + scores.mean()
    residual = (errors**2).sum() / ((systems - 1) * (seeds - 1))

    # A score's variance over resampled sentences is the sum of their squared influences on it.
    numerators, denominators = counts[..., 0], counts[..., 1]
    totals = np.maximum(denominators.sum(axis=-1, keepdims=True), 1)
    influences = (100 * numerators - scores[..., None] * denominators) / totals
    differences = influences[1:] - influences[0]
    # Products of two different seeds keep only what lasts from seed to seed. Squares would add the
    # seeds' noise on single sentences, which `residual` has already counted.
    products = (differences.sum(axis=1) ** 2 - (differences**2).sum(axis=1)) / (seeds * (seeds - 1))
    products *= sentences / max(1, sentences - 1)
    return [
        Uncertainty(
            residual=float(residual),
            sampling=max(0.0, float(terms.sum())),
            sampling_wobble=float(sentences * terms.var() / 2),
            systems=systems - 1,
        )
        for terms in products
    ]


@lru_cache(maxsize=4096)
def dunnett_critical_value(comparisons: int, freedom: int, alpha: float) -> float:
    """The c that the largest |t| of `comparisons` against one control exceeds with chance alpha.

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
