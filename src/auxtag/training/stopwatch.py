"""How long the parts of a run, or encoding, take on this machine."""

import operator
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import torch

from auxtag.data.corpus import Corpus, Sentence, Tokens
from auxtag.data.splits import reduced
from auxtag.durations import Overhead
from auxtag.nn.devices import cpu_settings, find_device
from auxtag.nn.pretrained.frozen import FrozenEncoder
from auxtag.spec.config import EncoderName
from auxtag.training.loop import Fitting
from auxtag.training.run import Run
from auxtag.training.sampling import make_streams

_TIMED_SECONDS = 0.5
# The embedder's work on a token, with its share of the update, in layers.
_EMBEDDER_COST = 1.5
# The work on a token outside the epochs, as multiples of what a dev score takes over one.
_BUILDING_COST = 0.4
_LESSON_COST = 1.0
_SCORING_COST = 1.5
_REPORTING_COST = 2.5


class _Timing(NamedTuple):
    """A baseline's seconds."""

    training: float
    """The seconds of an epoch."""
    tagging: float
    """The seconds for one token of a dev score."""
    loading: float
    """The seconds for what a process makes once, such as vectors from text."""


class Stopwatch:
    """Times a few steps of each baseline, on the machine that `call` reaches, and scales them."""

    def __init__(
        self, *, device: str, threads: int, call: Callable[[Callable[[], Any]], Any] = operator.call
    ) -> None:
        self.device = device
        self.threads = threads
        self.call = call
        self._timed: dict[tuple[str, int], _Timing] = {}

    def epoch_seconds(self, run: Run) -> float:
        """Estimate an epoch of a run, with its dev score and its share of any start."""
        timing = self._timing(run)
        dev = run.tasks[0].corpus.dev
        return timing.training * _relative_work(run) + timing.tagging * _tokens(dev)

    def overhead(self, run: Run, other_tests: Iterable[Corpus] = ()) -> Overhead:
        """Estimate a run's seconds outside its epochs, if it is scored on `other_tests` too."""
        main = run.tasks[0].corpus
        tagging = self._timing(run).tagging
        taught = sum(map(len, run.taught_text))
        teaching = 0.0
        teacher = run.teacher
        if teacher:
            teaching = self.overhead(teacher).building
            teaching += teacher.sized.epochs * self.epoch_seconds(teacher)
            teaching += _LESSON_COST * self._timing(teacher).tagging * taught
        read = sum(data.tokens for data in run.tasks) + _tokens(main.dev) + taught
        scored = _tokens(main.dev) + sum(_tokens(corpus.test) for corpus in (main, *other_tests))
        return Overhead(_BUILDING_COST * tagging * read, teaching, _SCORING_COST * tagging * scored)

    def seconds_like(self, timed: Run, runs: Iterable[Run]) -> float:
        """Estimate the training of some runs from the pace of one, which is all that gets timed."""
        pace = self._timing(timed).training / timed.tasks[0].tokens
        return pace * sum(map(tokens_read, runs))

    def reporting_seconds(self, run: Run) -> float:
        """Estimate the time for a study's verdicts, its best model and its page."""
        return _REPORTING_COST * self._timing(run).tagging * _tokens(run.tasks[0].corpus.test)

    @property
    def loading_seconds(self) -> float:
        """What a process spends once on the runs that have been timed."""
        return sum(timing.loading for timing in self._timed.values())

    def _timing(self, run: Run) -> _Timing:
        recipe = run.recipe.model_copy(update={"batch_size": run.sized.batch_size})
        kind = recipe.model_dump_json(exclude={"epochs"}), len(run.tasks[0].corpus.train)
        if kind not in self._timed:
            self._timed[kind] = self.call(partial(_time_on, run, self.device, self.threads))
        return self._timed[kind]


def encoding_seconds(
    sentences: Mapping[EncoderName, Collection[Tokens]], *, device: str, threads: int
) -> float:
    """Estimate how long each encoder takes over those of its sentences that are not cached."""
    seconds = 0.0
    with cpu_settings(threads):
        for name, own in sentences.items():
            encoder = FrozenEncoder(name)
            tokens = encoder.uncached_tokens(own)
            if tokens:
                found = find_device(device, for_encoder=True)
                seconds += tokens * encoder.token_seconds(own, found)
    return seconds


def _time_on(run: Run, device: str, threads: int) -> _Timing:
    with cpu_settings(threads):
        return _time(run, find_device(device, for_encoder=run.recipe.tune_encoder))


def _time(run: Run, device: torch.device) -> _Timing:
    """Time training and tagging on a few of the main task's sentences."""
    main = run.tasks[0]
    whole = main.corpus
    batch_size = run.sized.batch_size
    train = reduced(whole, min(len(whole.train), max(64, 4 * batch_size))).train
    few = replace(main, corpus=replace(whole, train=train, dev=whole.dev[:64], test=()))
    recipe = run.recipe.model_copy(update={"batch_size": batch_size})
    start = time.perf_counter()
    fitting = Fitting(replace(run, tasks=(few,), recipe=recipe, is_taught=False), device)
    loading = time.perf_counter() - start
    fitting.trainer.step(0)  # which loads the kernels
    fitting.dev_score()

    def score() -> int:
        fitting.dev_score()
        return _tokens(few.corpus.dev)

    training = _token_seconds(lambda: fitting.trainer.step(0), _TIMED_SECONDS)
    tagging = _token_seconds(score, _TIMED_SECONDS / 5)
    return _Timing(training * main.tokens, tagging, loading)


def _token_seconds(work: Callable[[], int], seconds: float) -> float:
    """Repeat `work`, which gives its number of tokens, for so long, and give a token's time."""
    start = time.perf_counter()
    elapsed = 0.0
    tokens = 0
    while elapsed < seconds or not tokens:
        tokens += work()
        elapsed = time.perf_counter() - start
    return elapsed / tokens


def _tokens(sentences: Iterable[Sentence]) -> int:
    return sum(len(sentence.tokens) for sentence in sentences)


def tokens_read(run: Run) -> float:
    """Count the tokens that a run's training reads, weighted by the layers that they climb."""
    return run.sized.epochs * run.tasks[0].tokens * _relative_work(run)


def _relative_work(run: Run) -> float:
    """Give an epoch's tokens times the layers that they climb, as a multiple of the baseline's."""
    work = []
    for stream in make_streams(run):
        batches = stream.quota + stream.start_epochs * stream.batches / run.sized.epochs
        batch_tokens = sum(map(len, stream.sentences)) / stream.batches
        tasks = stream.tasks or run.tasks  # Taught text serves the main task.
        layers = _EMBEDDER_COST + tasks[0].task.layer
        work.append(batches * batch_tokens * layers)
    return sum(work) / work[0]
