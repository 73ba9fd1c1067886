"""How often `auxtag compare` is wrong, in simulation: `python -m benchmarks.comparing`.

A population of documents differs in length and in difficulty. Each trial draws a test set from it,
and a verdict is false if it contradicts the difference on the whole population.
"""

from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np

from auxtag.measures.comparison import MARGIN, difference, verdict_of
from auxtag.measures.intervals import Counts, scores_of
from benchmarks.processes import print_table

POPULATION = 50_000


class Scenario(NamedTuple):
    changed: float
    """The share of spans that the new tagger decides afresh."""
    gain: float = 0
    """How much more often it is right on those."""
    by_document: bool = False
    """Whether it changes whole documents, as where one name comes again and again."""


SCENARIOS = {
    "equal, and often apart": Scenario(0.5),
    "equal, and seldom apart": Scenario(0.02),
    "equal, and apart by the document": Scenario(0.2, by_document=True),
    "just past the margin": Scenario(0.05, gain=0.12),
    "a clear gain": Scenario(0.5, gain=0.12),
}


@cache
def population(scenario: Scenario) -> Counts:
    """Draw the counts [2, documents, 2] of span F1 for the old and the new tagger."""
    rng = np.random.default_rng(0)
    gold = np.ceil(rng.lognormal(2.3, 0.8, POPULATION)).astype(int)
    ease = rng.beta(6, 2, POPULATION)
    if scenario.by_document:
        changed = gold * (rng.random(POPULATION) < scenario.changed)
    else:
        changed = rng.binomial(gold, scenario.changed)
    shared = rng.binomial(gold - changed, ease)
    shared_wrong = rng.binomial(gold - changed - shared, 0.7)
    counts = []
    for gain in (0, scenario.gain):
        own_ease = rng.beta(1.5, 0.5, POPULATION) if scenario.by_document else ease
        right = rng.binomial(changed, np.minimum(1, own_ease + gain))
        wrong = shared_wrong + rng.binomial(changed - right, 0.7)
        counts.append(np.column_stack([2 * (shared + right), gold + shared + right + wrong]))
    return np.array(counts)


def outcomes(scenario: Scenario, documents: int, *, trials: int) -> dict[str, float]:
    """Give the percentages of verdicts that are false and right, and of covering intervals."""
    counts, rng = population(scenario), np.random.default_rng(documents)
    old, new = scores_of(counts)
    true = new - old if scenario.gain else 0
    right = {"helps"} if true else set()
    right |= {"no effect"} if abs(true) <= MARGIN else set()
    found: Counter[str] = Counter()
    for _ in range(trials):
        delta, reach = difference(counts[:, rng.integers(POPULATION, size=documents)])
        verdict = verdict_of(delta, reach, MARGIN)
        found["right" if verdict in right else "false"] += verdict != "undecided"
        found["covering"] += abs(delta - true) <= reach
    return {key: 100 * found[key] / trials for key in ("false", "right", "covering")}


if __name__ == "__main__":
    rows = [
        (name, documents, *outcomes(scenario, documents, trials=4000).values())
        for name, scenario in SCENARIOS.items()
        for documents in (5, 20, 100, 1000)
    ]
    print_table(("Taggers", "Documents", "False, %", "Right, %", "Covering, %"), rows)
