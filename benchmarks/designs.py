"""False verdicts in simulated studies with stages, rotating folds or conditions.

python -m benchmarks.designs [STUDIES]    gives the figures on these designs in docs/calibration.md

In the worst of the simulated worlds, stages give 5.3% false verdicts, folds 5.7%, and two or four
conditions 5.4%. Each design changes the method that `simulation` describes:

- Stages. Verdicts on 5, 10 and 20 seeds get 60%, 40% and 40% of the risk. The shares can exceed
  the whole, since a later stage mostly repeats the false verdicts of an earlier one.
- Folds. Each seed meets other sentences, so s2 holds most of the sample's noise, and v is the part
  that seeds on the same fold share. As in Bayle et al. (2020), the interval is for the mean over
  these training sets.
- Conditions. The pooled estimate is over all of the study's comparisons. The other two gain a
  degree of freedom for each other baseline's set of comparisons, up to 2 in all. In sharing the
  risk, the comparison of the baselines counts as one more condition.
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from auxtag.data.splits import ROTATING_FOLDS
from auxtag.measures.intervals import Counts, by_unit, scores_of, uncertainty
from auxtag.studies.results.verdicts import ALPHA, STAGES
from benchmarks.processes import print_table
from benchmarks.simulation import WORLDS, World, documents, simulate

AT_ONCE = 100
Design = Callable[[np.random.Generator, World], NDArray[np.bool_]]
"""Whether each of some studies has a false verdict."""


def is_false(*families: Counts, alpha: float = ALPHA, folds: int = 1) -> NDArray[np.bool_]:
    spreads, found = [uncertainty(counts, folds=folds) for counts in families], []
    for counts, spread in zip(families, spreads, strict=True):
        shared = replace(spread, others=[other for other in spreads if other is not spread])
        systems, seeds = counts.shape[1:3]
        reach = shared.half_width(seeds, comparisons=systems - 1, alpha=alpha / len(families))
        means = scores_of(counts).mean(axis=-1)
        found.append((abs(means[:, 1:] - means[:, :1]) > reach).any(axis=1))
    return np.any(found, axis=0)


def _units(rng: np.random.Generator, world: World, candidates: int, seeds: int) -> Counts:
    counts = simulate(rng, world, studies=AT_ONCE, candidates=candidates, seeds=seeds)
    return by_unit(counts, documents(world))


def staged(rng: np.random.Generator, world: World, *, candidates: int) -> NDArray[np.bool_]:
    """Every comparison goes through every stage, which no rule for stopping could outdo."""
    counts = _units(rng, world, candidates, max(STAGES))
    found = [is_false(counts[:, :, :seeds], alpha=ALPHA * share) for seeds, share in STAGES.items()]
    return np.any(found, axis=0)


def rotating(
    rng: np.random.Generator, world: World, *, candidates: int, seeds: int
) -> NDArray[np.bool_]:
    counts = _units(rng, world, candidates, seeds)
    is_tested = (np.c_[:seeds] - np.arange(counts.shape[-2])) % ROTATING_FOLDS == 0
    return is_false(counts * is_tested[..., None], folds=ROTATING_FOLDS)


def varied(
    rng: np.random.Generator, world: World, *, conditions: int, candidates: int, noisy: int
) -> NDArray[np.bool_]:
    """On three seeds, with the first `noisy` conditions three times as noisy."""
    size = 1 + candidates
    counts = _units(rng, replace(world, noisy_systems=noisy * size), conditions * size - 1, 3)
    return is_false(counts[:, ::size], *np.split(counts, conditions, axis=1))


def designs() -> dict[tuple[str, int], Design]:
    found: dict[tuple[str, int], Design] = {}
    for k in (1, 3, 7):
        found["stages of 5, 10 and 20 seeds", k] = partial(staged, candidates=k)
    for seeds in (5, 10):
        for k in (1, 3, 7):
            found[f"{seeds} seeds on rotating folds", k] = partial(
                rotating, candidates=k, seeds=seeds
            )
    for conditions, noisy in ((2, 0), (2, 1), (4, 0), (4, 1), (4, 2)):
        for k in (1, 3):
            terms = {"conditions": conditions, "candidates": k, "noisy": noisy}
            found[f"{conditions} conditions, {noisy} of them noisy", k] = partial(varied, **terms)
    return found


def rate(design: Design, world: World, studies: int) -> float:
    rng = np.random.default_rng(0)
    return 100 * float(np.mean([design(rng, world) for _ in range(studies // AT_ONCE)]))


def main(studies: str = "5000") -> None:
    rows = (
        (*name, *(f"{rate(design, world, int(studies)):.1f}" for world in WORLDS.values()))
        for name, design in designs().items()
    )
    print_table(("design", "candidates", *WORLDS), rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
