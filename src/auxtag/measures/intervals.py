"""Simultaneous intervals for the differences between several systems and one baseline.

A measured difference errs for two reasons, and the interval covers both:

    variance = (variance of the difference from seed to seed) / seeds + sampling

`sampling` is what no number of seeds removes: another test sample would favour other systems.
docs/calibration.md shows why the first term is estimated in three ways.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from auxtag.measures.dunnett import critical_values

Counts = NDArray[np.int64]
"""A metric's numerator and denominator, along the last axis."""
Doubles = NDArray[np.float64]

# A candidate's own variance is never used alone, which is worth this many degrees of freedom.
BORROWED_FREEDOM = 2
# In a mean, no candidate's variance counts as more than this many times the median.
OUTLYING = 3
# The share of alpha that goes to the intervals from each candidate's own runs alone.
SHARE_ALONE = 1 / 3
FEWEST_DOCUMENTS = 5


@dataclass(frozen=True, kw_only=True)
class Uncertainty:
    """How far measured differences [..., candidates] may be from the true ones, in points."""

    own: Doubles
    """The variance of each candidate's difference from seed to seed."""
    pooled: Doubles
    """That variance if all systems are equally noisy, from the table of systems by seeds."""
    sampling: Doubles
    sampling_noise: Doubles
    """Half the variance of `sampling`, which is itself an estimate."""
    units: int
    others: Sequence["Uncertainty"] = ()
    """The uncertainties of the study's other baselines and their candidates, on the same seeds."""

    def half_width(self, seeds: int, *, comparisons: int, alpha: float) -> Doubles:
        """Give the half-widths [..., candidates] of intervals that all hold together.

        Pooling gives narrow intervals, but too narrow if one system is noisier than the rest. So
        each interval is the widest of the pooled one and those for two kinds of exception.

        Args:
            seeds: The number of runs of each system.
            comparisons: The number of intervals that must hold together.
            alpha: The chance that any of them fails.
        """
        study = self._with_others()
        freedom = seeds - 1
        measured = study.own.shape[-1]
        elsewhere = len(self.others)
        borrowed = min(BORROWED_FREEDOM, comparisons - 1 + elsewhere, (measured - 1) * freedom)
        noisy_candidate = self.reach(self.own / seeds, freedom + borrowed, comparisons, alpha)
        if comparisons == 1 and not elsewhere:
            return noisy_candidate  # the paired t interval, which is exact
        overall = study.mean(most=OUTLYING)
        mean = self.mean(most=OUTLYING)
        alike = overall.reach(overall.pooled / seeds, measured * freedom, comparisons, alpha)
        # A noisy baseline moves all differences together, which makes them one comparison.
        borrowed = min(BORROWED_FREEDOM, elsewhere)
        noisy_baseline = mean.reach(mean.own / seeds, freedom + borrowed, 1, alpha)
        widest = np.maximum(noisy_candidate, np.maximum(alike, noisy_baseline))
        # What is plain from a candidate's own runs must not be hidden by other candidates' noise.
        alone = self.reach(self.own / seeds, freedom, 1, alpha * SHARE_ALONE / comparisons)
        return np.minimum(widest, alone)

    def _with_others(self) -> "Uncertainty":
        """Join the candidates of all the study's baselines along the last axis."""

        def joined(name: str) -> Doubles:
            parts = (np.broadcast_to(getattr(p, name), p.own.shape) for p in (self, *self.others))
            return np.concatenate(list(parts), axis=-1)

        return Uncertainty(
            own=joined("own"),
            pooled=joined("pooled"),
            sampling=joined("sampling"),
            sampling_noise=joined("sampling_noise"),
            units=self.units,
        )

    def projected(self, *, seeds: int, more: int, folds: int) -> "Uncertainty":
        """Project from so many `seeds` on rotating `folds` to `more` seeds.

        Among those, more pairs share a fold. What `sampling` gains by that, the scatter from seed
        to seed loses.
        """

        def sharing(seeds: int) -> float:
            each = np.bincount(np.arange(seeds) % folds)
            return float((each * (each - 1)).sum() / (seeds * (seeds - 1)))

        growth = sharing(more) / sharing(seeds) if seeds > folds else 1
        moved = np.minimum(self.own, (growth - 1) * self.sampling)
        return replace(
            self,
            own=self.own - moved,
            pooled=np.maximum(0, self.pooled - moved.mean(axis=-1, keepdims=True)),
            sampling=self.sampling + moved,
            others=[other.projected(seeds=seeds, more=more, folds=folds) for other in self.others],
        )

    def mean(self, *, most: float = 1e9) -> "Uncertainty":
        """Average over the candidates, none of which counts for more than `most` medians."""
        limit = most * np.median(self.own, axis=-1, keepdims=True)
        weights = np.where(self.own > limit, limit / np.maximum(self.own, 1e-300), 1)

        def mean(values: Doubles) -> Doubles:
            return np.asarray(values.mean(axis=-1, keepdims=True))

        own = mean(weights * self.own)
        return replace(
            self,
            own=own,
            pooled=mean(self.pooled) * own / np.maximum(mean(self.own), 1e-300),
            sampling=mean(weights * self.sampling),
            sampling_noise=mean(weights**2 * self.sampling_noise),
        )

    def reach(self, from_seeds: Doubles, freedom: int, comparisons: int, alpha: float) -> Doubles:
        """Give the half-widths under one estimate of the variance that seeds bring.

        Args:
            from_seeds: That variance of each mean difference [..., candidates].
            freedom: The estimate's degrees of freedom.
            comparisons: The number of intervals that must hold together.
            alpha: The chance that any of them fails.
        """
        error, freedoms = self._error(from_seeds, freedom)
        return error * critical_values(comparisons, freedoms, alpha)

    def detectable(self, seeds: int, *, comparisons: int, alpha: float) -> Doubles:
        """Find the true difference whose `half_width` would exclude zero four times in five."""
        error, freedoms = self._error(self.own / seeds, seeds - 1)
        slack: Doubles = error * stats.t.ppf(0.8, freedoms)
        return self.half_width(seeds, comparisons=comparisons, alpha=alpha) + slack

    def _error(self, from_seeds: Doubles, freedom: int) -> tuple[Doubles, Doubles]:
        """Give the standard error, and its degrees of freedom (Satterthwaite).

        Few seeds mostly understate their variance, and so its share in those: it is counted high.
        """
        high = from_seeds * (1 + 2 / freedom)
        noise = np.maximum(high**2 / freedom + self.sampling_noise, 1e-300)
        freedoms = np.clip((high + self.sampling) ** 2 / noise, 1, max(1, self.units - 1))
        return np.sqrt(from_seeds + self.sampling), freedoms


def scores_of(counts: Counts) -> Doubles:
    """Turn counts [..., units, 2] into percentages [...]."""
    totals = counts.sum(axis=-2)
    scores: Doubles = 100 * totals[..., 0] / np.maximum(totals[..., 1], 1)
    return scores


def uncertainty(counts: Counts, *, folds: int = 1) -> Uncertainty:
    """Estimate the uncertainty of each later system's difference from the first.

    Args:
        counts: Counts [..., systems, seeds >= 2, units, 2]. Units are the parts of the test set
            that are independent: sentences or documents.
        folds: The number of rotating folds. A seed has zeros for the units of the other folds. The
            scatter from seed to seed then holds most of the sample's noise, and `sampling` the
            part that seeds on one fold share.
    """
    systems, seeds, units, _ = counts.shape[-4:]
    scores = scores_of(counts)
    errors = scores - scores.mean(axis=-1, keepdims=True)
    errors -= errors.mean(axis=-2, keepdims=True)
    residual = (errors**2).sum(axis=(-1, -2))[..., None] / ((systems - 1) * (seeds - 1))

    # A score's variance over resampled units is the sum of their squared influences on it.
    numerators, denominators = counts[..., 0], counts[..., 1]
    totals = np.maximum(denominators.sum(axis=-1, keepdims=True), 1)
    influences = (100 * numerators - scores[..., None] * denominators) / totals
    differences = influences[..., 1:, :, :] - influences[..., :1, :, :]
    # Products of two different seeds keep only what lasts from seed to seed. Squares would add the
    # seeds' noise on single units, which the scores' own variance has already counted.
    products = differences.sum(axis=-2) ** 2 - (differences**2).sum(axis=-2)
    products *= units / folds / max(1, units / folds - 1) / (seeds * (seeds - 1))
    return Uncertainty(
        own=(scores[..., 1:, :] - scores[..., :1, :]).var(axis=-1, ddof=1),
        pooled=2 * residual,
        sampling=np.maximum(0, products.sum(axis=-1)),
        sampling_noise=units * products.var(axis=-1) / 2,
        units=units - folds + 1,  # Each fold's own score takes one degree of freedom.
    )


def score_interval(counts: Counts, *, alpha: float = 0.05) -> tuple[float, float]:
    """Give the interval of one model's score over other test samples, from counts [units, 2].

    This is Wilson's interval for as many independent trials as would give the score's variance
    (Korn & Graubard 1998), which stays within 0 to 100 and keeps a width at either end.
    """
    counts = counts[counts[:, 1] > 0]
    units = len(counts)
    if units < 2:
        return 0.0, 100.0
    numerators, denominators = counts.T
    share = numerators.sum() / denominators.sum()
    variance = (numerators - share * denominators).var(ddof=1) * units / denominators.sum() ** 2
    trials = share * (1 - share) / variance if variance > 1e-12 else units
    pull = stats.t.ppf(1 - alpha / 2, units - 1) ** 2 / trials
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = (np.array([-reach, reach]) + share + pull / 2) / (1 + pull)
    return 100 * float(np.clip(low, 0, share)), 100 * float(np.clip(high, share, 1))


def units_of(documents: Sequence[int | None]) -> NDArray[np.int64] | None:
    """Number each sentence's document from 0, or give `None` if too few are marked to resample."""
    if len(set(documents) - {None}) < FEWEST_DOCUMENTS:
        return None
    # A sentence with no document is a unit of its own.
    numbers = [-1 - place if number is None else number for place, number in enumerate(documents)]
    _, units = np.unique(numbers, return_inverse=True)
    return units


def by_unit(counts: Counts, units: NDArray[np.int64] | None) -> Counts:
    """Sum counts [..., sentences, 2] within each of the `units` [sentences] from `units_of`."""
    if units is None:
        return counts
    order = np.argsort(units, kind="stable")
    _, starts = np.unique(units[order], return_index=True)
    return np.add.reduceat(counts[..., order, :], starts, axis=-2)
