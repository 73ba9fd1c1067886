"""Carrying out jobs on a Dask cluster, with no shared file system.

A job goes out in stints. A worker gets its checkpoint, trains for a while in a scratch folder and
sends back what that holds. So the study's own folder always has the latest state, and a worker
or the study's process that dies loses one stint.
"""

import io
import logging
import pickle
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from auxtag.data.corpus import Corpus
from auxtag.errors import AuxtagError, needing_extra
from auxtag.formats.vectors import Vectors
from auxtag.records import write_atomically
from auxtag.steps.local import Ended
from auxtag.studies.jobs import Job, carry_out
from auxtag.studies.results.folder import StudyFolder
from auxtag.training.run import TRAINING_VERSION

with needing_extra("cluster", "--scheduler"):
    import dask
    from distributed import Client, Future, as_completed

logger = logging.getLogger(__name__)

# A stint is whole epochs. Each costs a checkpoint's way there and back, and setting the run up.
STINT_SECONDS = 30


@contextmanager
def connected(scheduler: str | Client) -> Iterator[Client]:
    """A client for an address, or the user's own client, which is left open."""
    if isinstance(scheduler, Client):
        yield scheduler
        return
    try:
        client = Client(scheduler, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise AuxtagError(
            f"no Dask scheduler answers at {scheduler}; give the address that `dask scheduler` "
            "prints, such as tcp://HOST:8786"
        ) from error
    with client:
        yield client


def run_on_cluster(jobs: Sequence[Job], folder: StudyFolder, *, client: Client) -> Ended:
    threads = client.nthreads().values()
    if not threads:
        logger.info("the cluster has no workers yet; waiting for one")
    elif max(threads) > 1:
        logger.warning("runs in one worker slow each other down; start workers with --nthreads 1")
    sender, ended = _Sender(client), as_completed(loop=client.loop)
    running: dict[Future, tuple[int, Job, Job]] = {}

    def send(rank: int, job: Job, rest: Job) -> None:
        future = sender.send(rest, folder.checkpoint(job.runs[-1].key), priority=-rank)
        running[future] = rank, job, rest
        ended.add(future)

    try:
        for rank, job in enumerate(jobs):
            send(rank, job, job)
        for future in ended:
            rank, job, rest = running.pop(future)
            try:
                stored, files = future.result()
            except Exception as error:
                if future.status != "error":
                    raise AuxtagError(
                        "lost the Dask scheduler; the same command carries on from here"
                    ) from error
                yield job, RuntimeError(f"on its worker: {error}")
                continue
            finally:
                future.release()
            for name, content in files.items():
                write_atomically(folder.path / name, content)
            if stored < len(rest.runs):
                send(rank, job, replace(rest, runs=rest.runs[stored:]))
            else:
                yield job, None
    finally:
        for future in [*running, *sender.corpora.values()]:
            future.release()


class _Sender:
    """Sends each corpus and table of vectors once, and jobs with references in their places."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.corpora: dict[int, Future] = {}

    def send(self, job: Job, checkpoint: Path, *, priority: int) -> Future:
        packer = _Packer(packed := io.BytesIO())
        packer.dump(job)
        for reference in packer.corpora.keys() - self.corpora.keys():
            # As a task, not scattered: the scheduler can then restore it if all workers die.
            self.corpora[reference] = self._submit(_corpus, pickle.dumps(packer.corpora[reference]))
        corpora = {reference: self.corpora[reference] for reference in packer.corpora}
        state = checkpoint.read_bytes() if checkpoint.exists() else None
        arguments = packed.getvalue(), corpora, state, STINT_SECONDS, TRAINING_VERSION
        return self._submit(_stint, *arguments, priority=priority)

    def _submit(self, *call: Any, priority: int = 0) -> Future:
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            return self.client.submit(*call, pure=False, priority=priority)


class _Packer(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.corpora: dict[int, Corpus | Vectors] = {}

    def persistent_id(self, item: object) -> int | None:
        if not isinstance(item, Corpus | Vectors):
            return None
        self.corpora[id(item)] = item
        return id(item)


def _corpus(packed: bytes) -> Any:
    return pickle.loads(packed)


def _stint(
    packed: bytes, corpora: Mapping[int, Corpus], state: bytes | None, seconds: float, version: int
) -> tuple[int, dict[str, bytes]]:
    """On a worker: how many of the job's runs were stored, and the files to write, in order."""
    if version != TRAINING_VERSION:
        raise AuxtagError("it has an auxtag that trains otherwise; install one version everywhere")

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, reference: int) -> Corpus:
            return corpora[reference]

    job: Job = Unpacker(io.BytesIO(packed)).load()
    with tempfile.TemporaryDirectory(prefix="auxtag-") as scratch:
        folder = StudyFolder(Path(scratch))
        if state is not None:
            write_atomically(folder.checkpoint(job.runs[-1].key), state)
        stored = carry_out(job, folder, seconds=seconds)
        # Records vouch for other files and come after them; the checkpoint moves on last of all.
        paths = sorted(
            filter(Path.is_file, folder.path.rglob("*")),
            key=lambda p: (p.stem == "checkpoint", p.name == "run.json", p.suffix == ".json"),
        )
        return stored, {p.relative_to(scratch).as_posix(): p.read_bytes() for p in paths}
