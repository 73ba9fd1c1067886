"""Carrying out steps on a Dask cluster, with no shared file system.

A worker gets a step's inputs and its checkpoint, works for a while in a scratch store, and sends
back the step's folder. So the study's own store always has the latest state, and a worker or the
study's process that dies loses only that while.
"""

import io
import logging
import math
import pickle
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from auxtag.data.corpus import Corpus
from auxtag.exceptions import AuxtagError, needing_extra
from auxtag.formats.vectors import Vectors
from auxtag.records import write_atomically
from auxtag.runtime.lookups.names import Names
from auxtag.steps.malloc import keeping_memory
from auxtag.steps.scheduler import LOST, Scheduler
from auxtag.steps.step import Compute, Step, Store, temporary_store
from auxtag.training.resources import Unlabelled
from auxtag.training.run import TRAINING_VERSION

with needing_extra("cluster", "--scheduler"):
    from distributed import Future, as_completed

logger = logging.getLogger(__name__)

# Training goes on to the epoch's end. Each return costs a checkpoint's way there and back.
SECONDS_AWAY = 30

StepFiles = dict[str, bytes]
"""The contents of files, by their paths within a step's folder."""


class Cluster:
    """A `Pool` of Dask workers.

    It sends each corpus, text, list and table once, and steps with references in their places.
    """

    room = math.inf

    def __init__(self, store: Store, compute: Compute, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        client = scheduler.client
        if max(client.nthreads().values(), default=0) > 1:
            logger.warning("runs in one worker slow each other; start workers with --nthreads 1")
        self.store = store
        self.compute = compute
        self._ended = as_completed(loop=client.loop)
        self._running: dict[Future, Step] = {}
        self._corpora: dict[int, Future] = {}

    def start(self, step: Step, rank: int) -> None:
        """Send a step to the cluster, with its checkpoint and the files of its inputs."""
        packed = io.BytesIO()
        packer = _Packer(packed)
        packer.dump(step)
        for reference in packer.corpora.keys() - self._corpora.keys():
            # As a task, not scattered: the scheduler can then restore it if all workers die.
            corpus = pickle.dumps(packer.corpora[reference])
            self._corpora[reference] = self._scheduler.submit(pickle.loads, corpus)
        corpora = {reference: self._corpora[reference] for reference in packer.corpora}
        own = _files(self.store.folder(step), self.store.checkpoint(step).name)
        files = [own, *(_files(self.store.folder(earlier)) for earlier in step.inputs)]
        future = self._scheduler.submit(
            _work,
            packed.getvalue(),
            corpora,
            files,
            self.compute,
            SECONDS_AWAY,
            TRAINING_VERSION,
            priority=-rank,
        )
        self._running[future] = step
        self._ended.add(future)

    def wait(self, deadline: float) -> tuple[Step, BaseException | None] | None:
        """Wait for a step to come back, as `Pool.wait` does, and store the files that it brings."""
        if not self._scheduler.wait(self._ended.has_ready, deadline):
            return None
        future = next(self._ended)
        step = self._running.pop(future)
        try:
            files = future.result()
        except Exception as error:
            if future.status != "error":
                raise AuxtagError(LOST) from error
            return step, RuntimeError(f"on its worker: {error}")
        finally:
            future.release()
        # The outputs vouch for the other files, so they are written last, in their own order.
        order = {name: place for place, name in enumerate(step.outputs)}
        for name in sorted(files, key=lambda name: order.get(name, -1)):
            write_atomically(self.store.folder(step) / name, files[name])
        return step, None

    def close(self) -> None:
        """Release the steps that are still running, and the data that was sent for them."""
        for future in [*self._running, *self._corpora.values()]:
            future.release()


class _Packer(pickle.Pickler):
    """Pickles a step with references in place of its large data, which it gathers in `corpora`."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.corpora: dict[int, object] = {}

    def persistent_id(self, item: object) -> int | None:
        if not isinstance(item, Corpus | Vectors | Unlabelled | Names):
            return None
        self.corpora[id(item)] = item
        return id(item)


def _files(folder: Path, pattern: str = "**/*") -> StepFiles:
    paths = filter(Path.is_file, folder.glob(pattern))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _work(
    packed: bytes,
    corpora: Mapping[int, object],
    files: Sequence[StepFiles],
    compute: Compute,
    seconds: float,
    version: int,
) -> StepFiles:
    """Carry out a step on a worker for about `seconds`, and return the files of its folder.

    `files` are the step's own, and then those of each of its inputs.
    """
    if version != TRAINING_VERSION:
        raise AuxtagError("it has an auxtag that trains otherwise; install one version everywhere")

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, reference: int) -> object:
            return corpora[reference]

    step: Step = Unpacker(io.BytesIO(packed)).load()
    with temporary_store() as store, keeping_memory():
        for owner, its_files in zip([step, *step.inputs], files, strict=True):
            for name, content in its_files.items():
                write_atomically(store.folder(owner) / name, content)
        step.carry_out(store, replace(compute, deadline=time.monotonic() + seconds))
        if store.has(step):
            step.tidy(store)
        return _files(store.folder(step))
