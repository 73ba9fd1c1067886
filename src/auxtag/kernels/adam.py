"""Adam's update in one pass over memory, where PyTorch's operations take seven."""

import numpy as np

from auxtag.kernels import kernel
from auxtag.runtime.arrays import Floats, Indices

BETA1, BETA2, EPSILON = np.float32(0.9), np.float32(0.99), np.float32(1e-8)


@kernel
def adam(
    weight: Floats, moments: Floats, rows: Indices, gradient: Floats, scale: float, size: float
) -> None:
    """Update some rows of a matrix, and their moments, in place.

    Args:
        weight: The matrix [all rows, width].
        moments: The running means of the gradient and of its square [2, all rows, width].
        rows: The rows to move [rows].
        gradient: Their gradient [rows, width].
        scale: A factor for the gradient, which clips its norm.
        size: The step size, with the correction of the moments' bias.
    """
    one, scale32, size32 = np.float32(1), np.float32(scale), np.float32(size)
    for i, row in enumerate(rows):
        w, mean, square, g = weight[row], moments[0, row], moments[1, row], gradient[i]
        for j in range(len(w)):
            scaled = scale32 * g[j]
            mean[j] = BETA1 * mean[j] + (one - BETA1) * scaled
            square[j] = BETA2 * square[j] + (one - BETA2) * scaled * scaled
            w[j] -= size32 * mean[j] / (np.sqrt(square[j]) + EPSILON)
