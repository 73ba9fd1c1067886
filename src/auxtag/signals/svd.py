"""The leading directions of a matrix."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg


def leading_vectors(matrix: Any, width: int, *, seed: int, powers: int) -> NDArray[Any]:
    """U·√Σ [rows, width] of a sparse matrix, by a randomised SVD (Halko et al. 2011)."""
    shape = matrix.shape[0], min(width + 10, *matrix.shape)
    basis = np.random.default_rng(seed).normal(size=shape).astype(matrix.dtype)
    for _ in range(powers):
        basis, _ = linalg.qr(matrix @ (matrix.T @ basis), mode="economic")
    turn, strengths, _ = linalg.svd((matrix.T @ basis).T, full_matrices=False)
    return _with_fixed_signs(basis @ turn[:, :width] * np.sqrt(strengths[:width]))


def principal_axes(
    rows: NDArray[Any], width: int
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """The mean [columns], the axes [columns, width] of most variance, and that along each."""
    sample = rows[:: max(1, len(rows) // 25_000)].astype(np.float32)
    variances, axes = np.linalg.eigh(np.cov(sample.T, ddof=min(1, len(sample) - 1)))
    axes = _with_fixed_signs(axes[:, ::-1][:, :width].astype(np.float32))
    return sample.mean(axis=0), axes, variances[::-1][:width].clip(1e-6).astype(np.float32)


def _with_fixed_signs(axes: NDArray[Any]) -> NDArray[Any]:
    """The sign of a column is arbitrary, and must not differ from machine to machine."""
    return np.asarray(axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])]))
