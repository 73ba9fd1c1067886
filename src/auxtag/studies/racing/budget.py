"""Keeping a study to its budget: by a plan that fits it, and by a deadline in case that is wrong.

The clock alone decides where a study stops, and all systems lose the same seeds. So the verdicts
are those of a study that was planned with fewer.
"""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import chain, takewhile

from auxtag.durations import spelt
from auxtag.exceptions import AuxtagError
from auxtag.migrations import upgraded_race
from auxtag.steps.executors import Executor, OutOfTime
from auxtag.studies.design.plan import Plan
from auxtag.studies.encoding import PendingEncoding
from auxtag.studies.estimate import estimate, stopwatch_for
from auxtag.studies.racing.halving import Schedule
from auxtag.studies.racing.heats import HeatRunner
from auxtag.studies.racing.race import Racing
from auxtag.studies.results.folder import StudyFolder
from auxtag.studies.results.records import Final, Race

logger = logging.getLogger(__name__)

WORKER_SECONDS = 8
"""The time that a new process takes to import PyTorch and load the kernels."""
FIXED_SECONDS = 4
SPARE_SHARE = 0.03
"""Both are kept back, for Python's start and end, the report's plots and a busy machine."""
LEEWAY = 1.15
"""A plan still ends before the deadline if it takes this many times its estimate."""


class Budget:
    """Fits a study into a length of time, counting the heats that it ran earlier.

    Args:
        plan: The whole study.
        folder: Its folder, which must have been claimed.
        executor: Where its steps are carried out.
        seconds: The time that the study may take.
        began: The monotonic time from which that is counted.
    """

    def __init__(
        self, plan: Plan, folder: StudyFolder, executor: Executor, *, seconds: float, began: float
    ) -> None:
        self.plan = plan
        self.folder = folder
        self.executor = executor
        self.seconds = seconds
        self.began = began
        self.stopwatch = stopwatch_for(plan, executor)
        self.can_be_kept = True

    def spend(self, complete: Callable[[Plan], None]) -> None:
        """Race the candidates if the whole plan does not fit, and complete what does.

        Args:
            complete: Carries out a plan. If time runs out, it gets one with nothing to train.
        """
        plan = self._narrowed()
        try:
            # Without one seed there would be no model.
            with self.executor.until(lambda: self._end if self._whole_seeds(plan) else math.inf):
                complete(plan)
        except OutOfTime:
            complete(self._cut(plan))

    def _narrowed(self) -> Plan:
        """Narrow the plan to the finalists of a race, unless the whole plan fits."""
        plan = self.plan
        race = self.folder.read_race()
        if race:
            race = upgraded_race(race, plan)
        if race is None or race.identity != plan.identity:
            race = Race(identity=plan.identity, budget=self.seconds)
        if race.final is None:
            encoding = PendingEncoding(plan, self.folder, workers=self.executor.workers)
            if not race.heats and not self._needs_race():
                return plan
            encoding.carry_out()
            schedule = replace(self._schedule, budget=self._left() / LEEWAY)
            runner = HeatRunner(plan, self.folder, self.executor)
            # A heat that is given up takes its workers along.
            Racing(race, schedule, runner, end=self._end - self._starting).run(self.folder)
        return plan.narrowed(race)

    def _needs_race(self) -> bool:
        """Tell whether a race is needed, and tell the user if not even the smallest study fits."""
        plan = self.plan
        planned = estimate(plan, self.folder, self.stopwatch, workers=self.executor.workers)
        if not planned.seconds:
            return False
        schedule = self._schedule
        candidates = [system.name for system in plan.systems[1:]]
        whole = planned.seconds + schedule.control_seconds(candidates, len(plan.seeds))
        left = self._left()
        if whole <= left:
            logger.info("the whole study fits in the budget, so there is no race")
            return False
        race = planned.encoding_seconds + schedule.sure_budget
        smallest = min(whole, race)
        if smallest > left:
            aside = self.seconds * (1 - SPARE_SHARE) - left
            least = (aside + LEEWAY * smallest) / (1 - SPARE_SHARE)
            complaint = (
                f"a budget of {spelt(self.seconds)} is too little: the smallest study of these "
                f"systems needs about {spelt(least)} here"
            )
            bare = replace(schedule, overheads={}, controls=False).least_budget
            if min(planned.seconds, planned.encoding_seconds + bare) > self.seconds:
                raise AuxtagError(f"{complaint}; give more time or fewer --epochs")
            logger.warning("%s; that study is run, and may end late", complaint)
            self.can_be_kept = False
        return race < whole

    def _cut(self, plan: Plan) -> Plan:
        """Cut a plan to its whole seeds, with no controls. The folder keeps the race as planned."""
        names = [system.name for system in plan.systems[1:] if not system.dropped]
        seeds = self._whole_seeds(plan)
        race = plan.race or Race(
            identity=plan.identity,
            budget=self.seconds,
            final=Final(systems=names, seeds=len(plan.seeds)),
        )
        self.folder.write_race(race)
        logger.warning(
            "time ran out with %d of %d seeds%s; the same command carries on from here",
            seeds,
            len(plan.seeds),
            " and no controls" if plan.options.controls else "",
        )
        plan = replace(plan, options=plan.options.model_copy(update={"controls": False}))
        return plan.narrowed(race.model_copy(update={"final": Final(systems=names, seeds=seeds)}))

    def _whole_seeds(self, plan: Plan) -> int:
        """Count the seeds, from the first on, that every system has finished or failed."""

        def is_whole(place: int) -> bool:
            runs = chain.from_iterable(s.runs[place] for s in plan.systems if not s.dropped)
            steps = chain.from_iterable(plan.steps[run.key] for run in runs)
            return all(step in self.executor.failed or self.folder.has(step) for step in steps)

        return len(list(takewhile(is_whole, range(len(plan.seeds)))))

    def _left(self) -> float:
        """Compute the seconds that are left for encoding and runs."""
        aside = self._starting + self._closing
        return self.began + self.seconds - aside - time.monotonic()

    @property
    def _end(self) -> float:
        """The monotonic time by which all training and scoring must end."""
        return self.began + self.seconds - self._closing if self.can_be_kept else math.inf

    @cached_property
    def _closing(self) -> float:
        """The seconds for the epoch or scoring under way, the verdicts, the model and the page."""
        runs = [system.first_run for system in self.plan.systems]
        watch = self.stopwatch
        last = max(max(watch.epoch_seconds(run), watch.overhead(run).scoring) for run in runs)
        spare = FIXED_SECONDS + SPARE_SHARE * self.seconds
        return last + watch.reporting_seconds(runs[0]) + spare

    @property
    def _starting(self) -> float:
        """The seconds until the workers are ready, once the runs have been timed."""
        new_processes = WORKER_SECONDS if self.executor.workers > 1 else 0
        return self.stopwatch.loading_seconds + new_processes

    @cached_property
    def _schedule(self) -> Schedule:
        plan = self.plan
        watch = self.stopwatch
        runs = {system.name: system.first_run for system in plan.systems}
        epochs = plan.systems[0].first_run.sized.epochs
        tests = plan.other_tests.values()
        return Schedule(
            budget=self.seconds,
            costs={n: watch.epoch_seconds(r) * r.sized.epochs / epochs for n, r in runs.items()},
            overheads={name: watch.overhead(run, tests) for name, run in runs.items()},
            controls=plan.options.controls,
            epochs=epochs,
            seeds=len(plan.seeds),
            workers=self.executor.workers,
            primary=plan.primary,
        )
