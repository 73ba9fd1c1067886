"""One direction of an LSTM over a trie, and its backpropagation through time.

    i, f, g, o = split(projected[symbol] + h[parent] @ weight)
    c = sigmoid(f) * c[parent] + sigmoid(i) * tanh(g)
    h = sigmoid(o) * tanh(c)

A level of the trie is one matrix product and one pass over its rows. Loops are spelt out, on
one-dimensional slices, because that is the form that LLVM vectorises.
"""

import numpy as np

from auxtag.kernels import kernel
from auxtag.kernels.matmul import accumulate, add_product, pack, padded
from auxtag.runtime.arrays import Floats, Indices

ONE, HALF = np.float32(1), np.float32(0.5)
# tanh(x) = x P(x²) / Q(x²) to float32 precision for |x| < LIMIT, with Eigen's minimax coefficients.
LIMIT = np.float32(7.9053111)
P0, P1, P2, P3, P4, P5, P6 = np.array(
    [4.893524559e-3, 6.372619289e-4, 1.485722357e-5, 5.122297090e-8, -8.604671522e-11,
     2.000187905e-13, -2.760768477e-16], np.float32
)  # fmt: skip
Q0, Q1, Q2, Q3 = np.array(
    [4.893525186e-3, 2.268434632e-3, 1.185347057e-4, 1.198258395e-6], np.float32
)


@kernel
def tanh(x: np.float32) -> np.float32:
    """Approximate tanh by a rational function, which LLVM can vectorise."""
    x = LIMIT if x > LIMIT else x
    x = -LIMIT if x < -LIMIT else x
    s = x * x
    numerator = P0 + s * (P1 + s * (P2 + s * (P3 + s * (P4 + s * (P5 + s * P6)))))
    return np.float32(x * numerator / (Q0 + s * (Q1 + s * (Q2 + s * Q3))))


@kernel
def sigmoid(x: np.float32) -> np.float32:
    """Compute the logistic function through `tanh`."""
    return np.float32(HALF + HALF * tanh(HALF * x))


@kernel
def _copy(source: Floats, target: Floats) -> None:
    for j in range(len(source)):
        target[j] = source[j]


@kernel
def _add(source: Floats, target: Floats) -> None:
    for j in range(len(target)):
        target[j] += source[j]


@kernel
def forward(
    projected: Floats,
    weight: Floats,
    levels: Indices,
    parents: Indices,
    symbols: Indices,
    wanted: Indices,
    direction: int,
    out: Floats,
) -> tuple[Floats, Floats, Floats]:
    """Run one direction, and write the states of the `wanted` nodes to `out[:, direction]`.

    Args:
        projected: Each symbol's input to the gates [symbols, 2, 4 * width].
        weight: This direction's recurrent weights [width, 4 * width].
        levels: The trie's field of that name [depth + 1].
        parents: Each node's parent [nodes].
        symbols: The symbol that leads to each node [nodes].
        wanted: The nodes whose states are written [wanted].
        direction: 0 for rightward, and 1 for leftward.
        out: The states of both directions [wanted, 2, width].

    Returns:
        What `backward` needs of each node: its activated gates [nodes, padded(4 * width)], its
        cell [nodes, width], and its parent's hidden state [nodes, width].
    """
    n, w = len(parents), len(weight)
    gates = np.empty((n, padded(4 * w)), np.float32)
    cells, hidden = np.empty((n, w), np.float32), np.empty((n, w), np.float32)
    previous = np.empty((n, w), np.float32)
    cells[0] = hidden[0] = 0
    gates[:, 4 * w :] = 0
    packed = pack(weight)
    for depth in range(len(levels) - 1):
        start, stop = levels[depth], levels[depth + 1]
        for node in range(start, stop):
            _copy(projected[symbols[node], direction], gates[node])
            _copy(hidden[parents[node]], previous[node])
        if depth:
            accumulate(previous[start:stop], packed, gates[start:stop])
        for node in range(start, stop):
            i, f, g, o = gates[node], gates[node, w:], gates[node, 2 * w :], gates[node, 3 * w :]
            c, c_parent, h = cells[node], cells[parents[node]], hidden[node]
            for j in range(2 * w):
                i[j] = sigmoid(i[j])  # runs on into f
            for j in range(w):
                g[j] = tanh(g[j])
            for j in range(w):
                o[j] = sigmoid(o[j])
            for j in range(w):
                c[j] = f[j] * c_parent[j] + i[j] * g[j]
            for j in range(w):
                h[j] = o[j] * tanh(c[j])
    for row, node in enumerate(wanted):
        _copy(hidden[node], out[row, direction])
    return gates, cells, previous


@kernel
def backward(
    d_out: Floats,
    weight: Floats,
    levels: Indices,
    parents: Indices,
    symbols: Indices,
    wanted: Indices,
    direction: int,
    gates: Floats,
    cells: Floats,
    previous: Floats,
    d_projected: Floats,
    d_weight: Floats,
) -> None:
    """Add this direction's gradients to `d_projected` and `d_weight`.

    The arguments from `weight` to `direction` are those of `forward`, and the next three are what
    it returned. `gates` is overwritten with its own gradient.

    Args:
        d_out: The gradient of both directions' states [wanted, 2, width].
        d_projected: The gradient of the inputs [symbols, 2, 4 * width].
        d_weight: The gradient of this direction's weights [width, padded(4 * width)].
    """
    n, w = cells.shape
    d_hidden, d_cells = np.zeros((n, w), np.float32), np.zeros((n, w), np.float32)
    for row, node in enumerate(wanted):
        _add(d_out[row, direction], d_hidden[node])
    packed = pack(weight.T)
    for depth in range(len(levels) - 2, -1, -1):
        start, stop = levels[depth], levels[depth + 1]
        for node in range(start, stop):
            i, f, g, o = gates[node], gates[node, w:], gates[node, 2 * w :], gates[node, 3 * w :]
            c, c_parent = cells[node], cells[parents[node]]
            d_h, d_c, d_c_parent = d_hidden[node], d_cells[node], d_cells[parents[node]]
            for j in range(w):
                squashed, d_squashed = tanh(c[j]), d_h[j] * o[j]
                d_c[j] += d_squashed * (ONE - squashed * squashed)
                o[j] = d_squashed * squashed * (ONE - o[j])
            for j in range(w):
                d_kept = d_c[j] * f[j]
                f[j] = d_kept * c_parent[j] * (ONE - f[j])
                d_c_parent[j] += d_kept
            for j in range(w):
                d_g, g_j = d_c[j] * i[j], g[j]
                i[j] = d_g * g_j * (ONE - i[j])
                g[j] = d_g * (ONE - g_j * g_j)
            _add(gates[node], d_projected[symbols[node], direction])
        if depth:
            d_previous = np.zeros((stop - start, padded(w)), np.float32)
            accumulate(gates[start:stop, : 4 * w], packed, d_previous)
            for node in range(start, stop):
                _add(d_previous[node - start], d_hidden[parents[node]])
    add_product(previous[levels[1] :].T, gates[levels[1] :, : 4 * w], d_weight)
