"""Encoding a study's text once, with all of its cores, before any run starts."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from typing import Any

import loky

from auxtag.data.corpus import Tokens
from auxtag.spec.config import EncoderName
from auxtag.steps.scoring import Score
from auxtag.steps.step import Step, Store
from auxtag.steps.training import Train
from auxtag.studies.design.plan import Plan
from auxtag.training.encoding import to_encode


class Encoding:
    """Of what the steps that a plan still lacks will read. Without any, PyTorch is not imported."""

    def __init__(self, plan: Plan, store: Store | None, *, workers: int) -> None:
        scorings = list(chain.from_iterable(plan.steps.values()))
        every = [*scorings, *(scoring.training for scoring in scorings)]
        self._sentences = _read_by(store.missing(scorings) if store else every)
        self._options = plan.options
        self._threads = min(workers * plan.options.threads, int(loky.cpu_count()))

    def seconds(self, call: Callable[[Callable[[], float]], Any]) -> float:
        """For what the cache lacks, on the machine that `call` reaches."""
        if not self._sentences:
            return 0
        from auxtag.training.stopwatch import encoding_seconds

        device = str(self._options.device)
        threads = self._threads if self._options.scheduler is None else self._options.threads
        return float(
            call(partial(encoding_seconds, self._sentences, device=device, threads=threads))
        )

    def carry_out(self) -> None:
        """Unless the study is on Dask, whose machines have their own caches."""
        if not self._sentences or self._options.scheduler is not None:
            return
        from auxtag.nn.devices import cpu_settings, find_device
        from auxtag.nn.pretrained.frozen import FrozenEncoder

        with cpu_settings(self._threads):
            for name, sentences in self._sentences.items():
                FrozenEncoder(name).remember(sentences, find_device(self._options.device))


def _read_by(steps: Sequence[Step]) -> dict[EncoderName, set[Tokens]]:
    found = to_encode(step.run for step in steps if isinstance(step, Train))
    for step in (step for step in steps if isinstance(step, Score)):
        recipe = step.training.run.recipe
        if recipe.encoder and not recipe.tune_encoder:
            found.setdefault(recipe.encoder, set()).update(s.tokens for s in step.test)
    return found
