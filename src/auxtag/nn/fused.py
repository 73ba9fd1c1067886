"""The CPU kernels as operations that PyTorch can differentiate."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

from auxtag.kernels import recurrence
from auxtag.kernels.matmul import add_product, padded
from auxtag.kernels.trie import Trie
from auxtag.runtime.arrays import Floats, Indices

T = TypeVar("T")
_pool = cache(ThreadPoolExecutor)


def _in_parallel(work: Callable[[int], T], parts: int) -> list[T]:
    """Do each part, on as many threads as PyTorch may use; the kernels release the GIL."""
    threads = torch.get_num_threads()
    if threads == 1:
        return list(map(work, range(parts)))
    return list(_pool(threads).map(work, range(parts)))


def _array(tensor: Tensor) -> Floats:
    """View a tensor as an array. Only for use in a `Function`, where no gradient is recorded."""
    return tensor.contiguous().numpy()


def _product(a: Floats, b: Floats, bias: Floats | None = None) -> Floats:
    """Compute `a @ b + bias`, with the rows shared out among the threads."""
    width = b.shape[1]
    parts = torch.get_num_threads()
    out = np.zeros((len(a), padded(width)), np.float32)
    if bias is not None:
        out[:, :width] = bias

    def multiply(part: int) -> None:
        rows = slice(part * len(a) // parts, (part + 1) * len(a) // parts)
        add_product(a[rows], b, out[rows])

    _in_parallel(multiply, parts)
    return out[:, :width]


def _spread(values: Floats, rows: Indices | None, length: int) -> Tensor:
    """Put `values` in these `rows` of a matrix of zeros, unless they are all of its rows."""
    if rows is None:
        return torch.from_numpy(values)
    whole = np.zeros((length, values.shape[1]), np.float32)
    whole[rows] = values
    return torch.from_numpy(whole)


class _Affine(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor, rows: Indices | None
    ) -> Tensor:
        table = _array(inputs)
        matrix = _array(weight)
        ctx.saved = table, matrix, rows
        used = table if rows is None else table[rows]
        return _spread(_product(used, matrix, _array(bias)), rows, len(table))

    @staticmethod
    def backward(ctx: Any, d_out: Tensor) -> tuple[Tensor | None, Tensor, Tensor, None]:
        table, weight, rows = ctx.saved
        d = _array(d_out)
        d_table = None
        if ctx.needs_input_grad[0]:
            d_used = d if rows is None else d[rows]
            d_table = _spread(_product(d_used, weight.T), rows, len(d))
        # These two sum over all rows, since leaving out the zeros would change how sums round.
        return d_table, torch.from_numpy(_product(table.T, d)), d_out.sum(0), None


def affine(inputs: Tensor, weight: Tensor, bias: Tensor, rows: Indices | None = None) -> Tensor:
    """Compute `inputs @ weight + bias`, on any device.

    Args:
        inputs: A matrix [rows, input_width].
        weight: A matrix [input_width, width].
        bias: A vector [width].
        rows: The rows that are needed, by default all. The result's others must not be read.
    """
    if inputs.is_cpu:
        return _Affine.apply(inputs, weight, bias, rows)  # type: ignore[no-any-return]
    return torch.addmm(bias, inputs, weight)


class Recurrence(torch.autograd.Function):
    """Both directions of an LSTM, each over its own trie."""

    @staticmethod
    def forward(
        ctx: Any,
        projected: Tensor,
        weight: Tensor,
        tries: tuple[Trie, Trie],
        wanted: tuple[Indices, Indices],
    ) -> Tensor:
        """Give both directions' states side by side [wanted, 2 * width].

        Args:
            ctx: PyTorch's context.
            projected: Each symbol's input to the gates [symbols, 8 * width].
            weight: The recurrent weights [2, width, 4 * width].
            tries: The trie of each direction.
            wanted: The nodes [wanted] of each trie whose states are given.
        """
        table = _array(projected).reshape(len(projected), 2, -1)
        out = np.empty((len(wanted[0]), 2, weight.shape[1]), np.float32)
        ctx.shapes = table.shape, weight.shape
        ctx.common = [
            (_array(weight)[d], trie.levels, trie.parents, trie.symbols, wanted[d], d)
            for d, trie in enumerate(tries)
        ]
        ctx.states = _in_parallel(lambda d: recurrence.forward(table, *ctx.common[d], out), 2)
        return torch.from_numpy(out.reshape(len(out), -1))

    @staticmethod
    def backward(ctx: Any, d_out: Tensor) -> tuple[Tensor, Tensor, None, None]:
        """Give the gradients of `projected` and `weight`. It can run only once."""
        table_shape, (_, width, gates) = ctx.shapes
        d_states = _array(d_out).reshape(-1, 2, width)
        d_table = np.zeros(table_shape, np.float32)
        d_weight = np.zeros((2, width, padded(gates)), np.float32)

        def propagate(d: int) -> None:
            recurrence.backward(d_states, *ctx.common[d], *ctx.states[d], d_table, d_weight[d])

        _in_parallel(propagate, 2)
        del ctx.states  # the kernel has overwritten them, so a second pass must fail
        d_projected = d_table.reshape(len(d_table), -1)
        return torch.from_numpy(d_projected), torch.from_numpy(d_weight[..., :gates]), None, None
