"""Training systems part of the way and scoring them on dev. No test sentence is tagged."""

import math
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import product
from statistics import fmean

from auxtag.progress import metering
from auxtag.steps.executors import Executor
from auxtag.steps.step import Store
from auxtag.steps.training import Train
from auxtag.studies.design.plan import Plan

SEED_OFFSET = 1_000_000
"""The gap from a study's first seed to that of its heats, so that no verdict rests on those."""


@dataclass(frozen=True, kw_only=True)
class Standing:
    """A system's scores and speed, as far as a heat has taken it."""

    scores: list[float]
    """Seed by seed, the dev score of the weights that would be kept if training ended here."""
    epoch_seconds: float


class HeatRunner:
    """Runs heats of a plan's systems. A run carries on from where its last heat left it.

    Epochs are the baseline's. A student, which has its own number, goes the same share of the way.
    """

    def __init__(self, plan: Plan, store: Store, executor: Executor) -> None:
        self.most_seeds = plan.options.seeds
        self.store = store
        self.executor = executor
        self.first_runs = {system.name: system.first_run for system in plan.systems}
        self.epochs = plan.systems[0].first_run.sized.epochs

    def run(self, names: Sequence[str], *, seeds: int, epochs: int) -> dict[str, Standing]:
        """Train these systems on `seeds` seeds up to epoch `epochs`, and give their standings.

        A system that fails on any seed is left out, with a warning.
        """
        steps = [self._step(name, place, epochs) for place in range(seeds) for name in names]
        missing = self.store.missing(steps)
        with (
            metering(f"{len(steps)} short runs") as meter,
            closing(self.executor.run(missing, self.store)) as ended,
        ):
            meter.advance_to(0)
            for done, _ in enumerate(ended, start=1):
                meter.advance_to(done / len(missing))
        return self.standings(names, seeds=seeds, epochs=epochs)

    def standings(self, names: Sequence[str], *, seeds: int, epochs: int) -> dict[str, Standing]:
        """Read the standings of those systems that have come this far on every seed."""
        standings = {}
        for name in names:
            steps = [self._step(name, place, epochs) for place in range(seeds)]
            if all(map(self.store.has, steps)):
                standings[name] = self._standing(steps)
        return standings

    def forget(self, names: Iterable[str]) -> None:
        """Delete these systems' checkpoints."""
        for name, place in product(names, range(self.most_seeds)):
            self.store.checkpoint(self._step(name, place, 1)).unlink(missing_ok=True)

    def _step(self, name: str, place: int, epochs: int) -> Train:
        """Make the training of a system on the heats' seed at `place`, paused after `epochs`."""
        run = self.first_runs[name]
        run = replace(run, seed=run.seed + SEED_OFFSET + place)
        own = math.ceil(epochs * run.sized.epochs / self.epochs)
        return Train(name=name, run=run, pause_after=own)

    def _standing(self, steps: Sequence[Train]) -> Standing:
        records = [step.record(self.store) for step in steps]
        own = fmean(record.seconds / len(record.curve) for record in records)
        return Standing(
            scores=[record.dev_score for record in records],
            epoch_seconds=own * steps[0].run.sized.epochs / self.epochs,
        )
