"""Numba kernels on NumPy arrays; nothing here knows PyTorch.

Each kernel compiles on first use and is cached beside its source or, where that folder is
read-only, in the user's cache folder. Where that is read-only too, each process compiles anew.
"""

import logging

import numba

logger = logging.getLogger(__name__)


def _can_cache() -> bool:
    """Tell whether Numba finds a folder for its cache. It looks as soon as it gets a function."""
    try:
        numba.njit(cache=True)(lambda: None)
    except RuntimeError:
        logger.info(
            "no folder can keep compiled code, so every start is slower; set NUMBA_CACHE_DIR to "
            "one that can be written"
        )
        return False
    return True


# Fused multiply-adds are allowed but sums are never reordered, so that a sentence gets the same
# bits in any batch. NumPy's error model drops the zero-division checks that block vectorisation.
kernel = numba.njit(
    cache=_can_cache(), nogil=True, fastmath={"contract", "nsz"}, error_model="numpy"
)
