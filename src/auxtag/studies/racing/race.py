"""Running a race's heats, which are stored as they end, and choosing its final."""

import logging
import math
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from statistics import fmean

from auxtag.exceptions import AuxtagError
from auxtag.steps.executors import OutOfTime
from auxtag.studies.racing.halving import FEWEST_SEEDS, Schedule
from auxtag.studies.racing.heats import HeatRunner
from auxtag.studies.results.advice import count, some
from auxtag.studies.results.folder import StudyFolder
from auxtag.studies.results.records import Heat, Race

logger = logging.getLogger(__name__)


class Racing:
    """Runs a race's heats, none of which goes on into the time that the final needs.

    Args:
        race: The race so far, which gains its heats and its final in place.
        schedule: The budget and the estimated costs.
        runner: Trains the systems of a heat.
        end: The monotonic time by which the final must end.
    """

    def __init__(self, race: Race, schedule: Schedule, runner: HeatRunner, *, end: float) -> None:
        self.race = race
        self.estimated = schedule
        self.runner = runner
        self.end = end

    def run(self, folder: StudyFolder) -> None:
        """Run the remaining heats and choose the final, storing the race after each."""
        race = self.race
        lost = 0.0
        while True:
            heat = self._schedule().next_heat(race.heats)
            if heat is None:
                break
            start = time.monotonic()
            ended = self._whole(heat) if race.heats else self._first(heat)
            if ended is None:
                lost = time.monotonic() - start
                break
            if not ended.scores:
                raise AuxtagError("every candidate failed in its heat; see the warnings above")
            ended.seconds = time.monotonic() - start
            race.heats.append(ended)
            folder.write_race(race)
            self.runner.forget(set(ended.systems) - set(ended.survivors))
        schedule = replace(self._schedule(), budget=self.estimated.budget - lost)
        final = schedule.final(race.heats)
        race.final = final
        folder.write_race(race)
        self.runner.forget(schedule.costs)
        seeds = count(final.seeds, "fresh seed")
        logger.info("the final: %s, on %s", ", ".join(final.systems), seeds)

    def _first(self, planned: Heat) -> Heat:
        """Run the first heat, starting with the epochs that any first heat has.

        Those are timed before the rest is planned, since an estimate can be a third off.
        """
        short = planned.model_copy(update={"seeds": 1, "epochs": self.estimated.fewest_epochs})

        def deadline() -> float:
            # There is no final without one candidate's score, and no model without one seed.
            return self._leaving(short.systems, seeds=1) if self._read(short) else math.inf

        try:
            self._train(short, deadline)
        except OutOfTime:
            late = [name for name in short.systems if name not in self._read(short)]
            logger.warning("time ran out in the first heat, so %s went untried", some(late))
            return short
        heat = self._schedule().next_heat(()) or short
        if (heat.seeds, heat.epochs) > (short.seeds, short.epochs):
            return self._whole(heat) or short
        return short.model_copy(update={"keep": heat.keep})

    def _whole(self, heat: Heat) -> Heat | None:
        """Run a heat and return it with its scores, or give `None` if time ran out."""
        with suppress(OutOfTime):
            self._train(heat, lambda: self._leaving(heat.systems, seeds=FEWEST_SEEDS))
            return heat
        logger.info("that heat is given up, to leave time for the final")
        return None

    def _train(self, heat: Heat, deadline: Callable[[], float]) -> None:
        logger.info(
            "heat %d: %d candidates on %s, to epoch %d of %d",
            len(self.race.heats) + 1,
            len(heat.systems),
            count(heat.seeds, "seed"),
            heat.epochs,
            self.estimated.epochs,
        )
        with self.runner.executor.until(deadline):
            self.runner.run(heat.systems, seeds=heat.seeds, epochs=heat.epochs)
        self._read(heat)

    def _read(self, heat: Heat) -> Mapping[str, float]:
        """Note the scores and the speeds of the systems that have finished it so far."""
        standings = self.runner.standings(heat.systems, seeds=heat.seeds, epochs=heat.epochs)
        self.race.epoch_seconds |= {name: s.epoch_seconds for name, s in standings.items()}
        heat.scores = {name: fmean(standing.scores) for name, standing in standings.items()}
        return heat.scores

    def _leaving(self, field: Sequence[str], *, seeds: int) -> float:
        """Find the deadline that leaves time for a final on these seeds and the epoch under way."""
        schedule = self._schedule()
        return self.end - schedule.reserve(field, seeds) - max(schedule.costs[n] for n in field)

    def _schedule(self) -> Schedule:
        return self.estimated.corrected(self.race.epoch_seconds)
