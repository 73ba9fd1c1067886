"""The two kinds of array that most code passes around, and the memory that they live in."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]


def keep_freed_memory() -> None:
    """Stop glibc from handing large freed blocks back, each reuse of which costs page faults.

    Freeing one block of this size raises the limit at which it does so.
    """
    np.empty(31 << 20, np.uint8)
