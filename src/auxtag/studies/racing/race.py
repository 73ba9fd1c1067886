"""Narrowing a plan to what its time budget can confirm, by heats that are stored as they end."""

import logging
import time
from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean

from auxtag.durations import spelt
from auxtag.exceptions import AuxtagError
from auxtag.records import fingerprint
from auxtag.steps.executors import Executor
from auxtag.studies.design.plan import Plan
from auxtag.studies.encoding import Encoding
from auxtag.studies.estimate import estimate, stopwatch_for
from auxtag.studies.racing.halving import Schedule
from auxtag.studies.racing.heats import HeatRunner, Standing
from auxtag.studies.results.advice import count
from auxtag.studies.results.folder import StudyFolder
from auxtag.studies.results.records import Race

logger = logging.getLogger(__name__)


def narrowed(plan: Plan, folder: StudyFolder, executor: Executor, *, began: float) -> Plan:
    """With only the finalists, unless the whole plan fits in the budget.

    The budget counts from the monotonic time `began`, and earlier heats of the same race count too.
    """
    if (budget := plan.options.budget) is None:
        return plan
    race, stopwatch = folder.read_race(), stopwatch_for(plan)
    if race is None or race.identity not in (_identity(plan), _identity(plan, former=True)):
        if estimate(plan, folder, stopwatch, workers=executor.workers).seconds <= budget:
            logger.info("the whole study fits in the budget, so there is no race")
            return plan
        race = Race(identity=_identity(plan), budget=budget)
    if race.final is None:
        runs = {system.name: system.runs[0][0] for system in plan.systems}
        epochs = plan.systems[0].runs[0][0].sized.epochs
        schedule = Schedule(
            budget=budget,
            costs={
                n: stopwatch.epoch_seconds(r) * r.sized.epochs / epochs for n, r in runs.items()
            },
            epochs=epochs,
            seeds=len(plan.seeds),
            workers=executor.workers,
            primary=plan.primary,
        )
        encoding = Encoding(plan, folder, workers=executor.workers)
        if not race.heats and (least := schedule.least_budget + encoding.seconds()) > budget:
            raise AuxtagError(
                f"a budget of {spelt(budget)} is too little: the smallest study of these systems "
                f"takes about {spelt(least)} here; give more time or fewer --epochs"
            )
        encoding.carry_out()
        schedule = replace(schedule, budget=budget - (time.monotonic() - began))
        _run(race, schedule, HeatRunner(plan, folder, executor), folder)
    return plan.narrowed(race)


def _run(race: Race, schedule: Schedule, runner: HeatRunner, folder: StudyFolder) -> None:
    estimated = schedule.costs
    while True:
        schedule = replace(schedule, costs=_corrected(estimated, race.epoch_seconds))
        if (heat := schedule.next_heat(race.heats)) is None:
            break
        start = time.monotonic()
        if not race.heats and (heat.seeds, heat.epochs) > (1, schedule.fewest_epochs):
            # An estimate can be a third off, so the epochs that any first heat has are timed first.
            begun = runner.run(heat.systems, seeds=1, epochs=schedule.fewest_epochs)
            timed = replace(schedule, costs=_corrected(estimated, _speeds(begun)))
            heat = timed.next_heat(()) or heat
        logger.info(
            "heat %d: %d candidates on %s, to epoch %d of %d",
            *(len(race.heats) + 1, len(heat.systems), count(heat.seeds, "seed")),
            *(heat.epochs, schedule.epochs),
        )
        standings = runner.run(heat.systems, seeds=heat.seeds, epochs=heat.epochs)
        if not standings:
            raise AuxtagError("every candidate failed in its heat; see the warnings above")
        heat.scores = {name: fmean(standing.scores) for name, standing in standings.items()}
        heat.seconds = time.monotonic() - start
        race.heats.append(heat)
        race.epoch_seconds |= _speeds(standings)
        folder.write_race(race)
        runner.forget(set(heat.systems) - set(heat.survivors))
    race.final = final = schedule.final(race.heats)
    folder.write_race(race)
    runner.forget(estimated)
    logger.info("the final: %s, on %s", ", ".join(final.systems), count(final.seeds, "fresh seed"))


def _speeds(standings: Mapping[str, Standing]) -> dict[str, float]:
    return {name: standing.epoch_seconds for name, standing in standings.items()}


def _corrected(estimated: Mapping[str, float], measured: Mapping[str, float]) -> dict[str, float]:
    """A system that has not run is taken to be as far off its estimate as those that have."""
    pace = fmean([measured[name] / estimated[name] for name in measured] or [1])
    return {name: measured.get(name, pace * seconds) for name, seconds in estimated.items()}


def _identity(plan: Plan, *, former: bool = False) -> str:
    systems = [(s.name, s.former_identity if former else s.identity) for s in plan.systems]
    return fingerprint([systems, plan.seeds, plan.primary, plan.options.budget])
