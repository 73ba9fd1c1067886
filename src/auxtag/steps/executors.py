"""Carrying out a graph of steps, each as soon as its inputs are stored."""

import logging
import math
import operator
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol

from auxtag.exceptions import AuxtagError
from auxtag.steps.local import InProcess, Processes, Workers, local_workers
from auxtag.steps.step import Compute, Step, Store

logger = logging.getLogger(__name__)


class OutOfTime(Exception):
    """An executor's deadline has passed. What was stored by then stays, as do checkpoints."""


class Machines(Protocol):
    """The options that say where work is done."""

    @property
    def scheduler(self) -> Any: ...
    @property
    def jobs(self) -> int | None: ...
    @property
    def device(self) -> Any: ...
    @property
    def threads(self) -> int: ...
    @property
    def tunes_encoder(self) -> bool: ...


class Pool(Protocol):
    """Workers that carry out steps into one store."""

    room: float
    """How many steps it may have at a time."""

    def start(self, step: Step, rank: int) -> None:
        """Take on a step. Among those that the pool has, steps of lower rank go first."""

    def wait(self, deadline: float) -> tuple[Step, BaseException | None] | None:
        """Wait for the next step to fail, to end, or to stop at a checkpoint.

        Returns:
            The step with its error, if any, or `None` once the monotonic time `deadline` has come.
        """

    def close(self) -> None:
        """Give up the steps that are still running."""


@dataclass(kw_only=True)
class Executor:
    """Carries out steps on a pool of workers, each step after its inputs."""

    pool: Callable[[Store, int], Pool]
    """Makes a pool, given a store and about how many steps could run side by side."""
    workers: int
    call: Callable[[Callable[[], Any]], Any] = operator.call
    """Calls a function on a machine that carries out steps, with that machine's devices."""
    failed: set[Step] = field(default_factory=set)
    _deadline: Callable[[], float] = lambda: math.inf

    @contextmanager
    def until(self, deadline: Callable[[], float]) -> Iterator[None]:
        """Make `run` raise `OutOfTime` at a deadline, for the length of a block.

        Workers are stopped at once. Training in this process goes on to the end of its epoch.

        Args:
            deadline: Gives a monotonic time. It is asked anew after each step.
        """
        earlier = self._deadline
        self._deadline = deadline
        try:
            yield
        finally:
            self._deadline = earlier

    def run(
        self, steps: Sequence[Step], store: Store
    ) -> Generator[tuple[Step, str | None], None, None]:
        """Carry out steps, and yield each as it ends.

        Args:
            steps: The steps that `store.missing` lists.
            store: Where their inputs and outputs are kept.

        Yields:
            A step, with the cause if it or one of its inputs failed, and otherwise `None`.
        """
        if not steps:
            return
        waiting = {step: rank for rank, step in enumerate(steps)}
        running: dict[Step, int] = {}
        ready = sum(waiting.keys().isdisjoint(step.inputs) for step in steps)
        inputs = {earlier for step in steps for earlier in step.inputs}
        ends = len(waiting.keys() - inputs)
        with closing(self.pool(store, max(ready, ends))) as pool:
            while waiting or running:
                now = time.monotonic()
                deadline = self._deadline()
                if now > deadline:
                    raise OutOfTime
                unfinished = {*waiting, *running}
                startable = [step for step in waiting if unfinished.isdisjoint(step.inputs)]
                for step in startable:
                    if len(running) < pool.room:
                        running[step] = waiting.pop(step)
                        pool.start(step, running[step])
                ended = pool.wait(deadline)
                if ended is None:
                    continue
                step, error = ended
                is_paused = not (error or store.has(step))
                if is_paused:
                    pool.start(step, running[step])
                    continue
                del running[step]
                if error is None:
                    step.tidy(store)
                    yield step, None
                    continue
                cause = _cause(step, error)
                failed = [step]
                for later in list(waiting):
                    if any(earlier in failed for earlier in later.inputs):
                        failed.append(later)
                        del waiting[later]
                self.failed.update(failed)
                yield from ((each, cause) for each in failed)


@contextmanager
def executor_for(machines: Machines) -> Iterator[Executor]:
    """Open an executor on this machine, or on a Dask cluster if there is a scheduler."""
    compute = Compute(device=str(machines.device), threads=machines.threads)
    if machines.scheduler is None:
        workers = machines.jobs or local_workers(compute, tunes_encoder=machines.tunes_encoder)
        kept = Workers()

        def local(store: Store, width: int) -> Pool:
            if min(workers, width) > 1:
                return Processes(store, compute, kept, workers)
            kept.dismiss()  # This frees the idle workers' memory and GPUs.
            return InProcess(store, compute)

        with closing(kept):
            yield Executor(pool=local, workers=workers)
        return
    from auxtag.steps.cluster import Cluster
    from auxtag.steps.scheduler import Scheduler, connected

    with connected(machines.scheduler) as client:
        scheduler = Scheduler(client)
        yield Executor(
            pool=lambda store, _: Cluster(store, compute, scheduler),
            workers=max(1, len(client.nthreads())),
            call=scheduler.call,
        )


def _cause(step: Step, error: BaseException) -> str:
    """Warn of a failure and give its cause, unless that is the store, which all steps need."""
    if isinstance(error, OSError):
        raise error
    cause = str(error) if isinstance(error, AuxtagError) else repr(error)
    if isinstance(error, BrokenExecutor):
        cause = "its process was killed, perhaps for lack of memory; try fewer --jobs"
    logger.warning("%s failed: %s", step.name, cause)
    return cause
