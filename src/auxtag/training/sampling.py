"""Which batch comes next."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from auxtag.corpus.schemes import rewrite
from auxtag.model.kernels import Indices
from auxtag.model.labels import encode_labels
from auxtag.model.ragged import Ragged
from auxtag.model.vocabulary import Text, Vocabulary
from auxtag.training.recipe import Recipe
from auxtag.training.task_data import TaskData


@dataclass(frozen=True)
class Stream:
    """Training sentences, with the gold labels of every task that one pass over them serves."""

    text: Text
    gold: dict[str, Ragged]


def make_streams(tasks: Sequence[TaskData], vocabulary: Vocabulary, *, share: bool) -> list[Stream]:
    """A stream for each task, the main one first; with `share`, one for each distinct text."""
    streams: list[tuple[TaskData, Stream]] = []
    for data in tasks:
        train, task = data.corpus.train, data.task
        twins = (s for first, s in streams if share and data.can_share_passes(first))
        if (stream := next(twins, None)) is None:
            stream = Stream(vocabulary.encode([sentence.tokens for sentence in train]), {})
            streams.append((data, stream))
        inner = [rewrite(sentence.labels, task.inner_scheme) for sentence in train]
        stream.gold[task.name] = encode_labels(task, inner)
    return [stream for _, stream in streams]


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
