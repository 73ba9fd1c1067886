"""How long an epoch of a run, or encoding, takes on this machine."""

import time
from collections.abc import Collection, Mapping
from dataclasses import replace

import torch

from auxtag.data.corpus import Tokens
from auxtag.data.splits import reduced
from auxtag.nn.devices import cpu_settings, find_device
from auxtag.nn.pretrained.frozen import FrozenEncoder
from auxtag.spec.config import EncoderName
from auxtag.training.loop import Fitting
from auxtag.training.run import Run
from auxtag.training.sampling import make_streams

_TIMED_SECONDS = 0.5
# The embedder's work on a token, with its share of the update, in layers.
_EMBEDDER_COST = 1.5


class Stopwatch:
    """Times a few steps of each baseline on this machine, and scales them to a run's work."""

    def __init__(self, *, device: str, threads: int) -> None:
        self.device, self.threads = device, threads
        self._timed: dict[tuple[str, int], tuple[float, float]] = {}

    def epoch_seconds(self, run: Run) -> float:
        """With its dev score, and its share of any start and of its teacher's training."""
        recipe = run.recipe.model_copy(update={"batch_size": run.sized.batch_size})
        kind = recipe.model_dump_json(exclude={"epochs"}), len(run.tasks[0].corpus.train)
        if kind not in self._timed:
            with cpu_settings(self.threads):
                self._timed[kind] = _time(run, find_device(self.device))
        (training, dev), teacher = self._timed[kind], run.teacher
        teaching = teacher.sized.epochs * self.epoch_seconds(teacher) if teacher else 0
        return training * _relative_work(run) + dev + teaching / run.sized.epochs


def encoding_seconds(
    sentences: Mapping[EncoderName, Collection[Tokens]], *, device: str, threads: int
) -> float:
    """For those that are not cached."""
    seconds = 0.0
    with cpu_settings(threads):
        for name, own in sentences.items():
            encoder = FrozenEncoder(name)
            if tokens := encoder.uncached_tokens(own):
                seconds += tokens * encoder.token_seconds(own, find_device(device))
    return seconds


def _time(run: Run, device: torch.device) -> tuple[float, float]:
    """The baseline's seconds for an epoch and for its dev score, from a few of its sentences."""
    main, whole = run.tasks[0], run.tasks[0].corpus
    batch_size = run.sized.batch_size
    train = reduced(whole, min(len(whole.train), max(64, 4 * batch_size))).train
    few = replace(main, corpus=replace(whole, train=train, dev=whole.dev[:64], test=()))
    recipe = run.recipe.model_copy(update={"batch_size": batch_size})
    fitting = Fitting(replace(run, tasks=(few,), recipe=recipe, is_taught=False), device)
    fitting.trainer.step(0)  # which loads the kernels
    fitting.dev_score()
    start, tokens = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < _TIMED_SECONDS or not tokens:
        tokens += fitting.trainer.step(0)
    fitting.dev_score()
    dev_seconds = (time.perf_counter() - start - elapsed) * len(whole.dev) / len(few.corpus.dev)
    return elapsed * main.tokens / tokens, dev_seconds


def _relative_work(run: Run) -> float:
    """An epoch's tokens times the layers that they climb, as a multiple of the baseline's."""
    work = [
        (stream.quota + stream.start_epochs * stream.batches / run.sized.epochs)
        * (sum(map(len, stream.sentences)) / stream.batches)
        * (_EMBEDDER_COST + (stream.tasks or run.tasks)[0].task.layer)
        for stream in make_streams(run)
    ]
    return sum(work) / work[0]
