"""Training loops in processes of their own, which work in turns when told to.

A shared machine changes speed by the second. Short alternating turns give all loops the same
conditions, so their ratios hold steady where their rates do not.
"""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import cycle, repeat
from typing import Any

from benchmarks.processes import ONE_THREAD, command, data_folder, megabytes


class Contestant:
    """The parent's handle on one loop."""

    def __init__(self, engine: str, corpus: str, recipe: str = "default", **settings: Any) -> None:
        self.process = subprocess.Popen(
            command(__name__, engine, corpus, recipe, json.dumps(settings)),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if engine == "dynet" else None,
            text=True,
            bufsize=1,
            env=os.environ | ONE_THREAD,
        )
        self.work, self.seconds, self.megabytes = 0.0, 0.0, 0.0

    @property
    def rate(self) -> float:
        return self.work / self.seconds

    def start(self, seconds: float) -> None:
        print(seconds, file=self.process.stdin)

    def finish(self, *, count: bool = True) -> float:
        """Wait for the turn's end, and return its rate."""
        assert self.process.stdout is not None
        work, seconds, self.megabytes = json.loads(self.process.stdout.readline())
        if count:
            self.work, self.seconds = self.work + work, self.seconds + seconds
        return work / seconds

    def warm_up(self) -> None:
        self.start(0.5)
        self.finish(count=False)

    def close(self) -> None:
        self.process.communicate()


def race(contestants: list[Contestant], *, rounds: int, seconds: float = 1.0) -> None:
    for contestant in contestants:
        contestant.warm_up()
    for contestant in contestants * rounds:
        contestant.start(seconds)
        contestant.finish()
    for contestant in contestants:
        contestant.close()


def _steps(engine: str, corpus: str, recipe_name: str, settings: dict[str, Any]) -> Iterator[int]:
    """Each item is a step's tokens or, for the engine `product`, its floating-point operations."""
    source = data_folder() / corpus
    if engine == "product":
        import numpy as np

        a = np.random.default_rng(1).random((1024, 1024), np.float32)
        yield from (2 * len(a) * (a @ a).size for _ in repeat(None))
    from auxtag import read_corpus

    if engine == "dynet":
        from benchmarks.peers import dynet_lstm

        yield from dynet_lstm.steps(read_corpus(source).train)

    from auxtag.nn.devices import cpu_settings, find_device
    from auxtag.training.recipe import make_recipe
    from auxtag.training.run import Run
    from auxtag.training.tasks.reader import TaskReader
    from auxtag.training.trainer import Trainer
    from benchmarks.peers import torch_lstm

    recipe = make_recipe(recipe_name, settings)
    with cpu_settings(threads=1):
        if engine in ("packed", "equal-length"):
            yield from torch_lstm.steps(
                read_corpus(source).train, recipe, packed=engine == "packed"
            )
        tasks = TaskReader(source).system([], recipe)
        run = Run(tasks=tasks, recipe=recipe, metric="accuracy", seed=1)
        trainer = Trainer(run, find_device("cpu"))
        yield from map(trainer.step, cycle(trainer.next_epoch()))


def _serve(steps: Iterator[int]) -> None:
    # DyNet prints to standard output, so the answers get a descriptor of their own.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    next(steps)
    for line in sys.stdin:
        start, work = time.perf_counter(), 0
        while (seconds := time.perf_counter() - start) < float(line):
            work += next(steps)
        peak = megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
        print(json.dumps([work, seconds, peak]), file=answers)


if __name__ == "__main__":
    import logging

    logging.disable(logging.WARNING)
    _serve(_steps(sys.argv[1], sys.argv[2], sys.argv[3], json.loads(sys.argv[4])))
