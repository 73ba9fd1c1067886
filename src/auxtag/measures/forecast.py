"""Learning curves: the score to expect from more labelled sentences."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

SHARES = (0.125, 1.0)
"""The shares of the training set at which to train. Shares between these add little."""
SEEDS = 2
"""The fewest seeds for each share."""
REACH = 4
"""`sentences_for` looks no further than this many times the largest size."""

DOUBT = 0.045
"""The least standard error of the slope that no seeds remove: that of the form and the sample."""
_TOP = 100.01
"""Just over a perfect score, which so has a finite height."""


@dataclass(frozen=True, kw_only=True)
class Curve:
    """A learning curve on which the error follows a power law.

        height(n) = level + slope * log2(n / size), where height = -log(100 - score)

    The curve passes through the mean score at the largest size, and never falls.
    """

    size: int
    level: float
    slope: float
    level_error: float
    slope_error: float
    """Both are standard errors, from the runs' scatter about the curve."""

    @classmethod
    def fit(cls, sizes: Sequence[int], scores: Sequence[Sequence[float]]) -> "Curve":
        """Fit a curve to the scores of some runs.

        Args:
            sizes: Numbers of training sentences.
            scores: For each size, the score of each seed, in points.
        """
        if len(set(sizes)) < 2 or min(sizes) < 1 or not all(map(len, scores)):
            raise ValueError("a curve needs scores at two or more sizes")
        size = max(sizes)
        runs = [(n, score) for n, row in zip(sizes, scores, strict=True) for score in row]
        last = [score for n, score in runs if n == size]
        level = _height(fmean(last))
        steps = np.log2([n / size for n, _ in runs])
        rises = np.array([_height(score) - level for _, score in runs])
        slope = float(steps @ rises / (steps @ steps))
        noise = math.sqrt(np.sum((rises - slope * steps) ** 2) / max(1, len(runs) - 2))
        return cls(
            size=size,
            level=level,
            slope=max(0.0, slope),
            level_error=noise / math.sqrt(len(last)),
            slope_error=noise / math.sqrt(len(runs) * steps.var()),
        )

    def at(self, sentences: int) -> tuple[float, tuple[float, float]]:
        """Give the score to expect from so many sentences, and its 95% interval.

        Both are for the same test set.
        """
        steps = math.log2(sentences / self.size)
        height = self.level + self.slope * steps
        doubt = max(DOUBT, 1 / math.sqrt(self.size))
        # A level that is too high makes the slope too steep as well, so their errors add.
        margin = 1.96 * math.hypot(self.level_error + self.slope_error * abs(steps), doubt * steps)
        return _score(height), (_score(height - margin), _score(height + margin))

    def sentences_for(self, score: float) -> int | None:
        """Count the sentences that reach a score; `None` beyond `REACH`, or with no clear rise."""
        rise = _height(score) - self.level
        if self.slope <= 2 * self.slope_error or rise > self.slope * math.log2(REACH) + 1e-9:
            return None
        return max(1, round(self.size * 2 ** (rise / self.slope)))


def _height(score: float) -> float:
    return -math.log(_TOP - min(score, 100))


def _score(height: float) -> float:
    return min(100.0, max(0.0, _TOP - math.exp(-height)))
