"""Which batch comes next."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from auxtag.kernels import Indices
from auxtag.spec.decoding import decoder_for
from auxtag.spec.ragged import Ragged
from auxtag.spec.vocabulary import Text, Vocabulary
from auxtag.training.recipe import Recipe
from auxtag.training.tasks.data import TaskData


@dataclass(frozen=True)
class Stream:
    """Training sentences, with the gold labels of every task that one pass over them serves."""

    text: Text
    gold: dict[str, Ragged]


def make_streams(tasks: Sequence[TaskData], vocabulary: Vocabulary, *, share: bool) -> list[Stream]:
    def gold(data: TaskData) -> Ragged:
        return decoder_for(data.task).encode([sentence.labels for sentence in data.corpus.train])

    return [
        Stream(
            vocabulary.encode([sentence.tokens for sentence in group[0].corpus.train]),
            {data.task.name: gold(data) for data in group},
        )
        for group in by_pass(tasks, share=share)
    ]


def by_pass(tasks: Sequence[TaskData], *, share: bool) -> list[list[TaskData]]:
    """Each task alone, the main one first; with `share`, those on the same text together."""
    groups: list[list[TaskData]] = []
    for data in tasks:
        if twins := [group for group in groups if share and data.can_share_passes(group[0])]:
            twins[0].append(data)
        else:
            groups.append([data])
    return groups


def batches(sentences: int, batch_size: int, rng: np.random.Generator) -> Iterator[Indices]:
    """Sentence numbers without end: pass after pass, each with every sentence once."""
    while True:
        yield from np.array_split(rng.permutation(sentences), math.ceil(sentences / batch_size))


def batches_per_epoch(sentences: Sequence[int], batch_size: int, recipe: Recipe) -> list[int]:
    """How many batches each stream gives in an epoch, which is one pass over the first stream.

    Relative to the main stream, one that is r times its size gives r (`proportional`), 1
    (`uniform`) or r^(1/T) (`temperature`); under `ratio`, all together give `aux_ratio`.
    """
    main, *others = (math.ceil(n / batch_size) for n in sentences)
    if recipe.sampling == "ratio":
        shares = [recipe.aux_ratio / len(others) for _ in others]
    else:
        power = {"proportional": 1, "uniform": 0, "temperature": 1 / recipe.temperature}
        shares = [(n / main) ** power[recipe.sampling] for n in others]
    return [main, *(max(1, round(share * main)) for share in shares)]
