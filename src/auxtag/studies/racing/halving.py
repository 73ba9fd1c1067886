"""How a race spends its budget: heats of successive halving, and then a final. Pure functions.

Heats see dev scores alone, and the final has seeds of its own. So its test scores know nothing of
how the finalists were picked, and its intervals need to cover only the finalists.
"""

import dataclasses
import math
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Self

from auxtag.durations import Overhead, wall_seconds
from auxtag.studies.results.records import BASELINE, Final, Heat

FINAL_SHARE = 1 / 2
SOUND_SEEDS = 3
"""The fewest seeds that the final should have."""
FEWEST_SEEDS = 2
"""The final's seeds as a last resort, since two estimate the test sample's noise poorly."""
SHORTEST_HEAT = 1 / 3
"""A heat's least share of the epochs. Earlier scores tell who starts fast, not who ends well."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Schedule:
    """The budget and the costs from which a race's heats and final are planned.

    All times are in seconds. The field is the candidates that still compete for the final.
    """

    budget: float
    """The time for all heats and the final."""
    costs: Mapping[str, float]
    """The time of one epoch, for the baseline and each candidate."""
    epochs: int
    """The epochs of a whole run."""
    seeds: int
    """The most seeds that a heat or the final may have."""
    workers: int = 1
    primary: str | None = None
    """A candidate that goes straight to the final."""
    overheads: Mapping[str, Overhead] = dataclasses.field(default_factory=dict)
    controls: bool = False
    """Whether each finalist may be trained again, as its own control."""

    @property
    def least_budget(self) -> float:
        """The time of the shortest race, if its finalist has the usual cost."""
        return self._shortest_race(min(FEWEST_SEEDS, self.seeds))

    @property
    def sure_budget(self) -> float:
        """The time of the shortest race, whichever candidate wins."""
        return self._shortest_heat + self.reserve(self._field(()), FEWEST_SEEDS)

    def reserve(self, field: Sequence[str], seeds: int) -> float:
        """Compute the time of a final on these seeds, if the dearest of `field` gets there."""
        dearest = sorted(field, key=self._run_seconds)[-1:]
        return self._final_seconds(dearest, 1, min(seeds, self.seeds))

    def control_seconds(self, names: Sequence[str], seeds: int) -> float:
        """Compute the time for controls of these candidates, which is 0 if none are asked for."""
        runs = [self._run_seconds(name) for name in names] * seeds
        return self._wall(runs) if self.controls else 0.0

    @property
    def fewest_epochs(self) -> int:
        """The epochs of the shortest heat."""
        return math.ceil(SHORTEST_HEAT * self.epochs)

    def corrected(self, measured: Mapping[str, float]) -> Self:
        """Put in the measured time of an epoch, by system, and scale all other times to match."""
        paces = [seconds / self.costs[name] for name, seconds in measured.items()]
        pace = fmean(paces or [1])
        return dataclasses.replace(
            self,
            costs={name: measured.get(name, pace * cost) for name, cost in self.costs.items()},
            overheads={n: Overhead(*(pace * s for s in own)) for n, own in self.overheads.items()},
        )

    def next_heat(self, heats: Sequence[Heat]) -> Heat | None:
        """Plan the heat to run after these, or give `None` if it is time for the final.

        The time for heats is shared equally among as many halvings as lead to the finalists. Where
        that is too little to take the runs any further, there are fewer heats that cut deeper.
        """
        field = self._field(heats)
        places = self._places
        if len(field) <= places:
            return None
        reserved = max(
            self.reserve(field, FEWEST_SEEDS),
            self._final_seconds(field, places, self._fewest_seeds),
            min(self._final_seconds(field, places, self.seeds), FINAL_SHARE * self.budget),
        )
        left = self._left(heats) - reserved
        reached = (heats[-1].seeds, heats[-1].epochs) if heats else (0, 0)
        further = [stage for stage in self._stages() if stage > reached]
        halvings = math.ceil(math.log2(len(field) / places))
        for rounds in range(halvings, 0, -1):
            costs = {stage: self._heat_seconds(field, stage, after=reached) for stage in further}
            affordable = [stage for stage in further if costs[stage] <= left / rounds]
            # There is no ranking without a first heat, whatever it costs.
            if affordable or (rounds == 1 and not heats):
                seeds, epochs = max(affordable, default=further[0])
                keep = places * (len(field) / places) ** (1 - 1 / rounds)
                return Heat(systems=field, seeds=seeds, epochs=epochs, keep=round(keep))
        return None

    def final(self, heats: Sequence[Heat]) -> Final:
        """Plan a final for the best of the last heat, on as many seeds as the time allows."""
        best = self._field(heats)[: self._places]
        left = self._left(heats)
        while len(best) > 1 and self._final_seconds(best, len(best), self._fewest_seeds) > left:
            best.pop()
        affordable = (
            seeds
            for seeds in range(self._fewest_seeds, self.seeds + 1)
            if self._final_seconds(best, len(best), seeds) <= left
        )
        return Final(
            systems=[name for name in self.costs if name in (*best, self.primary)],
            seeds=max(affordable, default=self._fewest_seeds),
        )

    def _field(self, heats: Sequence[Heat]) -> list[str]:
        """List the candidates that still compete for the final; after a heat, the best first."""
        if heats:
            return heats[-1].survivors
        return [name for name in self.costs if name not in (BASELINE, self.primary)]

    @property
    def _places(self) -> int:
        """The number of finalists: as many as the final's share gives every seed, or else one."""
        field = self._field(())
        share = min(FINAL_SHARE * self.budget, self.budget - self._shortest_heat)
        fitting = (
            places
            for places in range(1, len(field) + 1)
            if self._final_seconds(field, places, self.seeds) <= share
        )
        return max(fitting, default=1)

    @property
    def _fewest_seeds(self) -> int:
        is_affordable = self._shortest_race(SOUND_SEEDS) <= self.budget
        return min(SOUND_SEEDS if is_affordable else FEWEST_SEEDS, self.seeds)

    def _shortest_race(self, seeds: int) -> float:
        """Compute the time of one short heat, and of one finalist on this many seeds."""
        return self._shortest_heat + self._final_seconds(self._field(()), 1, seeds)

    @property
    def _shortest_heat(self) -> float:
        field = self._field(())
        seconds = self._heat_seconds(field, next(self._stages()), after=(0, 0))
        return seconds if len(field) > 1 else 0.0

    def _left(self, heats: Sequence[Heat]) -> float:
        return self.budget - sum(heat.seconds for heat in heats)

    def _stages(self) -> Iterator[tuple[int, int]]:
        """Yield seeds and epochs in the order of their cost: one run grows, then more are added."""
        for epochs in range(self.fewest_epochs, self.epochs + 1):
            yield 1, epochs
        for seeds in range(2, self.seeds + 1):
            yield seeds, self.epochs

    def _heat_seconds(
        self, field: Sequence[str], stage: tuple[int, int], *, after: tuple[int, int]
    ) -> float:
        """Compute the time to take the field from one stage of seeds and epochs to a later one."""
        seeds, epochs = stage
        begun, done = after

        def seconds(name: str, *, is_new: bool) -> float:
            building, teaching, _ = self.overheads.get(name, Overhead())
            to_go = epochs if is_new else epochs - done
            if not to_go:
                return 0
            training = to_go * self.costs[name] + building
            return training + teaching if is_new else training

        return self._wall(
            [seconds(n, is_new=seed >= begun) for seed in range(seeds) for n in field]
        )

    def _final_seconds(self, field: Sequence[str], places: int, seeds: int) -> float:
        """Compute the time of a final with `places` finalists of this field's average cost."""
        rivals = [self._run_seconds(self.primary)] if self.primary else []
        if field:
            rivals += [fmean(map(self._run_seconds, field))] * places
        final = self._wall([self._run_seconds(BASELINE), *rivals] * seeds)
        controls = self._wall(rivals * seeds) if self.controls else 0.0
        return final + controls

    def _run_seconds(self, name: str) -> float:
        return self.epochs * self.costs[name] + sum(self.overheads.get(name, ()))

    def _wall(self, runs: Sequence[float]) -> float:
        return wall_seconds(runs, self.workers)
