"""From counts by system, seed and unit to verdicts. Pure functions."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from auxtag.measures.comparison import verdict_of
from auxtag.measures.intervals import Counts, Uncertainty, scores_of, uncertainty

Verdict = Literal["helps", "hurts", "no effect", "undecided", "dropped"]

ALPHA = 0.05
# A comparison that was declared in advance gets this much of it, and the others share the rest.
PRIMARY_SHARE = 0.8
MOST_SEEDS = 1000
STAGES = {5: 0.6, 10: 0.4, 20: 0.4}
"""For a study that adds seeds: how many there are at each stage, and its share of the risk.

The shares add up to more than one, since a later stage mostly repeats an earlier false verdict.
"""


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """A candidate against the baseline, in points of the study's metric."""

    delta: float
    interval: tuple[float, float] | None = None
    """The interval of `delta`, or `None` with one seed."""
    verdict: Verdict = "undecided"
    detectable: float | None = None
    """The size of effect that the study would have found four times in five."""
    seeds_needed: int | None = None
    """For `undecided`: how many would settle it if the estimates held, or `None` if none would."""


def compare(
    counts: Counts,
    *,
    margin: float,
    primary: int | None = None,
    alpha: float = ALPHA,
    comparisons: int | None = None,
    folds: int = 1,
    others: Sequence[Uncertainty] = (),
) -> list[Comparison]:
    """Compare each later system with the first.

    Args:
        counts: The metric's numerators and denominators, [systems, seeds, units, 2].
        margin: An interval within this many points of zero means no effect.
        primary: The place, among the candidates, of a comparison that was declared in advance. It
            lies past their end if that one is absent.
        alpha: The risk of any false verdict among `comparisons`.
        comparisons: How many comparisons share that risk. By default, just these.
        folds: The number of rotating folds.
        others: The uncertainties of the study's other families, if it has several baselines. They
            help to estimate the noise.

    Returns:
        One comparison for each system after the first.
    """
    means = scores_of(counts).mean(axis=1)
    deltas = (means[1:] - means[0]).tolist()
    seeds = counts.shape[1]
    if seeds == 1 or not deltas:
        return [Comparison(delta=delta) for delta in deltas]
    spread = replace(uncertainty(counts, folds=folds), others=others)
    n = comparisons or len(deltas)
    families = [(n, alpha)] * len(deltas)
    if primary is not None and n > 1:
        families = [(n - 1, alpha * (1 - PRIMARY_SHARE))] * len(deltas)
        if primary < len(deltas):
            families[primary] = (1, alpha * PRIMARY_SHARE)
    return [
        _judge(delta, spread, place, *family, seeds=seeds, folds=folds, margin=margin)
        for place, (delta, family) in enumerate(zip(deltas, families, strict=True))
    ]


def _judge(
    delta: float,
    spread: Uncertainty,
    place: int,
    comparisons: int,
    alpha: float,
    *,
    seeds: int,
    folds: int,
    margin: float,
) -> Comparison:
    """Judge the candidate at `place`, with the seeds that would settle it if it is undecided."""

    def half_width(n_seeds: int) -> float:
        then = spread.projected(seeds=seeds, more=n_seeds, folds=folds)
        return float(then.half_width(n_seeds, comparisons=comparisons, alpha=alpha)[place])

    def settles(n_seeds: int) -> bool:
        return verdict_of(delta, half_width(n_seeds), margin) != "undecided"

    needed = None
    if not settles(seeds) and seeds < MOST_SEEDS and settles(MOST_SEEDS):
        needed = bisect_left(range(MOST_SEEDS), True, lo=seeds + 1, key=settles)
    return Comparison(
        delta=delta,
        interval=(delta - half_width(seeds), delta + half_width(seeds)),
        verdict=verdict_of(delta, half_width(seeds), margin),
        detectable=float(spread.detectable(seeds, comparisons=comparisons, alpha=alpha)[place]),
        seeds_needed=needed,
    )
