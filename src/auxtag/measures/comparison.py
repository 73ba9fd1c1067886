"""Whether one tagger beats another on the same gold labels."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
from scipy import stats

from auxtag.data.corpus import Sentence
from auxtag.data.units import units_in
from auxtag.measures.intervals import Counts, by_unit, units_of
from auxtag.measures.scores import Guesses, Metric, deciding_metric, evaluate, sentence_counts
from auxtag.runtime.schemes import Scheme

Verdict = Literal["helps", "hurts", "no effect", "undecided"]

MARGIN = 0.5
"""A difference within so many points of zero is no effect, as in a study."""
_ALPHA = 0.04
"""A little under 5%, which is what the approximation needs on few documents."""


@dataclass(frozen=True, kw_only=True)
class Change:
    """The F1 of one type of span, or of one label."""

    gold: int
    old: float
    new: float
    delta: float


@dataclass(frozen=True, kw_only=True)
class CompareResult:
    """Scores are in percent, and differences are the new less the old."""

    metric: Metric
    old: float
    new: float
    delta: float
    interval: tuple[float, float]
    """Holds the difference on other such text 95% of the time."""
    verdict: Verdict
    """What going from the old to the new does."""
    types: dict[str, Change]
    sentences: int
    """Those that were scored."""
    learnt: int = 0
    """The sentences that were left out, because one of the models has learnt them."""

    def to_dict(self) -> dict[str, Any]:
        """Give the fields as JSON values."""
        return asdict(self) | {"interval": list(self.interval)}

    def __repr__(self) -> str:
        low, high = self.interval
        return (
            f"<CompareResult: {self.metric} {self.old:.1f} to {self.new:.1f}, "
            f"{self.delta:+.1f} [{low:+.1f}, {high:+.1f}], {self.verdict}>"
        )


def compared(
    gold: Sequence[Sentence],
    old: Guesses,
    new: Guesses,
    *,
    outside: str | None,
    scheme: Scheme | None,
) -> CompareResult:
    """Compare two sets of predictions. All labels have the standard spelling."""
    metric = deciding_metric(scheme, outside)
    counts = np.array([sentence_counts(gold, each, metric, outside=outside) for each in (old, new)])
    delta, reach = difference(by_unit(counts, units_of(units_in(gold))))
    before, after = (evaluate(gold, each, outside=outside, scheme=scheme) for each in (old, new))
    tables = [scores.span_types if scheme else scores.labels for scores in (before, after)]
    types = {}
    for name, row in (tables[0] | tables[1]).items():
        earlier, later = (table[name].f1 if name in table else 0.0 for table in tables)
        types[name] = Change(gold=row.gold, old=earlier, new=later, delta=later - earlier)
    return CompareResult(
        metric=metric,
        old=getattr(before, metric),
        new=getattr(after, metric),
        delta=delta,
        interval=(max(-100.0, delta - reach), min(100.0, delta + reach)),
        verdict=verdict_of(delta, reach, MARGIN),
        types=types,
        sentences=len(gold),
    )


def difference(counts: Counts) -> tuple[float, float]:
    """Give the second score less the first, and half the width of its 95% interval.

    The variance is that of each unit's influence on the difference. Where a few units make up most
    of it, it is itself unsure, and gets fewer degrees of freedom (Satterthwaite). One imagined
    mistake on each side keeps two taggers that agree on a small sample from being called equal.

    Args:
        counts: [2, units, 2]: a metric's numerator and denominator in each independent unit.
    """
    counts = counts[:, counts[..., 1].any(axis=0)]
    units = counts.shape[1]
    numerators, denominators = counts[..., 0], counts[..., 1]
    totals = np.maximum(1, denominators.sum(axis=1, keepdims=True))
    scores = 100 * numerators.sum(axis=1, keepdims=True) / totals
    delta = float(scores[1, 0] - scores[0, 0])
    if units < 2:
        return delta, np.inf
    old, new = (100 * numerators - scores * denominators) / totals
    squares = np.append((new - old) ** 2 * units / (units - 1), (200 / totals) ** 2)
    variance = squares.sum()
    freedom = min(units - 1, 2 * variance**2 / (squares**2).sum())
    return delta, float(stats.t.ppf(1 - _ALPHA / 2, freedom) * np.sqrt(variance))


def verdict_of(delta: float, half_width: float, margin: float) -> Verdict:
    """Judge a difference by the interval that reaches `half_width` to either side of it.

    An interval that holds zero means no effect if it lies within `margin` of zero.
    """
    # Runs that agree to the last digit have learnt nothing, or met too easy a test set.
    if half_width < 1e-9:
        return "undecided"
    if abs(delta) > half_width:
        return "helps" if delta > 0 else "hurts"
    return "no effect" if abs(delta) + half_width <= margin else "undecided"
