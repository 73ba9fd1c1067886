"""A dry run: what a study would train, and for about how long."""

import time
from dataclasses import asdict, dataclass, replace
from typing import Any

import torch

from auxtag.data.splits import reduced
from auxtag.nn.devices import cpu_settings, find_device
from auxtag.studies.design.options import Options
from auxtag.studies.design.plan import Plan
from auxtag.studies.execution import missing_jobs
from auxtag.studies.racing.halving import wall_seconds
from auxtag.studies.results.folder import StudyFolder
from auxtag.training.loop import Fitting
from auxtag.training.run import Run
from auxtag.training.sampling import batches_per_epoch, by_pass

_TIMED_SECONDS = 0.5
# The embedder's work on a token, with its share of the update, in layers.
_EMBEDDER_COST = 1.5


@dataclass(frozen=True, kw_only=True)
class PlannedRun:
    name: str
    key: str
    stored: bool
    seconds: float
    """If it runs all of its epochs; 0 if it is stored, or read off a longer run."""


@dataclass(frozen=True, kw_only=True)
class Estimate:
    runs: list[PlannedRun]
    jobs: int
    seconds: float
    """With `jobs` runs at a time, if none stops early."""
    budget: float | None = None
    """If it is less than `seconds`, the candidates will race."""

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON values."""
        return asdict(self)


class Stopwatch:
    """Times a few steps of each baseline on this machine, and scales them to a run's work."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self._timed: dict[tuple[str, int], tuple[float, float]] = {}

    def epoch_seconds(self, run: Run) -> float:
        """With its dev score."""
        kind = run.recipe.model_dump_json(exclude={"epochs"}), len(run.tasks[0].corpus.train)
        if kind not in self._timed:
            with cpu_settings(self.options.threads):
                self._timed[kind] = _time(run, find_device(self.options.device))
        training, dev = self._timed[kind]
        return training * _relative_work(run) + dev


def estimate(
    plan: Plan, folder: StudyFolder | None, stopwatch: Stopwatch, *, workers: int
) -> Estimate:
    jobs = missing_jobs(plan, folder)
    missing, longest = {r.key for job in jobs for r in job.runs}, (job.runs[-1] for job in jobs)
    seconds = {run.key: run.sized.epochs * stopwatch.epoch_seconds(run) for run in longest}
    return Estimate(
        runs=[
            PlannedRun(
                name=name, key=r.key, stored=r.key not in missing, seconds=seconds.get(r.key, 0)
            )
            for name, r in plan.runs()
        ],
        jobs=workers,
        seconds=wall_seconds(list(seconds.values()), workers),
        budget=plan.options.budget,
    )


def _time(run: Run, device: torch.device) -> tuple[float, float]:
    """The baseline's seconds for an epoch and for its dev score, from a few of its sentences."""
    main, whole = run.tasks[0], run.tasks[0].corpus
    batch_size = run.sized.batch_size
    train = reduced(whole, min(len(whole.train), max(64, 4 * batch_size))).train
    few = replace(main, corpus=replace(whole, train=train, dev=whole.dev[:64], test=()))
    recipe = run.recipe.model_copy(update={"batch_size": batch_size})
    fitting = Fitting(replace(run, tasks=(few,), recipe=recipe), device)
    fitting.trainer.step(0)  # which loads the kernels
    fitting.dev_score()
    start, tokens = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < _TIMED_SECONDS or not tokens:
        tokens += fitting.trainer.step(0)
    fitting.dev_score()
    dev_seconds = (time.perf_counter() - start - elapsed) * len(whole.dev) / len(few.corpus.dev)
    return elapsed * main.tokens / tokens, dev_seconds


def _relative_work(run: Run) -> float:
    """An epoch's tokens times the layers that they climb, as a multiple of the baseline's."""
    passes = [group[0] for group in by_pass(run.tasks, share=run.recipe.share_passes)]
    sizes = [len(data.corpus.train) for data in passes]
    quotas = batches_per_epoch(sizes, run.sized.batch_size, run.recipe)
    work = [
        quota * data.tokens / len(data.corpus.train) * (_EMBEDDER_COST + data.task.layer)
        for data, quota in zip(passes, quotas, strict=True)
    ]
    return sum(work) / work[0]
