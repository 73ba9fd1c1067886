"""How a race spends its budget: heats of successive halving, and then a final. Pure functions.

Heats see dev scores alone, and the final has seeds of its own. So its test scores know nothing of
how the finalists were picked, and its intervals need to cover only the finalists.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from auxtag.durations import wall_seconds
from auxtag.studies.results.records import BASELINE, Final, Heat

FINAL_SHARE = 1 / 2
SOUND_SEEDS, FEWEST_SEEDS = 3, 2
"""Of the final. Two estimate the test sample's noise poorly, and are a last resort."""
SHORTEST_HEAT = 1 / 3
"""As a share of the epochs. Earlier scores tell who starts fast, not who ends well."""


@dataclass(frozen=True, kw_only=True)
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

    @property
    def least_budget(self) -> float:
        return self._shortest_race(min(FEWEST_SEEDS, self.seeds))

    @property
    def fewest_epochs(self) -> int:
        return math.ceil(SHORTEST_HEAT * self.epochs)

    def next_heat(self, heats: Sequence[Heat]) -> Heat | None:
        """The heat to run after these, or `None` if it is time for the final.

        The time for heats is shared equally among as many halvings as lead to the finalists. Where
        that is too little to take the runs any further, there are fewer heats that cut deeper.
        """
        field, places = self._field(heats), self._places
        if len(field) <= places:
            return None
        reserved = max(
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
        best = self._field(heats)[: self._places]
        affordable = (
            seeds
            for seeds in range(self._fewest_seeds, self.seeds + 1)
            if self._final_seconds(best, len(best), seeds) <= self._left(heats)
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
        to_go = [epochs - done * (seed < begun) for seed in range(seeds)]
        return wall_seconds([n * self.costs[name] for n in to_go for name in field], self.workers)

    def _final_seconds(self, field: Sequence[str], places: int, seeds: int) -> float:
        """With `places` finalists that cost what this field does on average."""
        costs = [self.costs[name] for name in (BASELINE, self.primary) if name]
        costs += [fmean(self.costs[name] for name in field)] * places if field else []
        return self.epochs * wall_seconds(costs * seeds, self.workers)
