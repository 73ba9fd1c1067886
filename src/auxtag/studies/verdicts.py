"""From counts by system, seed and sentence to verdicts. Pure functions."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from auxtag.measures.intervals import Uncertainty, scores_of, uncertainties

Verdict = Literal["helps", "hurts", "no effect", "undecided"]

ALPHA = 0.05
# A comparison that was declared in advance gets this much of it, and the others share the rest.
PRIMARY_ALPHA = 0.04
MOST_SEEDS = 1000


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """A candidate against the baseline, in points of the study's metric."""

    delta: float
    interval: tuple[float, float] | None = None
    """`None` with one seed."""
    verdict: Verdict = "undecided"
    detectable: float | None = None
    """The size of effect that the study would have found four times in five."""
    seeds_needed: int | None = None
    """For `undecided`: how many would settle it if the estimates held, or `None` if none would."""


def compare(
    counts: NDArray[np.int64], *, margin: float, primary: int | None = None
) -> list[Comparison]:
    """Compare each later system of `counts` [systems, seeds, sentences, 2] with the first.

    `primary` is the place, among the candidates, of a comparison that was declared in advance.
    """
    means = scores_of(counts).mean(axis=1)
    deltas, seeds = (means[1:] - means[0]).tolist(), counts.shape[1]
    if seeds == 1 or not deltas:
        return [Comparison(delta=delta) for delta in deltas]
    n = len(deltas)
    families = [(n, ALPHA)] * n
    if primary is not None and n > 1:
        families = [(n - 1, ALPHA - PRIMARY_ALPHA)] * n
        families[primary] = (1, PRIMARY_ALPHA)
    return [
        _judge(delta, uncertainty, *family, seeds=seeds, margin=margin)
        for delta, uncertainty, family in zip(deltas, uncertainties(counts), families, strict=True)
    ]


def verdict_of(delta: float, half_width: float, margin: float) -> Verdict:
    # Runs that agree to the last digit have learnt nothing, or met too easy a test set.
    if half_width < 1e-9:
        return "undecided"
    if abs(delta) > half_width:
        return "helps" if delta > 0 else "hurts"
    return "no effect" if abs(delta) + half_width <= margin else "undecided"


def _judge(
    delta: float,
    uncertainty: Uncertainty,
    comparisons: int,
    alpha: float,
    *,
    seeds: int,
    margin: float,
) -> Comparison:
    half_width = partial(uncertainty.half_width, comparisons=comparisons, alpha=alpha)

    def settles(n_seeds: int) -> bool:
        return verdict_of(delta, half_width(n_seeds), margin) != "undecided"

    needed = None
    if not settles(seeds) and seeds < MOST_SEEDS and settles(MOST_SEEDS):
        needed = bisect_left(range(MOST_SEEDS), True, lo=seeds + 1, key=settles)
    return Comparison(
        delta=delta,
        interval=(delta - half_width(seeds), delta + half_width(seeds)),
        verdict=verdict_of(delta, half_width(seeds), margin),
        detectable=uncertainty.detectable(seeds, comparisons=comparisons, alpha=alpha),
        seeds_needed=needed,
    )
