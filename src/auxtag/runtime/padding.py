"""Batches of sequences, padded to one length for ONNX Runtime."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Indices
from .ragged import Ragged

BATCH = 640
"""A batch's tokens or characters, with padding. Their gates should fit the processor's cache."""


class Padded(NamedTuple):
    """A batch of sequences of about one length."""

    chosen: Indices
    lengths: NDArray[np.int32]
    places: Indices
    """Where each item [time, sequences] lies among all values. Padding repeats the first."""
    is_real: NDArray[np.bool_]


def padded(sequences: Ragged) -> Iterator[Padded]:
    """Divide sequences into batches, the longest first."""
    order = np.argsort(-sequences.lengths, kind="stable")
    falling = sequences.lengths[order].astype(np.int32)
    done = 0
    while done < len(order):
        longest = int(falling[done])
        lengths = falling[done : done + max(1, BATCH // longest)]
        lengths = lengths[: np.count_nonzero(lengths >= longest // 2 - 8)]
        chosen = order[done : done + len(lengths)]
        done += len(lengths)
        steps = np.arange(longest)[:, None]
        is_real = steps < lengths
        places = sequences.starts[chosen] + steps * is_real
        yield Padded(chosen, lengths, places, is_real)
