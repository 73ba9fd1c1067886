"""A dry run: what a study would train, and for about how long."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any

from auxtag.durations import wall_seconds
from auxtag.exceptions import AuxtagError
from auxtag.steps.executors import Executor
from auxtag.studies.design.options import Options
from auxtag.studies.design.plan import Plan
from auxtag.studies.encoding import Encoding
from auxtag.studies.results.folder import StudyFolder

if TYPE_CHECKING:
    from auxtag.training.stopwatch import Stopwatch


@dataclass(frozen=True, kw_only=True)
class PlannedRun:
    name: str
    key: str
    stored: bool
    seconds: float
    """With all epochs, any teacher and its scoring; 0 if stored, or read off a longer run."""


@dataclass(frozen=True, kw_only=True)
class Estimate:
    runs: list[PlannedRun]
    jobs: int
    seconds: float
    """With `jobs` runs at a time, if none stops early, and with `encoding_seconds`."""
    encoding_seconds: float = 0
    """For the text that a frozen encoder's cache lacks."""
    budget: float | None = None
    """If it is less than `seconds`, the candidates will race."""

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON values."""
        return asdict(self)


def machines_to_time(options: Options) -> Options:
    """A dry run times this machine, unless only the cluster has the device."""
    from auxtag.nn.devices import find_device

    with suppress(AuxtagError):
        find_device(options.device)
        return options.model_copy(update={"scheduler": None})
    return options


def stopwatch_for(plan: Plan, executor: Executor) -> "Stopwatch":
    """It times where the executor trains."""
    from auxtag.training.stopwatch import Stopwatch  # so that a budget counts PyTorch's import

    return Stopwatch(
        device=str(plan.options.device), threads=plan.options.threads, call=executor.call
    )


def estimate(
    plan: Plan, folder: StudyFolder | None, stopwatch: "Stopwatch", *, workers: int
) -> Estimate:
    wanted = list(chain.from_iterable(plan.steps.values()))
    missing = set(folder.missing(wanted) if folder else (scoring.training for scoring in wanted))
    trainings = [scoring.training for scoring, *_ in plan.steps.values()]
    continued = {training.shorter for training in trainings if training in missing}
    seconds = {
        training: training.run.sized.epochs * stopwatch.epoch_seconds(training.run)
        + sum(stopwatch.overhead(training.run, plan.other_tests.values()))
        for training in trainings
        if training in missing and training not in continued
    }
    encoding = Encoding(plan, folder, workers=workers).seconds(stopwatch.call)
    return Estimate(
        runs=[
            PlannedRun(
                name=scoring.name,
                key=folder.folder(scoring).name if folder else scoring.key,
                stored=scoring.training not in missing,
                seconds=seconds.get(scoring.training, 0),
            )
            for scoring, *_ in plan.steps.values()
        ],
        jobs=workers,
        seconds=encoding + wall_seconds(list(seconds.values()), workers),
        encoding_seconds=encoding,
        budget=plan.options.budget,
    )
