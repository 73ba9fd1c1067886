"""The best label sequence under transition scores, for many sentences at once."""

from collections.abc import Callable
from itertools import accumulate

import numpy as np

from .arrays import Floats, Indices
from .ragged import Ragged

Step = Callable[[Floats], Floats]
"""From each label's best score [labels, sentences] to the best with which each is reached next."""

_FEW_LABELS = 48
_MOST_SUMS = 1 << 20


def viterbi(scores: Floats, transitions: Floats, sentences: Ragged) -> Indices:
    """Find the label [tokens] of each token on its sentence's best path.

    Args:
        scores: The scores [tokens, labels].
        transitions: The scores [labels + 1, labels + 1] of moves, from row to column. The last
            label is the sentence's edge. Minus infinity forbids a move.
        sentences: Where each sentence begins among the tokens.
    """
    order, sizes = sentences.time_major
    edge = scores.shape[1]
    offsets = [0, *accumulate(sizes.tolist())]
    make_step = _every_pair if edge <= _FEW_LABELS else _likely_pairs
    step = make_step(transitions[:-1, :-1])
    best = np.ascontiguousarray(scores[order].T)
    best[:, : offsets[1]] += transitions[edge, :-1, None]
    most = max(4, _MOST_SUMS // edge**2)
    for before, start, stop in zip(offsets, offsets[1:], offsets[2:], strict=False):
        for first in range(0, stop - start, most):
            last = min(first + most, stop - start)
            best[:, start + first : start + last] += step(best[:, before + first : before + last])

    # Finding each predecessor again is linear in the labels; storing them all is quadratic.
    into = np.ascontiguousarray(transitions[:-1].T)
    following = np.full(offsets[1], edge)
    by_token = best.T
    ordered = np.empty_like(order)
    for start, stop in zip(offsets[-2::-1], offsets[::-1], strict=False):
        labels = following[: stop - start]
        totals = into.take(labels, 0) + by_token[start:stop]
        ordered[start:stop] = totals.argmax(1, out=labels)
    path = np.empty_like(order)
    path[order] = ordered
    return path


def _every_pair(moves: Floats) -> Step:
    """Make a step that tries every predecessor of every label."""
    each = moves[:, :, None]
    return lambda best: np.maximum.reduce(best[:, None] + each)


def _likely_pairs(moves: Floats) -> Step:
    """Make a step that skips each predecessor whose best move is worse than another's worst.

    A label that continues a span has two predecessors, and so is reached apart from the rest.
    """
    sources = np.argsort(np.isinf(moves), axis=0, kind="stable")[:2]
    from_sources = np.take_along_axis(moves, sources, axis=0)[:, :, None]
    is_open = np.isfinite(moves).sum(axis=0) > 2
    to_open = np.where(is_open, moves, -np.inf)
    highest = to_open.max(axis=1)
    lowest = np.where(is_open, moves, np.inf).min(axis=1)

    def step(best: Floats) -> Floats:
        sure = (best.T + lowest).max(axis=1, keepdims=True)
        sentences, labels = np.nonzero(~(best.T + highest < sure))
        firsts = np.flatnonzero(np.diff(sentences, prepend=-1))
        reached = np.maximum.reduceat(best[labels, sentences, None] + to_open[labels], firsts)
        continued = (best[sources] + from_sources).max(axis=0)
        return np.asarray(np.maximum(reached.T, continued))

    return step
