"""Which batch comes next."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from auxtag.data.corpus import Tokens
from auxtag.runtime.arrays import Indices
from auxtag.training.recipe import Recipe
from auxtag.training.run import Run
from auxtag.training.students import noisy_passes
from auxtag.training.tasks.data import TaskData


@dataclass(frozen=True, kw_only=True)
class Stream:
    """Training sentences, and how much of them an epoch reads."""

    sentences: Sequence[Tokens]
    tasks: Sequence[TaskData]
    """The tasks that one pass over the sentences serves; none, if a teacher labels them."""
    batch_size: int
    quota: int
    """Its batches in each epoch of the main task."""
    start_epochs: int = 0
    """The passes over it before the main task's first epoch."""
    doubted: Sequence[str] = ()
    """The tasks whose labels on it are noisy."""

    @property
    def batches(self) -> int:
        """The number of batches in one pass."""
        return math.ceil(len(self.sentences) / self.batch_size)


def make_streams(run: Run) -> list[Stream]:
    """Make a run's streams, the main task's first.

    For a student with no gold labels, the first one is the taught text.
    """
    recipe = run.recipe
    size = run.sized.batch_size
    groups = by_pass([d for d in run.tasks if d.task.use != "start"], share=recipe.share_passes)
    quotas = batches_per_epoch([len(group[0].corpus.train) for group in groups], size, recipe)
    streams = [
        Stream(sentences=_tokens(group[0]), tasks=group, batch_size=size, quota=quota)
        for group, quota in zip(groups, quotas, strict=True)
    ]
    start_tasks = [data for data in run.tasks if data.task.use == "start"]
    for data in start_tasks:
        # Half of the epochs that the rule gives it, since it only has to be a good beginning.
        by_rule = recipe.model_copy(update={"epochs": None})
        own = by_rule.sized(sentences=len(data.corpus.train), tokens=data.tokens)
        epochs = 0 if run.start else math.ceil(own.epochs / 2)
        start = Stream(sentences=_tokens(data), tasks=[data], batch_size=own.batch_size, quota=0)
        streams.append(replace(start, start_epochs=epochs))
    tokens = sum(data.tokens for data in run.noisy)
    for data in run.noisy:
        passes = 0 if run.start else noisy_passes(tokens)
        start = Stream(sentences=_tokens(data), tasks=[data], batch_size=max(size, 16), quota=0)
        streams.append(replace(start, start_epochs=passes, doubted=[data.task.name]))
    if run.labels != "gold":
        streams[0] = replace(streams[0], doubted=[run.tasks[0].task.name])
    if not run.taught_text:
        return streams
    quota = math.ceil(run.sized.taught_passes * len(run.taught_text) / size)
    taught = Stream(sentences=run.taught_text, tasks=[], batch_size=size, quota=quota)
    return [*streams, taught] if run.labels == "gold" else [taught, *streams[1:]]


def _tokens(data: TaskData) -> list[Tokens]:
    return [sentence.tokens for sentence in data.corpus.train]


def by_pass(tasks: Sequence[TaskData], *, share: bool) -> list[list[TaskData]]:
    """Group tasks by their forward pass, the main one first.

    Each task is alone or, with `share`, together with the others on the same text.
    """
    groups: list[list[TaskData]] = []
    for data in tasks:
        twins = [group for group in groups if share and data.can_share_passes(group[0])]
        if twins:
            twins[0].append(data)
        else:
            groups.append([data])
    return groups


def batches(sentences: int, batch_size: int, rng: np.random.Generator) -> Iterator[Indices]:
    """Yield batches of sentence numbers without end, each sentence once in each pass."""
    while True:
        yield from np.array_split(rng.permutation(sentences), math.ceil(sentences / batch_size))


def batches_per_epoch(sentences: Sequence[int], batch_size: int, recipe: Recipe) -> list[int]:
    """Count the batches that each stream gives in an epoch, which is one pass over the first.

    Relative to the main stream, one that is r times its size gives r (`proportional`), 1
    (`uniform`) or r^(1/T) (`temperature`); under `ratio`, all together give `aux_ratio`.

    Args:
        sentences: The number in each stream, the main one first.
        batch_size: The sentences in a batch.
        recipe: Says how streams are sampled.
    """
    main, *others = (math.ceil(n / batch_size) for n in sentences)
    if recipe.sampling == "ratio":
        shares = [recipe.aux_ratio / len(others) for _ in others]
    else:
        power = {"proportional": 1, "uniform": 0, "temperature": 1 / recipe.temperature}
        shares = [(n / main) ** power[recipe.sampling] for n in others]
    return [main, *(max(1, round(share * main)) for share in shares)]
