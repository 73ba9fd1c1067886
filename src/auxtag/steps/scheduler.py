"""Reaching a Dask scheduler, and waiting for its workers."""

import logging
import math
import pickle
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from auxtag.exceptions import AuxtagError, needing_extra
from auxtag.steps.malloc import keeping_memory

with needing_extra("cluster", "--scheduler"):
    import dask
    from distributed import Client, Future

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_COUNTS = 5
LOST = "lost the Dask scheduler; the same command carries on from here"


@contextmanager
def connected(scheduler: str | Client) -> Iterator[Client]:
    """Open a client for an address, or yield the user's own client, which is left open."""
    if isinstance(scheduler, Client):
        yield scheduler
        return
    try:
        client = Client(scheduler, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise AuxtagError(
            f"no Dask scheduler answers at {scheduler}; give the address that `dask scheduler` "
            "prints, such as tcp://127.0.0.1:8786"
        ) from error
    with client:
        yield client


class Scheduler:
    """Waits on a cluster, and says so whenever that has no workers."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self._had_workers = True
        self._next_count = 0.0

    def wait(self, is_ready: Callable[[], bool], deadline: float = math.inf) -> bool:
        """Poll `is_ready` until the monotonic time `deadline`, and tell whether it became true."""
        while not is_ready():
            now = time.monotonic()
            if now >= deadline:
                return False
            if now >= self._next_count and self.client.status == "running":
                self._next_count = now + SECONDS_BETWEEN_COUNTS
                with suppress(OSError):  # A lost scheduler ends the futures, which tell of it.
                    self._count()
            time.sleep(0.02)
        return True

    def call(self, work: Callable[[], Any]) -> Any:
        """Call a function on a worker, and return its result."""
        future = self.submit(_call, pickle.dumps(work))
        self.wait(future.done)
        try:
            return future.result()
        except Exception as error:
            if isinstance(error, AuxtagError):
                raise AuxtagError(f"on a worker: {error}") from None
            lost = future.status != "error"
            raise AuxtagError(LOST if lost else f"on a worker: {error!r}") from error

    def submit(self, *call: Any, priority: int = 0) -> Future:
        """Submit a function and its arguments as a new task, with no warning about their size."""
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            return self.client.submit(*call, pure=False, priority=priority)

    def _count(self) -> None:
        """Log when the cluster has lost its last worker, or has workers again."""
        has_workers = bool(self.client.nthreads())
        if self._had_workers and not has_workers:
            logger.warning(
                "the cluster has no workers, so the study waits; if no job is queued, start one "
                "(jobs that reach their walltime are replaced by adapt, and not by scale)"
            )
        elif has_workers and not self._had_workers:
            logger.info("the cluster has workers, and the study carries on")
        self._had_workers = has_workers


def _call(packed: bytes) -> Any:
    with keeping_memory():
        return pickle.loads(packed)()
