"""Simulated studies in which no candidate has any effect.

The method under test
---------------------
On each seed, all systems start from the same shared weights, see the main task's batches in the
same order with the same dropout, and are offered the same number of main-task updates. Each run's
checkpoint is chosen on dev. For K seeds and k candidates, an interval is the difference plus or
minus c * sqrt(s2 / K + v).

v comes from the choice of test data. A score is a ratio of sums, so each document or sentence has
a linear influence on it. v sums, over those units, the product of their influences on the
difference under two different seeds. With no seed noise, it equals the variance of a bootstrap.

s2 is the variance of the difference from seed to seed. The widest of three intervals is taken:

    In case                    s2                         Degrees of freedom     c
    systems are equally noisy  pooled, systems by seeds   k (K - 1)              Dunnett's
    this candidate is noisier  its own                    K - 1, up to 2 more    Dunnett's
    the baseline is noisier    the mean over candidates   K - 1                  Student's

The first and third average over the candidates, v too, with none counting as more than three times
the median. No interval is wider than the candidate's own paired t interval at a third of the risk
with Bonferroni's correction, so one collapsed run cannot hide another system's gain.
Satterthwaite's formula joins the degrees of freedom of s2 and v. A single comparison, such as that
of a primary candidate, gets the paired t interval. `designs` has the rules for other designs.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from auxtag.measures.intervals import by_unit, scores_of
from auxtag.studies.racing.halving import Schedule
from auxtag.studies.results.records import BASELINE, Heat

SENTENCES = 120


@dataclass(frozen=True)
class World:
    """How noisy each part of a study is. An ordinary system's seeds scatter by one point."""

    baseline: float = 1.0
    candidate: float = 1.0
    """The scatter of the first fifth of the candidates, and of one at least."""
    spread: float = 1.0
    """Each system's scatter is also multiplied by a random factor within this and its inverse."""
    test_sample: float = 0.3
    """The scatter of a system's mean score over test sets."""
    noisy_systems: int = 0
    """So many of the first systems, the baseline included, have three times the scatter."""
    documents: int | None = None
    """With this many, a system does well or badly on a document as a whole."""


WORLDS = {
    "equal noise": World(),
    "mostly test noise": World(test_sample=1.5),
    "12 documents": World(test_sample=1.5, documents=12),
    "noisy candidates": World(candidate=3),
    "wild candidates": World(candidate=10),
    "noisy baseline": World(baseline=3),
    "quiet baseline": World(baseline=1 / 3),
    "all differ": World(spread=2),
}


def noisy(candidates: int) -> int:
    return max(1, candidates // 5)


def documents(world: World) -> NDArray[np.int64] | None:
    return np.arange(SENTENCES) % world.documents if world.documents else None


def simulate(
    rng: np.random.Generator, world: World, *, studies: int, candidates: int, seeds: int
) -> NDArray[np.int64]:
    """Counts [studies, systems, seeds, sentences, 2], in sentences of very unequal length."""
    shape = studies, 1 + candidates, seeds, SENTENCES

    def normal(*varying: int) -> NDArray[np.float32]:
        sizes = [size if axis in (0, *varying) else 1 for axis, size in enumerate(shape)]
        return rng.standard_normal(sizes, np.float32)

    scatter = world.spread ** rng.uniform(-1, 1, (*shape[:2], 1, 1)).astype(np.float32)
    scatter[:, 0] *= world.baseline
    scatter[:, 1 : 1 + noisy(candidates)] *= world.candidate
    scatter[:, : world.noisy_systems] *= 3
    lengths = rng.geometric(0.2, (studies, 1, 1, SENTENCES)).astype(np.float32)
    # A sentence's noise shrinks with its length, and all sentences' together has a scatter of one.
    per_sentence = np.sqrt(lengths.sum(axis=-1, keepdims=True) / lengths)
    affinity = per_sentence * normal(1, 3)
    if (numbers := documents(world)) is not None:
        affinity = np.sqrt(world.documents, dtype=np.float32) * normal(1, 3)[..., numbers]
    points = (
        (60 + 2 * normal(2) + 10 * normal(3))  # lucky seeds and easy sentences, alike for all
        + world.test_sample * affinity
        + scatter * 0.5**0.5 * (normal(1, 2) + per_sentence * normal(1, 2, 3))
    )
    counts = np.empty((*shape, 2), np.int64)
    counts[..., 0], counts[..., 1] = 100 * lengths * points, 10_000 * lengths
    return counts


def simulate_race(
    rng: np.random.Generator,
    world: World,
    *,
    studies: int,
    candidates: int,
    share: float,
    fresh: bool,
) -> NDArray[np.int64]:
    """The finals' counts [studies, systems, seeds, units, 2], for a share of a 5-seed grid's cost.

    Every other sentence or document is dev data, so a lucky seed is lucky on dev and test alike.
    Unless the final's seeds are `fresh`, it begins with those of the heats.
    """
    seeds, epochs, names = 5, 20, [BASELINE, *map(str, range(candidates))]
    budget = share * len(names) * seeds * epochs
    schedule = Schedule(budget=budget, costs=dict.fromkeys(names, 1), epochs=epochs, seeds=seeds)
    counts = simulate(rng, world, studies=studies, candidates=candidates, seeds=2 * seeds)
    units = by_unit(counts, documents(world))
    dev, test = scores_of(units[..., ::2, :]), units[..., 1::2, :]

    # Systems cost alike, so all studies have heats of the same sizes, and only the names differ.
    heats: list[Heat] = []
    field, each, trained = np.tile(np.arange(1, len(names)), (studies, 1)), np.c_[:studies], 0
    while heat := schedule.next_heat(heats):
        ranking = np.argsort(-dev[each, field, : heat.seeds].mean(axis=-1))
        field = field[each, ranking[:, : heat.keep]]
        heat.scores = {name: -place for place, name in enumerate(heat.systems)}
        heat.seconds = len(heat.systems) * (heat.seeds * heat.epochs - trained)
        trained = heat.seeds * heat.epochs
        heats.append(heat)
    final = schedule.final(heats)
    finalists = np.insert(field[:, : len(final.systems)], 0, 0, axis=1)
    return test[each, finalists, fresh * seeds : fresh * seeds + final.seeds]
