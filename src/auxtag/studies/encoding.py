"""Encoding a study's text once, with all of its cores, before any run starts."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any

import loky

from auxtag.steps.encoding import encode, to_encode
from auxtag.steps.step import Compute, Store
from auxtag.studies.design.plan import Plan


class PendingEncoding:
    """The encoding of the text that a plan's missing steps will read.

    If there is no such text, PyTorch is not imported.

    Args:
        plan: The study's plan.
        store: Where its finished steps are. With `None`, all count as missing.
        workers: How many runs the study trains at a time. The encoding gets all of their cores.
    """

    def __init__(self, plan: Plan, store: Store | None, *, workers: int) -> None:
        scorings = list(chain.from_iterable(plan.steps.values()))
        every = [*scorings, *(scoring.training for scoring in scorings)]
        self._sentences = to_encode(store.missing(scorings) if store else every)
        self._options = plan.options
        self._threads = min(workers * plan.options.threads, int(loky.cpu_count()))

    def seconds(self, call: Callable[[Callable[[], float]], Any]) -> float:
        """Estimate the time to encode what the cache lacks, on the machine that `call` reaches."""
        if not self._sentences:
            return 0
        from auxtag.training.stopwatch import encoding_seconds

        device = str(self._options.device)
        threads = self._threads if self._options.scheduler is None else self._options.threads
        return float(
            call(partial(encoding_seconds, self._sentences, device=device, threads=threads))
        )

    def carry_out(self) -> None:
        """Fill the caches, unless the study is on Dask, whose machines have their own."""
        if self._options.scheduler is None:
            compute = Compute(device=str(self._options.device), threads=self._threads)
            encode(self._sentences, compute)
