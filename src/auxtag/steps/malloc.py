"""Keeping freed memory for the next training step, on a worker that is told to hand it back."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_DEFAULT_MMAP = 128 << 10
_LARGEST_MMAP = 32 << 20


@contextmanager
def keeping_memory() -> Iterator[None]:
    """Raise glibc's limits within a block, to where it would by itself (see `man mallopt`).

    Dask sets `MALLOC_TRIM_THRESHOLD_`, which fixes them so low that each array costs page faults.
    """
    trim = os.environ.get("MALLOC_TRIM_THRESHOLD_", "")
    is_tuned = "MALLOC_MMAP_THRESHOLD_" in os.environ
    if not trim.isdecimal() or is_tuned or platform.libc_ver()[0] != "glibc":
        yield
        return
    _limit(trim=2 * _LARGEST_MMAP, mmap=_LARGEST_MMAP)
    try:
        yield
    finally:
        _limit(trim=int(trim), mmap=_DEFAULT_MMAP)


def _limit(*, trim: int, mmap: int) -> None:
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(_M_TRIM_THRESHOLD, trim)
    mallopt(_M_MMAP_THRESHOLD, mmap)
