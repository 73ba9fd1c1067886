"""Carrying out the steps of one run in this process, in a store that goes once they have served."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import loky

from auxtag.durations import spelt
from auxtag.exceptions import AuxtagError
from auxtag.outputs import locked, remove_drafts
from auxtag.spec.folder import MODEL_FOLDER, WORK
from auxtag.steps.encoding import Texts, encode, to_encode
from auxtag.steps.step import Compute, Step, Store, temporary_store
from auxtag.steps.training import Train

logger = logging.getLogger(__name__)

_QUICK_TOKENS = 300_000
"""Training on fewer tokens than this is over too soon for an estimate."""
_ENCODING_COST = 10
"""How many tokens of training take as long as encoding one."""
_WITH_OVERHEAD = 1.4
"""A run's time, with its vectors, its lesson and its scores, as a multiple of its steps' time."""


@contextmanager
def carried_out(
    wanted: Sequence[Step], out: Path | None, *, device: str, threads: int | None
) -> Iterator[Store]:
    """Carry out steps and their inputs, and hold their outputs until the block ends.

    Args:
        wanted: The last steps.
        out: The model's folder, in which the work outlasts a kill. With `None`, it is temporary.
        device: A name that `find_device` takes.
        threads: The CPU's threads. By default an encoder gets every core, and a small network one.
    """
    compute = Compute(device=device, threads=threads or 1, shows_epochs=True, checkpoints=bool(out))
    with _lasting_store(out, wanted) if out else temporary_store() as store:
        steps = store.missing(wanted)
        texts = to_encode(steps, tested=True)
        encoding = replace(compute, threads=threads or int(loky.cpu_count()))
        _announce(steps, texts, compute, encoding)
        encode(texts, encoding)
        for step in steps:
            step.carry_out(store, compute)
            step.tidy(store)
        yield store


def _announce(steps: Sequence[Step], texts: Texts, compute: Compute, encoding: Compute) -> None:
    """Say how long the work will take, unless there is so little that timing it would show."""
    from auxtag.training.stopwatch import Stopwatch, encoding_seconds, tokens_read

    runs = [step.run for step in steps if isinstance(step, Train)]
    encoded = sum(len(tokens) for own in texts.values() for tokens in own)
    if sum(map(tokens_read, runs)) + _ENCODING_COST * encoded < _QUICK_TOKENS:
        return
    stopwatch = Stopwatch(device=compute.device, threads=compute.threads)
    training = _WITH_OVERHEAD * stopwatch.seconds_like(runs[-1], runs) if runs else 0
    waiting = encoding_seconds(texts, device=encoding.device, threads=encoding.threads)
    share = f", of which encoding takes {spelt(waiting)}" if waiting else ""
    logger.info("this should take about %s%s", spelt(training + waiting), share)


@contextmanager
def _lasting_store(out: Path, wanted: Sequence[Step]) -> Iterator[Store]:
    """Keep a store in `out` until its work is used, or fails in a way that it would again."""
    MODEL_FOLDER.check(out)
    store = Store(out / WORK)
    with _made(out), locked(out / f"{WORK}.lock", wait=False, doing="training a model"):
        _remove_stale(store, wanted)
        resumes = _holds_work(store)
        if resumes:
            logger.info("resuming the unfinished training in %s", out)
        try:
            yield store
        except BaseException as error:
            is_mistake = isinstance(error, AuxtagError) and not resumes
            if is_mistake or not _holds_work(store):
                shutil.rmtree(store.path, ignore_errors=True)
            elif isinstance(error, KeyboardInterrupt):
                logger.warning("interrupted; the same command carries on from here")
            raise
        shutil.rmtree(store.path, ignore_errors=True)


@contextmanager
def _made(folder: Path) -> Iterator[None]:
    """Make a folder and its parents, and remove those again that stay empty."""
    new = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    finally:
        with suppress(OSError):
            for path in new:
                path.rmdir()


def _remove_stale(store: Store, wanted: Sequence[Step]) -> None:
    """Leave only these steps and what leads up to them."""
    own = set()
    inputs = list(wanted)
    while inputs:
        step = inputs.pop()
        own.add(store.folder(step))
        inputs += step.inputs
    for folder in set(store.path.glob("*/*")) - own:
        shutil.rmtree(folder, ignore_errors=True)
    remove_drafts(store.path.rglob(".*.tmp"))


def _holds_work(store: Store) -> bool:
    return any(store.path.rglob("*.safetensors"))
