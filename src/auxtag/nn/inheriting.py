"""Giving a network the weights of another, which was trained on fewer words and labels."""

import torch

from auxtag.nn.head import Head
from auxtag.nn.network import Network
from auxtag.runtime.vocabulary import Vocabulary


@torch.no_grad()
def inherit(network: Network, earlier: Network) -> None:
    """Copy every weight that the two share. The others stay as they were initialised."""
    own = network.state_dict()
    tables = {
        "features": shared_rows(network.vocabulary, earlier.vocabulary),
        "chars": _shared_characters(network.vocabulary, earlier.vocabulary),
    }
    for name, weight in earlier.state_dict().items():
        kind = name.rpartition("embedder.")[2]
        if kind in tables:
            rows, earlier_rows = tables[kind]
            own[name][rows] = weight[earlier_rows]
        elif own[name].shape == weight.shape:
            own[name].copy_(weight)
    for name, earlier_name in zip(network.tasks, earlier.tasks, strict=True):
        head = network.owner(name).heads[name]
        earlier_head = earlier.owner(earlier_name).heads[earlier_name]
        _inherit_head(head, earlier_head)


def shared_rows(own: Vocabulary, earlier: Vocabulary) -> tuple[list[int], list[int]]:
    """Give the rows of the features that both know: those in `own`, and those in `earlier`."""
    pairs = [(unknown, unknown) for unknown in range(len(own.rows))]
    for feature, rows in own.rows.items():
        pairs += [(rows[key], row) for key, row in earlier.rows[feature].items() if key in rows]
    return [row for row, _ in pairs], [row for _, row in pairs]


def _shared_characters(own: Vocabulary, earlier: Vocabulary) -> tuple[list[int], list[int]]:
    """Give the rows of the marks and characters that both know, as `shared_rows` does."""
    shared = [character for character in earlier.alphabet if character in own.characters]
    marks = range(Vocabulary.WORD_END + 1)
    rows = [*marks, *(own.characters[character] for character in shared)]
    earlier_rows = [*marks, *(earlier.characters[character] for character in shared)]
    return rows, earlier_rows


def _inherit_head(head: Head, earlier: Head) -> None:
    """Copy the weights of the labels and levels that both heads have."""
    shared = [label for label in earlier.task.labels if label in head.task.labels]
    own = [head.task.labels.index(label) for label in shared]
    theirs = [earlier.task.labels.index(label) for label in shared]
    levels = min(head.task.levels, earlier.task.levels)
    for target, source in ((head.weight, earlier.weight), (head.bias, earlier.bias)):
        source_by_level = source.unflatten(-1, (earlier.task.levels, -1))
        target_by_level = target.unflatten(-1, (head.task.levels, -1))
        target_by_level[..., :levels, own] = source_by_level[..., :levels, theirs]
    if head.task.crf and earlier.task.crf:
        edge = -1  # The last row and column stand for a sentence's edge.
        rows = torch.tensor([*own, edge])
        earlier_rows = torch.tensor([*theirs, edge])
        moves = earlier.transitions[earlier_rows[:, None], earlier_rows]
        head.transitions[rows[:, None], rows] = moves
