"""Sequences merged by common prefix, in the order that a recurrence visits them."""

from typing import NamedTuple

import numpy as np

from auxtag.kernels import kernel
from auxtag.runtime.arrays import Indices


class Trie(NamedTuple):
    """A trie of sequences, numbered level by level. Node 0 is the empty prefix.

    An LSTM's state depends only on the prefix it has read, so it runs once a node: "walk",
    "walks" and "walked" cost seven steps, not fifteen. Sequences with nothing in common come out
    as a packed batch with no padding.
    """

    levels: Indices
    """[depth + 1]: the nodes at depth d + 1 are `levels[d]:levels[d + 1]`."""
    parents: Indices
    """[nodes]: each node's parent."""
    symbols: Indices
    """[nodes]: the symbol that leads from the parent to each node."""
    nodes: Indices
    """[positions]: the node reached after reading each position of the input."""


@kernel
def grow(symbols: Indices, starts: Indices, reverse: bool) -> tuple[Indices, ...]:
    """Build the fields of the `Trie` of some sequences.

    Args:
        symbols: The sequences, one after another [positions].
        starts: Where each one starts, and the last one ends [sequences + 1].
        reverse: Whether each is read from its end, so that they merge by suffix.
    """
    size = len(symbols) + 1
    parents, node_symbols = np.zeros(size, np.int64), np.zeros(size, np.int64)
    first_child, next_sibling = np.zeros(size, np.int64), np.zeros(size, np.int64)
    nodes, levels = np.zeros(size - 1, np.int64), np.ones(size, np.int64)
    unfinished = np.arange(len(starts) - 1)
    n_unfinished, n_nodes, depth = len(unfinished), 1, 0
    while n_unfinished:
        sequences, n_unfinished = unfinished[:n_unfinished], 0
        for sequence in sequences:
            start, stop = starts[sequence], starts[sequence + 1]
            position = stop - 1 - depth if reverse else start + depth
            parent = nodes[position + 1 if reverse else position - 1] if depth else 0
            node = first_child[parent]
            while node and node_symbols[node] != symbols[position]:
                node = next_sibling[node]
            if not node:
                node, n_nodes = n_nodes, n_nodes + 1
                parents[node], node_symbols[node] = parent, symbols[position]
                next_sibling[node], first_child[parent] = first_child[parent], node
            nodes[position] = node
            if depth + 1 < stop - start:
                unfinished[n_unfinished] = sequence
                n_unfinished += 1
        depth += 1
        levels[depth] = n_nodes
    return levels[: depth + 1], parents[:n_nodes], node_symbols[:n_nodes], nodes
