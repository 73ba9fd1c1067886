"""A job: one stretch of training, and the runs that are read off it."""

import logging
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from math import inf

from auxtag.api.train import tag_and_score
from auxtag.data.corpus import Corpus
from auxtag.errors import AuxtagError
from auxtag.measures.scores import sentence_counts
from auxtag.nn.devices import cpu_settings, own_device
from auxtag.records import write_atomically
from auxtag.runtime.tagger import Tagger
from auxtag.studies.results.folder import StudyFolder
from auxtag.studies.results.records import MAIN_TEST, RunRecord, Tested
from auxtag.training.loop import Fit, Fitting
from auxtag.training.run import Run

logger = logging.getLogger(__name__)

CHECKPOINT_SHARE = 0.03
"""Of a job's time, at most. Where epochs are short and the model is large, some go unsaved."""


@dataclass(frozen=True, kw_only=True)
class Job:
    name: str
    runs: tuple[Run, ...]
    """Equal but for their epochs, the shortest first. Each is the beginning of the next."""
    other_tests: Mapping[str, Corpus] = field(default_factory=dict)
    """By the stem of their files."""
    recorded: frozenset[str] = frozenset()
    """The keys of runs that lack only a model or a further test set. Their records stand."""
    pause_after: int | None = None
    """With this many epochs, it leaves only its checkpoint."""
    device: str
    threads: int


def make_jobs(
    runs: Iterable[tuple[str, Run]],
    folder: StudyFolder | None,
    *,
    other_tests: Mapping[str, Corpus],
    device: str,
    threads: int,
) -> list[Job]:
    """Join the named runs that one training can serve."""
    groups: dict[str, list[tuple[str, Run]]] = {}
    for name, run in runs:
        # With the epochs left to the rule, the patience is too, so such a run stands alone.
        recipe = run.recipe.model_copy(update={"epochs": run.recipe.epochs and 1})
        groups.setdefault(replace(run, recipe=recipe).key, []).append((name, run))
    for group in groups.values():
        group.sort(key=lambda named: named[1].recipe.epochs or 0)
    return [
        Job(
            name=group[-1][0],
            runs=tuple(run for _, run in group),
            other_tests=other_tests,
            recorded=frozenset(run.key for _, run in group if folder and folder.has_run(run.key)),
            device=device,
            threads=threads,
        )
        for group in groups.values()
    ]


def carry_out(job: Job, folder: StudyFolder, *, seconds: float = inf) -> int:
    """Train from the job's checkpoint on, store its runs, and return how many are done with.

    The first epoch to end after `seconds` is the last, and leaves a checkpoint.
    """
    checkpoint, due = folder.checkpoint(job.runs[-1].key), time.monotonic()
    deadline = due + seconds
    with cpu_settings(job.threads):
        device = own_device(job.device)
        fitting = Fitting(job.runs[-1], device)
        if checkpoint.exists():
            fitting.resume(checkpoint.read_bytes(), epochs=job.runs[0].recipe.epochs)
        for stored, run in enumerate(job.runs):
            while not fitting.has_ended(job.pause_after or run.recipe.epochs):
                fitting.epoch()
                now = time.monotonic()
                if now >= min(due, deadline) and not fitting.has_ended(job.pause_after):
                    write_atomically(checkpoint, fitting.checkpoint())
                    due = now + (time.monotonic() - now) / CHECKPOINT_SHARE
                    if now >= deadline:
                        return stored
            if job.pause_after:
                write_atomically(checkpoint, fitting.checkpoint())
                return len(job.runs)
            _store(job, run, fitting.outcome(), folder, str(device))
    checkpoint.unlink(missing_ok=True)
    return len(job.runs)


def note_failure(job: Job, error: BaseException) -> str:
    """Warn of a job's failure and give its cause, unless that is the folder, which all need."""
    if isinstance(error, OSError):
        raise error
    reason = str(error) if isinstance(error, AuxtagError) else repr(error)
    if isinstance(error, BrokenExecutor):
        reason = "its process was killed, perhaps for lack of memory; try fewer --jobs"
    logger.warning("%s failed: %s", job.name, reason)
    return reason


def _store(job: Job, run: Run, fitted: Fit, folder: StudyFolder, device: str) -> None:
    tagger, main = Tagger(fitted.network), run.tasks[0]

    def tested(stem: str, corpus: Corpus) -> Tested:
        fitted.network.remember(sentence.tokens for sentence in corpus.test)
        labels, scores = tag_and_score(tagger, main, corpus.test)
        checksum = folder.write_predictions(run.key, stem, corpus.test, labels)
        counts = sentence_counts(corpus.test, labels, run.metric, outside=main.task.outside)
        return Tested(test=scores, test_counts=counts.tolist(), predictions=checksum)

    tagger.save(folder.model(run.key))
    for stem, corpus in job.other_tests.items():
        folder.write_run(run.key, tested(stem, corpus), stem)
    if run.key in job.recorded:
        return
    dev_labels, dev = tag_and_score(tagger, main, main.corpus.dev)
    folder.write_predictions(run.key, "dev", main.corpus.dev, dev_labels)
    record = RunRecord(
        **dict(tested(MAIN_TEST, main.corpus)),
        settings=run.describe(),
        versions={package: version(package) for package in ("auxtag", "torch", "numba", "numpy")},
        device=device,
        threads=job.threads,
        seconds=fitted.seconds,
        train_tokens_per_second=fitted.tokens_per_second,
        curve=fitted.curve,
        kept_epoch=fitted.kept_epoch,
        cut_short=fitted.cut_short,
        dev=dev,
    )
    folder.write_run(run.key, record)
