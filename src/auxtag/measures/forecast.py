"""Learning curves: the score to expect from more labelled sentences."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

SHARES = (0.25, 0.5, 1.0)
"""The shares of the training set at which to train."""
SEEDS = 2
"""The fewest seeds for each share."""
REACH = 8
"""`sentences_for` looks no further than this many times the largest size."""

FADE = 0.9
"""What a doubling of the sentences gains, as a share of what the one before it gained."""
DOUBT = 0.2
"""The standard error of the form itself, as a share of the gain."""
_LEAST_DOUBT = 0.02
"""The same for a flat curve, as a share of the errors that are left, for each doubling."""
_TOP = 100.01
"""Just over a perfect score, which so has a finite height."""


@dataclass(frozen=True, kw_only=True)
class Curve:
    """height(n) = level + slope * steps(n / size), where height = -log(100 - score).

    It passes through the mean score at the largest size, and never falls.
    """

    size: int
    level: float
    slope: float
    level_error: float
    slope_error: float

    @classmethod
    def fit(cls, sizes: Sequence[int], scores: Sequence[Sequence[float]]) -> "Curve":
        """From numbers of sentences, and scores in points by size and then by seed."""
        if len(set(sizes)) < 2 or min(sizes) < 1 or not all(map(len, scores)):
            raise ValueError("a curve needs scores at two or more sizes")
        size = max(sizes)
        runs = [(n, _height(s)) for n, row in zip(sizes, scores, strict=True) for s in row]
        steps = np.array([_steps(n / size) for n, _ in runs])
        heights = np.array([height for _, height in runs])
        level = heights[steps == 0].mean()
        slope = steps @ (heights - level) / (steps @ steps)
        noise = math.sqrt(np.sum((heights - level - slope * steps) ** 2) / max(1, len(runs) - 2))
        return cls(
            size=size,
            level=float(level),
            slope=max(0.0, float(slope)),
            level_error=noise / math.sqrt(np.sum(steps == 0)),
            slope_error=noise / math.sqrt(np.sum((steps - steps.mean()) ** 2)),
        )

    def at(self, sentences: int) -> tuple[float, tuple[float, float]]:
        """The score to expect on the same test set, and its 95% interval."""
        steps = _steps(sentences / self.size)
        doubt = math.hypot(self.slope_error, DOUBT * self.slope, _LEAST_DOUBT)
        height, margin = (
            self.level + self.slope * steps,
            math.hypot(self.level_error, doubt * steps),
        )
        return _score(height), (_score(height - 1.96 * margin), _score(height + 1.96 * margin))

    def sentences_for(self, score: float) -> int | None:
        """The sentences that reach this score; `None` if the curve is flat or needs too many."""
        gain = _height(score) - self.level
        if not self.slope or gain > self.slope * _steps(REACH):
            return None
        return round(self.size * 2 ** math.log(1 - gain / self.slope * (1 - FADE), FADE))


def _steps(ratio: float) -> float:
    """The doublings in a ratio of sizes, where each counts `FADE` times the one before."""
    return float(1 - FADE ** math.log2(ratio)) / (1 - FADE)


def _height(score: float) -> float:
    return -math.log(_TOP - score)


def _score(height: float) -> float:
    return min(100.0, max(0.0, _TOP - math.exp(-height)))
