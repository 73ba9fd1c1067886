"""From counts of words in contexts to vectors, by the leading directions of a matrix."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse


def pair_counts(rows: NDArray[np.int64], columns: NDArray[np.int64], shape: tuple[int, int]) -> Any:
    """Count how often each row goes with each column, in a sparse matrix.

    Args:
        rows: The row of each pair [pairs].
        columns: The column of each pair [pairs].
        shape: The shape of the matrix.
    """
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)


def positive_information(counts: Any, *, smoothing: float) -> Any:
    """Turn sparse counts [words, contexts] into their positive pointwise mutual information.

    The contexts' totals are raised to the power `smoothing`, as by Levy et al. (2015).
    """
    table = counts.tocoo(copy=True)
    of_words = table.sum(axis=1)
    of_contexts = table.sum(axis=0) ** smoothing
    expected = of_words[table.row] * of_contexts[table.col] / of_contexts.sum()
    table.data = np.log(table.data / expected).clip(0)
    return table


def leading_vectors(matrix: Any, width: int, *, seed: int, powers: int) -> NDArray[Any]:
    """Compute U·√Σ [rows, width] by a randomised SVD (Halko et al. 2011).

    Args:
        matrix: A sparse matrix [rows, columns].
        width: The most singular vectors to keep.
        seed: The seed of the random basis.
        powers: The number of power iterations.
    """
    shape = matrix.shape[0], min(width + 10, *matrix.shape)
    basis = np.random.default_rng(seed).normal(size=shape).astype(matrix.dtype)
    for _ in range(powers):
        basis, _ = linalg.qr(matrix @ (matrix.T @ basis), mode="economic")
    turn, strengths, _ = linalg.svd((matrix.T @ basis).T, full_matrices=False)
    return _with_fixed_signs(basis @ turn[:, :width] * np.sqrt(strengths[:width]))


def principal_axes(
    rows: NDArray[Any], width: int
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Find the `width` axes along which `rows` [rows, columns] vary most.

    Returns:
        The mean [columns], the axes [columns, width], and the variance [width] along each.
    """
    sample = rows[:: max(1, len(rows) // 25_000)].astype(np.float32)
    variances, axes = np.linalg.eigh(np.cov(sample.T, ddof=min(1, len(sample) - 1)))
    # `eigh` gives the least variance first.
    leading_axes = axes[:, ::-1][:, :width].astype(np.float32)
    leading_variances = variances[::-1][:width].clip(1e-6).astype(np.float32)
    return sample.mean(axis=0), _with_fixed_signs(leading_axes), leading_variances


def _with_fixed_signs(axes: NDArray[Any]) -> NDArray[Any]:
    """Make each column's largest value positive, so that signs are the same on any machine."""
    largest_rows = np.abs(axes).argmax(axis=0)
    largest = axes[largest_rows, np.arange(axes.shape[1])]
    return np.asarray(axes * np.sign(largest))
