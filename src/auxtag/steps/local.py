"""Carrying out jobs on this machine, one process a core."""

import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection

import loky
import torch

from auxtag.nn.devices import find_device
from auxtag.studies.design.options import Options
from auxtag.studies.jobs import Job, carry_out
from auxtag.studies.results.folder import StudyFolder

Ended = Generator[tuple[Job, BaseException | None], None, None]
"""Each job as it ends, with its error if it failed."""


def local_workers(options: Options) -> int:
    if options.jobs:
        return options.jobs
    place = find_device(options.device)
    if place.type == "cpu":
        return max(1, int(loky.cpu_count()) // options.threads)
    return torch.cuda.device_count() if place == torch.device("cuda") else 1


def run_locally(jobs: Sequence[Job], folder: StudyFolder, *, workers: int) -> Ended:
    if min(workers, len(jobs)) > 1:
        yield from _in_processes(jobs, folder, workers)
        return
    for job in jobs:
        try:
            carry_out(job, folder)
        except Exception as error:
            yield job, error
        else:
            yield job, None


def _in_processes(jobs: Sequence[Job], folder: StudyFolder, workers: int) -> Ended:
    """Each worker is a pool of its own, so that its death takes only its own job along."""
    lifeline, held = Pipe(duplex=False)
    waiting = deque(jobs)
    idle: list[loky.ProcessPoolExecutor] = []
    running: dict[Future[int], tuple[Job, loky.ProcessPoolExecutor]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                # loky's workers neither fork nor import the user's script again.
                idle = idle or [loky.ProcessPoolExecutor(1, initializer=_tie, initargs=[lifeline])]
                job, worker = waiting.popleft(), idle.pop()
                running[worker.submit(carry_out, job, folder)] = job, worker
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job, worker = running.pop(future)
                if not isinstance(future.exception(), loky.BrokenProcessPool):
                    idle.append(worker)
                yield job, future.exception()
    finally:
        for worker in [*idle, *(worker for _, worker in running.values())]:
            worker.shutdown(kill_workers=True)
        held.close()


def _tie(lifeline: Connection) -> None:
    """Leave Ctrl-C to the study's process, and end when that does, even if it is killed."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
