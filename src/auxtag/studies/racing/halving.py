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
SOUND_SEEDS, FEWEST_SEEDS = 3, 2
"""Of the final. Two estimate the test sample's noise poorly, and are a last resort."""
SHORTEST_HEAT = 1 / 3
"""As a share of the epochs. Earlier scores tell who starts fast, not who ends well."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Schedule:
    budget: float
    """In seconds, as are all times here."""
    costs: Mapping[str, float]
    """Of one epoch, for the baseline and each candidate."""
    epochs: int
    """Of a whole run."""
    seeds: int
    """The most that a heat or the final may have."""
    workers: int = 1
    primary: str | None = None
    """A candidate that goes straight to the final."""
    overheads: Mapping[str, Overhead] = dataclasses.field(default_factory=dict)
    controls: bool = False
    """Whether each finalist may be trained again, as its own control."""

    @property
    def least_budget(self) -> float:
        """For a finalist of the usual cost."""
        return self._shortest_race(min(FEWEST_SEEDS, self.seeds))

    @property
    def sure_budget(self) -> float:
        """The least that will do whichever candidate wins."""
        return self._shortest_heat + self.reserve(self._field(()), FEWEST_SEEDS)

    def reserve(self, field: Sequence[str], seeds: int) -> float:
        """What a final on these seeds needs, if the dearest of the field gets there."""
        dearest = sorted(field, key=self._run_seconds)[-1:]
        return self._final_seconds(dearest, 1, min(seeds, self.seeds))

    def control_seconds(self, names: Sequence[str], seeds: int) -> float:
        return self._wall([self._run_seconds(name) for name in names] * seeds * self.controls)

    @property
    def fewest_epochs(self) -> int:
        return math.ceil(SHORTEST_HEAT * self.epochs)

    def corrected(self, measured: Mapping[str, float]) -> Self:
        """By the costs of epochs that have been run. All else is as far off its estimate."""
        pace = fmean([seconds / self.costs[name] for name, seconds in measured.items()] or [1])
        return dataclasses.replace(
            self,
            costs={name: measured.get(name, pace * cost) for name, cost in self.costs.items()},
            overheads={n: Overhead(*(pace * s for s in own)) for n, own in self.overheads.items()},
        )

    def next_heat(self, heats: Sequence[Heat]) -> Heat | None:
        """The heat to run after these, or `None` if it is time for the final.

        The time for heats is shared equally among as many halvings as lead to the finalists. Where
        that is too little to take the runs any further, there are fewer heats that cut deeper.
        """
        field, places = self._field(heats), self._places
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
        for rounds in range(math.ceil(math.log2(len(field) / places)), 0, -1):
            costs = {stage: self._heat_seconds(field, stage, after=reached) for stage in further}
            affordable = [stage for stage in further if costs[stage] <= left / rounds]
            # There is no ranking without a first heat, whatever it costs.
            if affordable or (rounds == 1 and not heats):
                seeds, epochs = max(affordable, default=further[0])
                keep = places * (len(field) / places) ** (1 - 1 / rounds)
                return Heat(systems=field, seeds=seeds, epochs=epochs, keep=round(keep))
        return None

    def final(self, heats: Sequence[Heat]) -> Final:
        """The best of the last heat, on as many seeds as the time allows."""
        best, left = self._field(heats)[: self._places], self._left(heats)
        while best[1:] and self._final_seconds(best, len(best), self._fewest_seeds) > left:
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
        """The candidates that still compete for the final; after a heat, the best first."""
        if heats:
            return heats[-1].survivors
        return [name for name in self.costs if name not in (BASELINE, self.primary)]

    @property
    def _places(self) -> int:
        """In the final: as many as its share of the budget gives every seed, and one at least."""
        field = self._field(())
        share = min(FINAL_SHARE * self.budget, self.budget - self._shortest_heat)
        fitting = (
            n + 1
            for n in range(len(field))
            if self._final_seconds(field, n + 1, self.seeds) <= share
        )
        return max(fitting, default=1)

    @property
    def _fewest_seeds(self) -> int:
        is_affordable = self._shortest_race(SOUND_SEEDS) <= self.budget
        return min(SOUND_SEEDS if is_affordable else FEWEST_SEEDS, self.seeds)

    def _shortest_race(self, seeds: int) -> float:
        """One short heat, and one finalist on this many seeds."""
        return self._shortest_heat + self._final_seconds(self._field(()), 1, seeds)

    @property
    def _shortest_heat(self) -> float:
        field = self._field(())
        return self._heat_seconds(field, next(self._stages()), after=(0, 0)) * (len(field) > 1)

    def _left(self, heats: Sequence[Heat]) -> float:
        return self.budget - sum(heat.seconds for heat in heats)

    def _stages(self) -> Iterator[tuple[int, int]]:
        """Seeds and epochs, in the order of their cost: one run grows, and then more are added."""
        for epochs in range(self.fewest_epochs, self.epochs + 1):
            yield 1, epochs
        for seeds in range(2, self.seeds + 1):
            yield seeds, self.epochs

    def _heat_seconds(
        self, field: Sequence[str], stage: tuple[int, int], *, after: tuple[int, int]
    ) -> float:
        (seeds, epochs), (begun, done) = stage, after

        def seconds(name: str, *, is_new: bool) -> float:
            building, teaching, _ = self.overheads.get(name, Overhead())
            to_go = epochs - done * (not is_new)
            return to_go and to_go * self.costs[name] + building + teaching * is_new

        return self._wall(
            [seconds(n, is_new=seed >= begun) for seed in range(seeds) for n in field]
        )

    def _final_seconds(self, field: Sequence[str], places: int, seeds: int) -> float:
        """With `places` finalists that cost what this field does on average."""
        rivals = [self._run_seconds(self.primary)] if self.primary else []
        rivals += [fmean(map(self._run_seconds, field))] * places if field else []
        final = self._wall([self._run_seconds(BASELINE), *rivals] * seeds)
        return final + self._wall(rivals * seeds * self.controls)

    def _run_seconds(self, name: str) -> float:
        return self.epochs * self.costs[name] + sum(self.overheads.get(name, ()))

    def _wall(self, runs: Sequence[float]) -> float:
        return wall_seconds(runs, self.workers)
