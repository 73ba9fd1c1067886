"""Tagging a file a chunk at a time."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from auxtag.formats.plumbing.base import Tags
from auxtag.spec.decoding import Predictions

T = TypeVar("T")

# A word is embedded once a chunk, so long chunks are fast; a short first one gives output at once.
FIRST_CHUNK, LARGEST_CHUNK = 1 << 11, 1 << 17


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


def by_sentence(results: Mapping[str, Predictions], confidence: bool) -> Iterator[Tags]:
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
