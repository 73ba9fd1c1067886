"""Carrying out steps on this machine, one process a core."""

import math
import os
import signal
import threading
import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import replace
from multiprocessing import Pipe
from multiprocessing.connection import Connection

import loky

from auxtag.steps.step import Compute, Step, Store


def local_workers(compute: Compute, *, tunes_encoder: bool) -> int:
    """Count the workers for this machine: one a GPU, or as many as the cores have room for."""
    from auxtag.nn.devices import accelerators

    gpus = accelerators(compute.device, for_encoder=tunes_encoder)
    return gpus or max(1, int(loky.cpu_count()) // compute.threads)


class InProcess:
    """A `Pool` that carries out one step at a time in this process, while it is waited for."""

    room = 1.0

    def __init__(self, store: Store, compute: Compute) -> None:
        self.store = store
        self.compute = compute

    def start(self, step: Step, rank: int) -> None:
        """Keep a step for the next `wait`."""
        self._step = step

    def wait(self, deadline: float) -> tuple[Step, BaseException | None]:
        """Carry out the step, and return it with its error, if any."""
        try:
            self._step.carry_out(self.store, replace(self.compute, deadline=deadline))
        except Exception as error:
            return self._step, error
        return self._step, None

    def close(self) -> None:
        """Do nothing, since no step runs outside `wait`."""


class Workers:
    """Idle processes. They outlast a pool, since a new one takes seconds to import PyTorch."""

    def __init__(self) -> None:
        self._lifeline, self._held = Pipe(duplex=False)
        self.idle: list[loky.ProcessPoolExecutor] = []

    def take(self) -> loky.ProcessPoolExecutor:
        """Take an idle worker, or start a new one."""
        if self.idle:
            return self.idle.pop()
        # loky's workers neither fork nor import the user's script again.
        return loky.ProcessPoolExecutor(1, initializer=_tie, initargs=[self._lifeline])

    def dismiss(self) -> None:
        """Stop the idle workers."""
        while self.idle:
            self.idle.pop().shutdown(kill_workers=True)

    def close(self) -> None:
        """Stop the idle workers, and cut the lifeline, which ends any others."""
        self.dismiss()
        self._held.close()


class Processes:
    """A `Pool` of processes on this machine.

    Each worker has an executor of its own, so that its death takes only its own step along.
    """

    def __init__(self, store: Store, compute: Compute, workers: Workers, room: int) -> None:
        self.store = store
        self.compute = compute
        self.workers = workers
        self.room = float(room)
        self._running: dict[Future[None], tuple[Step, loky.ProcessPoolExecutor]] = {}

    def start(self, step: Step, rank: int) -> None:
        """Hand a step to a worker at once, whatever its rank."""
        worker = self.workers.take()
        try:
            future = worker.submit(step.carry_out, self.store, self.compute)
            self._running[future] = step, worker
        except loky.BrokenProcessPool:  # It died while it was idle.
            self.start(step, rank)

    def wait(self, deadline: float) -> tuple[Step, BaseException | None] | None:
        """Wait for a step to end, as `Pool.wait` does, and keep its worker if that is alive."""
        seconds = None if deadline == math.inf else deadline - time.monotonic()
        done = wait(self._running, seconds, FIRST_COMPLETED).done
        if not done:
            return None
        future = done.pop()
        step, worker = self._running.pop(future)
        if not isinstance(future.exception(), loky.BrokenProcessPool):
            self.workers.idle.append(worker)
        return step, future.exception()

    def close(self) -> None:
        """Kill the workers that are still busy."""
        for _, worker in self._running.values():
            worker.shutdown(kill_workers=True)


def _tie(lifeline: Connection) -> None:
    """Leave Ctrl-C to the study's process, and end when that does, even if it is killed."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
