"""Training systems part of the way and scoring them on dev. No test sentence is tagged."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from statistics import fmean

from auxtag.progress import metering
from auxtag.steps.executors import Executor
from auxtag.studies.design.plan import Plan
from auxtag.studies.jobs import Job, note_failure
from auxtag.studies.results.folder import StudyFolder
from auxtag.training.loop import read_history
from auxtag.training.run import Run

logger = logging.getLogger(__name__)

SEED_OFFSET = 1_000_000
"""From a study's first seed to that of its heats, so that no verdict ever rests on one of those."""


@dataclass(frozen=True, kw_only=True)
class Standing:
    scores: list[float]
    """Seed by seed, the dev score of the weights that would be kept if training ended here."""
    epoch_seconds: float


class Track:
    """Runs heats of a plan's systems. A run carries on from where its last heat left it."""

    def __init__(self, plan: Plan, folder: StudyFolder, executor: Executor) -> None:
        self.options, self.folder, self.executor = plan.options, folder, executor
        self.first_runs = {system.name: system.runs[0][0] for system in plan.systems}

    def run(self, names: Sequence[str], *, seeds: int, epochs: int) -> dict[str, Standing]:
        """A system that fails on any seed is left out, with a warning."""
        jobs = {
            (name, place): Job(
                name=name,
                runs=(self._run(name, place),),
                pause_after=epochs,
                device=str(self.options.device),
                threads=self.options.threads,
            )
            for place in range(seeds)
            for name in names
        }
        failed = set()
        with (
            metering(f"{len(jobs)} short runs") as meter,
            closing(self.executor.run(list(jobs.values()), self.folder)) as ended,
        ):
            for done, (job, error) in enumerate(ended, start=1):
                meter.advance_to(done / len(jobs))
                if error:
                    note_failure(job, error)
                    failed.add(job.name)
        return {name: self._standing(name, seeds, epochs) for name in names if name not in failed}

    def forget(self, names: Iterable[str]) -> None:
        """Delete these systems' checkpoints."""
        for name in names:
            for place in range(self.options.seeds):
                self.folder.drop_checkpoint(self._run(name, place).key)

    def _run(self, name: str, place: int) -> Run:
        run = self.first_runs[name]
        return replace(run, seed=run.seed + SEED_OFFSET + place)

    def _standing(self, name: str, seeds: int, epochs: int) -> Standing:
        runs = [self._run(name, place) for place in range(seeds)]
        histories = [read_history(self.folder.checkpoint(run.key)) for run in runs]
        curves, keep = [history.curve[:epochs] for history in histories], runs[0].recipe.keep
        return Standing(
            scores=[max(curve) if keep == "best" else curve[-1] for curve in curves],
            epoch_seconds=fmean(history.seconds / len(history.curve) for history in histories),
        )
