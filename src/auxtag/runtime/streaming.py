"""Tagging a file a chunk at a time, and putting the predictions in their place."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from auxtag.errors import AuxtagError
from auxtag.formats.layout import CONLLU_COLUMNS
from auxtag.runtime.spans import Columns
from auxtag.spec.config import Task
from auxtag.spec.decoding import Predictions

T = TypeVar("T")

# A word is embedded once a chunk, so long chunks are fast; a short first one gives output at once.
FIRST_CHUNK, LARGEST_CHUNK = 1 << 11, 1 << 17

_UPOS = frozenset((
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "CONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON",
    "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
))  # fmt: skip


def chunks(items: Iterable[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    """Runs of items whose total size grows up to `LARGEST_CHUNK`."""
    chunk: list[T] = []
    total, limit = 0, FIRST_CHUNK
    for item in items:
        chunk.append(item)
        total += size(item)
        if total >= limit:
            yield chunk
            chunk, total, limit = [], 0, min(8 * limit, LARGEST_CHUNK)
    if chunk:
        yield chunk


def conllu_column(task: Task, asked: str | None) -> str:
    """Where a task's labels go in CoNLL-U: as asked, where they came from, UPOS, or else MISC."""
    if asked is None:
        return task.column or ("upos" if _UPOS.issuperset(task.labels) else "misc")
    if asked.lower() not in CONLLU_COLUMNS[2:]:
        raise AuxtagError(
            f"predictions cannot go in the column {asked!r}; give {', '.join(CONLLU_COLUMNS[2:])}"
        )
    return asked.lower()


def by_sentence(results: Mapping[str, Predictions], confidence: bool) -> Iterator[Columns]:
    """Each task's labels and, if asked for, their confidences after them."""
    columns: dict[str, Iterable[Sequence[str]]] = {}
    for name, predictions in results.items():
        columns[name] = predictions.labels
        if confidence:
            columns[f"{name}.confidence"] = (
                ["_" if math.isnan(c) else f"{c:.4f}" for c in sentence]
                for sentence in predictions.confidences
            )
    return (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))
