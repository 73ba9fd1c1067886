"""Short paired runs, scored on dev."""

import math
from statistics import fmean

from auxtag.advisor.ranking import PILOT_SEEDS, PILOT_SHARE
from auxtag.exceptions import AuxtagError
from auxtag.steps.executors import executor_for
from auxtag.steps.step import temporary_store
from auxtag.studies.design.plan import Plan
from auxtag.studies.racing.heats import HeatRunner


def pilot_gains(plan: Plan) -> list[float | None]:
    """Run a pilot, and give each candidate's lead over the baseline, or `None` if it failed."""
    names = [system.name for system in plan.systems]
    baseline, *candidates = names
    epochs = math.ceil(PILOT_SHARE * plan.systems[0].first_run.sized.epochs)
    with temporary_store() as store, executor_for(plan.options) as executor:
        runner = HeatRunner(plan, store, executor)
        standings = runner.run(names, seeds=PILOT_SEEDS, epochs=epochs)
    if baseline not in standings:
        raise AuxtagError("the pilot's baseline failed; see the warning above")
    means = {name: fmean(standing.scores) for name, standing in standings.items()}
    return [means[name] - means[baseline] if name in means else None for name in candidates]
