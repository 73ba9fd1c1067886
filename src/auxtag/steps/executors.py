"""Where jobs are carried out: on this machine, or on a cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from auxtag.steps.local import Ended, local_workers, run_locally
from auxtag.studies.design.options import Options
from auxtag.studies.jobs import Job
from auxtag.studies.results.folder import StudyFolder


@dataclass(frozen=True, kw_only=True)
class Executor:
    run: Callable[[Sequence[Job], StudyFolder], Ended]
    workers: int


@contextmanager
def executor_for(options: Options) -> Iterator[Executor]:
    if options.scheduler is None:
        workers = local_workers(options)
        yield Executor(run=partial(run_locally, workers=workers), workers=workers)
        return
    from auxtag.steps.cluster import connected, run_on_cluster

    with connected(options.scheduler) as client:
        workers = max(1, len(client.nthreads()))
        yield Executor(run=partial(run_on_cluster, client=client), workers=workers)
