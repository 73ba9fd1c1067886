"""Between a corpus's labels and a head's outputs, which may spell spans in another scheme."""

from collections.abc import Sequence
from itertools import chain, pairwise, repeat
from typing import TypeVar

import numpy as np

from auxtag.data.schemes import rewrite, split_label
from auxtag.kernels import Floats, Indices
from auxtag.nn.head import NUMBER_UNIT, UNLABELLED
from auxtag.spec.config import Task
from auxtag.spec.ragged import Ragged

T = TypeVar("T")


def encode_labels(task: Task, sentences: Sequence[Sequence[str | None]]) -> Ragged:
    """Number labels that are already in the task's inner scheme."""
    numbers: dict[str | None, int] = {label: i for i, label in enumerate(task.labels)}
    if task.kind == "number":
        given = filter(None, set(chain.from_iterable(sentences)))
        numbers = {label: round(float(label) * NUMBER_UNIT) for label in given}
    values = map(numbers.get, chain.from_iterable(sentences), repeat(UNLABELLED))
    return Ragged.cut(values, like=sentences)


def decode_labels(task: Task, path: Indices, sentences: Ragged) -> list[list[str]]:
    """Each sentence's labels, in the user's scheme."""
    if task.kind == "number":
        return split([f"{count / NUMBER_UNIT:.3f}" for count in path.tolist()], sentences)
    labels = np.array(_user_labels(task), dtype=object)[path]
    if task.inner_scheme and task.scheme and task.scheme.name == "IOB1":
        # IOB1 marks a beginning only where it parts two spans of one type.
        types = np.unique([split_label(label)[1] for label in task.labels], return_inverse=True)[1]
        alone = types[path] != np.roll(types[path], 1)
        alone[sentences.starts[:-1]] = True
        plain = [rewrite([label], task.scheme)[0] for label in task.labels]
        labels[alone] = np.array(plain, dtype=object)[path[alone]]
    return split(labels.tolist(), sentences)


def confidences(task: Task, path: Indices, marginals: Floats) -> Floats:
    """Each token's probability of the inner labels that are written as its own is."""
    if task.kind == "number":
        return np.full(len(path), np.nan, np.float32)
    written = np.unique(_user_labels(task), return_inverse=True)[1]
    total: Floats = (marginals * (written == written[path, None])).sum(axis=1)
    return total.clip(max=1)


def split(values: list[T], sentences: Ragged) -> list[list[T]]:
    return [values[start:stop] for start, stop in pairwise(sentences.starts.tolist())]


def _user_labels(task: Task) -> list[str]:
    """Each BIOES label in the user's scheme, with IOB2 standing in for IOB1."""
    if task.inner_scheme is None or task.scheme is None:
        return list(task.labels)
    prefixes = {"BIOES": "BIES", "BILOU": "BILU"}.get(task.scheme.name, "BIIB")
    written = dict(zip("BIES", prefixes.lower() if task.scheme.lower else prefixes, strict=True))
    parts = map(split_label, task.labels)
    return [
        f"{written[prefix]}-{type_}" if type_ else label
        for label, (prefix, type_) in zip(task.labels, parts, strict=True)
    ]
