"""A dry run: what a study would train, and for about how long."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any

from auxtag.durations import spelt, wall_seconds
from auxtag.exceptions import AuxtagError
from auxtag.steps.executors import Executor
from auxtag.studies.design.options import Options
from auxtag.studies.design.plan import Plan
from auxtag.studies.encoding import PendingEncoding
from auxtag.studies.results.folder import StudyFolder

if TYPE_CHECKING:
    from auxtag.training.stopwatch import Stopwatch


@dataclass(frozen=True, kw_only=True)
class PlannedRun:
    """One run of a dry run, with the time that it would take."""

    name: str
    key: str
    stored: bool
    seconds: float
    """The time for all epochs, any teacher and the scoring.

    It is 0 if the run is stored, or is read off a longer run.
    """


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """The runs that a study would train, and about how long it would take."""

    runs: list[PlannedRun]
    jobs: int
    seconds: float
    """The total with `jobs` runs at a time, if none stops early. It includes the encoding."""
    encoding_seconds: float = 0
    """The time to encode the text that a frozen encoder's cache lacks."""
    budget: float | None = None
    """The seconds that the user allows. If they are fewer than `seconds`, the candidates race."""

    def __repr__(self) -> str:
        return f"<Estimate: {len(self.runs)} runs in about {spelt(self.seconds)}>"

    def to_dict(self) -> dict[str, Any]:
        """Convert the fields to JSON values."""
        return asdict(self)


def machines_to_time(options: Options) -> Options:
    """Drop the scheduler so that a dry run times this machine, unless this one lacks the device."""
    from auxtag.nn.devices import find_device

    with suppress(AuxtagError):
        find_device(options.device)
        return options.model_copy(update={"scheduler": None})
    return options


def stopwatch_for(plan: Plan, executor: Executor) -> "Stopwatch":
    """Make a stopwatch that times runs where the executor would train them."""
    # It is imported here, so that a budget counts PyTorch's import.
    from auxtag.training.stopwatch import Stopwatch

    return Stopwatch(
        device=str(plan.options.device), threads=plan.options.threads, call=executor.call
    )


def estimate(
    plan: Plan, folder: StudyFolder | None, stopwatch: "Stopwatch", *, workers: int
) -> Estimate:
    """Estimate the time of the runs that a plan still lacks.

    Args:
        plan: The study's plan.
        folder: Its folder, whose stored runs cost nothing, or `None` if there is none.
        stopwatch: Times each run's epochs and overhead.
        workers: How many runs would be trained at a time.
    """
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
    encoding = PendingEncoding(plan, folder, workers=workers).seconds(stopwatch.call)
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
