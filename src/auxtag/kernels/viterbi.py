"""The best label sequence under transition scores."""

import numpy as np

from auxtag.kernels import Floats, Indices, kernel


@kernel
def viterbi(scores: Floats, starts: Indices, transitions: Floats) -> Indices:
    """Return the label [tokens] of each token on its sentence's best path.

    `scores` is [tokens, labels] and `transitions` [labels + 1, labels + 1], from row to column; the
    last row and column stand for the sentence's edge, and minus infinity forbids a transition.
    """
    edge = scores.shape[1]
    best = np.empty_like(scores)
    path = np.empty(len(scores), np.int64)
    for sentence in range(len(starts) - 1):
        start, stop = starts[sentence], starts[sentence + 1]
        for t in range(start, stop):
            current = best[t]
            for j in range(edge):
                current[j] = transitions[edge, j] if t == start else -np.inf
            if t > start:
                for i in range(edge):
                    before, step = best[t - 1, i], transitions[i]
                    for j in range(edge):
                        candidate = before + step[j]
                        current[j] = candidate if candidate > current[j] else current[j]
            for j in range(edge):
                current[j] += scores[t, j]
        # Finding each predecessor again is linear in the labels; storing them all is quadratic.
        following = edge
        for t in range(stop - 1, start - 1, -1):
            label, top = 0, -np.inf
            for i in range(edge):
                if best[t, i] + transitions[i, following] > top:
                    label, top = i, best[t, i] + transitions[i, following]
            path[t] = following = label
    return path
