"""Numba kernels on NumPy arrays; nothing here knows PyTorch.

Each kernel compiles on first use and is cached beside its source or, where that folder is
read-only, in the user's cache folder.
"""

import numba

# Fused multiply-adds are allowed but sums are never reordered, so that a sentence gets the same
# bits in any batch. NumPy's error model drops the zero-division checks that block vectorisation.
kernel = numba.njit(cache=True, nogil=True, fastmath={"contract", "nsz"}, error_model="numpy")
