"""A CRF's forward-backward algorithm in single precision, for training with many labels.

It follows `runtime.crf`, but packs the transitions once for all time steps. Single precision would
lose a path that is 87 nats behind, though that path may yet win. So every forward probability is
raised by `FLOOR`, which outweighs whatever underflows, and the backward pass finds the share of the
partition function that came from those floors. The result stands only if that share is negligible.
"""

import numpy as np

from auxtag.kernels import kernel
from auxtag.kernels.matmul import accumulate, add_product, pack, padded
from auxtag.runtime.arrays import Floats, Indices

FLOOR = np.float32(1e-30)
NEGLIGIBLE = 1e-7


@np.errstate(all="ignore")
def forward_backward(
    scores: Floats, transitions: Floats, starts: Indices, order: Indices, sizes: Indices
) -> tuple[float, Floats, Floats] | None:
    """Compute a batch's log partition function and its gradients, as `runtime.crf` does.

    Args:
        scores: The scores [tokens, labels].
        transitions: The scores [labels + 1, labels + 1] of moves. The last label is the edge.
        starts: Where each sentence starts, and the last one ends [sentences + 1].
        order: The tokens by time step [tokens], as in `Ragged.time_major`.
        sizes: The number of tokens at each time step [steps].

    Returns:
        The summed log partition function, the marginals [tokens, labels] and the expected counts
        [labels + 1, labels + 1] of moves; or `None` if single precision is not enough.
    """
    tokens, n = scores.shape
    places, offsets = np.argsort(order), np.cumsum([0, *sizes])
    first, later, last = slice(sizes[0]), slice(sizes[0], None), places[starts[1:] - 1]

    peak, peaks = transitions.max(), scores.max(axis=1, keepdims=True)
    weights, emissions = transitions - peak, (scores - peaks)[order]
    np.exp(weights, out=weights)
    np.exp(emissions, out=emissions)
    emissions[first] *= weights[-1, :-1]
    emissions[last] *= weights[:-1, -1]
    step = weights[:-1, :-1]

    alpha, beta = np.zeros((2, tokens, padded(n)), np.float32)
    alpha[first] = beta[last] = 1
    scales = _forward(emissions, pack(step), offsets, alpha)
    _backward(emissions, pack(step.T), offsets, scales, beta)
    if not FLOOR * (beta[:, :n].sum(axis=1) / scales).sum() < NEGLIGIBLE:
        return None

    marginals = alpha[:, :n] * beta[:, :n]
    previous = np.arange(sizes[0], tokens) - np.repeat(sizes[:-1], sizes[1:])
    pairs = np.zeros((n, padded(n)), np.float32)
    add_product(alpha[previous, :n].T, emissions[later], pairs)
    counts = weights
    counts[:-1, :-1] *= pairs[:, :n]
    counts[-1, :-1], counts[:-1, -1] = marginals[first].sum(axis=0), marginals[last].sum(axis=0)
    counts[-1, -1] = 0
    shift = peaks.sum(dtype=np.float64) + float(peak) * (tokens + sizes[0])
    return np.log(scales, dtype=np.float64).sum() + shift, marginals[places], counts


@kernel
def _forward(emissions: Floats, packed: Floats, offsets: Indices, alpha: Floats) -> Floats:
    """Fill `alpha` with rows that sum to one, and return what each was divided by."""
    tokens, n = emissions.shape
    scales = np.empty(tokens, np.float32)
    for time in range(len(offsets) - 1):
        start, stop = offsets[time], offsets[time + 1]
        if time:
            before = offsets[time - 1]
            accumulate(alpha[before : before + stop - start, :n], packed, alpha[start:stop])
        for row in range(start, stop):
            current, emitted, total = alpha[row], emissions[row], 0.0
            for j in range(n):
                current[j] = current[j] * emitted[j] + FLOOR
                total += current[j]
            scales[row] = scale = np.float32(total)
            for j in range(n):
                current[j] /= scale
    return scales


@kernel
def _backward(
    emissions: Floats, packed: Floats, offsets: Indices, scales: Floats, beta: Floats
) -> None:
    """Fill `beta`, and multiply the emissions after the first step by `beta / scales`."""
    n = emissions.shape[1]
    for time in range(len(offsets) - 2, 0, -1):
        before, start, stop = offsets[time - 1], offsets[time], offsets[time + 1]
        for row in range(start, stop):
            onward, current, scale = emissions[row], beta[row], scales[row]
            for j in range(n):
                onward[j] = onward[j] / scale * current[j]
        accumulate(emissions[start:stop, :n], packed, beta[before : before + stop - start])
