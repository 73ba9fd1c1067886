"""A dry run: what a study would train, and for about how long."""

import os
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch

from auxtag.corpus.splits import reduced
from auxtag.model.devices import cpu_settings, find_device
from auxtag.studies.execution import missing_jobs
from auxtag.studies.local import default_workers
from auxtag.studies.plan import Plan
from auxtag.studies.store import StudyFolder
from auxtag.training.loop import Fitting
from auxtag.training.run import Run
from auxtag.training.sampling import batches_per_epoch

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

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON values."""
        return asdict(self)


def estimate(plan: Plan, folder: StudyFolder | None) -> Estimate:
    """Time a few steps of each baseline on this machine, and scale them to each run's work."""
    options, jobs = plan.options, missing_jobs(plan, folder or StudyFolder(Path(os.devnull)))
    missing = {run.key for job in jobs for run in job.runs}
    rates: dict[tuple[str, str], tuple[float, float]] = {}
    seconds = {}
    for run in (job.runs[-1] for job in jobs):
        kind = run.recipe.model_dump_json(exclude={"epochs"}), str(len(run.tasks[0].corpus.train))
        if kind not in rates:
            with cpu_settings(options.threads):
                rates[kind] = _time(run, find_device(options.device))
        epoch_seconds, dev_seconds = rates[kind]
        main = run.tasks[0]
        epochs = run.recipe.sized(sentences=len(main.corpus.train), tokens=main.tokens).epochs
        seconds[run.key] = epochs * (epoch_seconds * _relative_work(run) + dev_seconds)
    workers = options.jobs or default_workers(options.device, options.threads)
    return Estimate(
        runs=[
            PlannedRun(
                name=name, key=r.key, stored=r.key not in missing, seconds=seconds.get(r.key, 0)
            )
            for name, r in plan.runs()
        ],
        jobs=workers,
        seconds=max([sum(seconds.values()) / workers, *seconds.values()]),
    )


def _time(run: Run, device: torch.device) -> tuple[float, float]:
    """The baseline's seconds for an epoch and for its dev score, from a few of its sentences."""
    main, whole = run.tasks[0], run.tasks[0].corpus
    batch_size = run.recipe.sized(sentences=len(whole.train), tokens=main.tokens).batch_size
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
    main, recipe = run.tasks[0], run.recipe
    passes = [main]
    for data in run.tasks[1:]:
        if not (recipe.share_passes and any(map(data.can_share_passes, passes))):
            passes.append(data)
    sizes = [len(data.corpus.train) for data in passes]
    batch_size = recipe.sized(sentences=sizes[0], tokens=main.tokens).batch_size
    work = [
        quota * data.tokens / len(data.corpus.train) * (_EMBEDDER_COST + data.task.layer)
        for data, quota in zip(passes, batches_per_epoch(sizes, batch_size, recipe), strict=True)
    ]
    return sum(work) / work[0]
