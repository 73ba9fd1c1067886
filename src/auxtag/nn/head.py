"""A task's output layer: its scores, its loss and its decoding."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from auxtag.kernels import crf
from auxtag.nn.fused import affine
from auxtag.runtime.arrays import Floats, Indices
from auxtag.runtime.codec import SpanDecoder, decoder_for
from auxtag.runtime.crf import forward_backward
from auxtag.runtime.decoding import NUMBER_UNIT, UNLABELLED
from auxtag.runtime.kinds import KindName
from auxtag.runtime.ragged import Ragged
from auxtag.spec.config import Task

# With fewer labels than this, a CRF costs little even in double precision.
MANY_LABELS = 64
MISSED = -1.0
"""The log odds that a noisy labeller gives the outside label to a span's first token."""
MISSED_FURTHER = -0.5
"""The log odds that it gives the outside label to one of a span's other tokens."""
MISTAKEN = -3.0
"""The log odds that it marks a token with any one wrong label."""
TRUSTED_SHARE = 0.1
"""The share of the loss on noisy labels that takes them as they are. Without it, a head that has
not yet learnt a type can explain all of its spans as slips, and then never learns it.
"""


def _expectations(
    scores: Floats, transitions: Floats, sentences: Ragged
) -> tuple[float, Floats, Floats]:
    """Run `forward_backward`, in single precision where that is both faster and safe."""
    if scores.shape[1] >= MANY_LABELS:
        found = crf.forward_backward(scores, transitions, sentences.starts, *sentences.time_major)
        if found:
            return found
    total, marginals, counts, _ = forward_backward(scores, transitions, sentences)
    with np.errstate(all="ignore"):  # a run that diverges is caught by its gradient
        return total, marginals.astype(np.float32), counts.astype(np.float32)


class LogPartition(torch.autograd.Function):
    """`forward_backward` for PyTorch. It runs on the CPU, wherever the scores are."""

    @staticmethod
    def forward(ctx: Any, scores: Tensor, transitions: Tensor, sentences: Ragged) -> Tensor:
        """Sum the sentences' log partition functions, and keep the gradients.

        Args:
            ctx: PyTorch's context.
            scores: The scores [tokens, labels].
            transitions: The scores [labels + 1, labels + 1] of moves. The last label is the edge.
            sentences: Where each sentence starts.
        """
        total, *gradients = _expectations(
            scores.numpy(force=True), transitions.numpy(force=True), sentences
        )
        ctx.gradients = [torch.from_numpy(gradient).to(scores.device) for gradient in gradients]
        return scores.new_tensor(total)

    @staticmethod
    def backward(ctx: Any, d_total: Tensor) -> tuple[Tensor, Tensor, None]:
        """Give the gradients: the labels' marginals, and the expected counts of moves."""
        marginals, counts = ctx.gradients
        return d_total * marginals, d_total * counts, None


class Head(nn.Module):
    """A softmax over each token's labels or, with learnt transitions, a CRF over the sentence's."""

    barred: Tensor

    def __init__(self, *, task: Task, input_width: int) -> None:
        super().__init__()
        self.task = task
        n = len(task.labels)
        self.weight = nn.Parameter(torch.zeros(input_width, task.width))
        self.bias = nn.Parameter(torch.zeros(task.width))
        if task.crf:
            self.transitions = nn.Parameter(torch.zeros(n + 1, n + 1))
        self.decoder = decoder_for(task.labelling)
        self.register_buffer("barred", torch.from_numpy(self.decoder.barred), persistent=False)

    def forward(self, states: Tensor, sentences: Ragged) -> Tensor:
        """Turn states [tokens, input_width] into scores [tokens, levels * labels]."""
        return affine(states, self.weight, self.bias)

    def loss(self, scores: Tensor, gold: Ragged) -> Tensor:
        """Sum the negative log-likelihood of the gold labels. Unlabelled tokens cost nothing.

        Args:
            scores: The scores [tokens, labels].
            gold: The number of each token's label, or `UNLABELLED`.
        """
        labels = torch.from_numpy(gold.values).to(scores.device)
        if not self.task.crf:
            return functional.cross_entropy(
                scores, labels, ignore_index=UNLABELLED, reduction="sum"
            )
        transitions = self.transitions + self.barred
        edge = len(self.task.labels)
        every_path: Tensor = LogPartition.apply(scores, transitions, gold)
        if UNLABELLED in gold.values:
            others = labels[:, None] != torch.arange(edge, device=scores.device)
            agreeing = scores.masked_fill(others & (labels[:, None] != UNLABELLED), -np.inf)
            gold_paths: Tensor = LogPartition.apply(agreeing, transitions, gold)
            return every_path - gold_paths
        path = np.insert(gold.values, gold.starts, edge)
        moves = torch.from_numpy(path[:-1] * (edge + 1) + path[1:]).to(scores.device)
        gold_moves = transitions.view(-1).index_select(0, moves)
        return every_path - scores.gather(1, labels[:, None]).sum() - gold_moves.sum()

    def noisy_loss(self, scores: Tensor, given: Ragged) -> Tensor:
        """Sum the negative log-likelihood of labels from one who misses and mistakes spans.

        It sums over all that the true labels may be, so the head need not learn a labeller's slip.

        Args:
            scores: The scores [tokens, labels].
            given: The number of each token's noisy label, or `UNLABELLED`.
        """
        if not (self.task.crf and self.task.inner_scheme):
            return self.loss(scores, given)
        transitions = self.transitions + self.barred
        slips = torch.from_numpy(self._slips[given.values]).to(scores.device)
        every_path: Tensor = LogPartition.apply(scores, transitions, given)
        explaining: Tensor = LogPartition.apply(scores + slips, transitions, given)
        doubting = every_path - explaining
        trusting = Head.loss(self, scores, given)  # A `SpanHead` has stacked its levels already.
        return (1 - TRUSTED_SHARE) * doubting + TRUSTED_SHARE * trusting

    @cached_property
    def _slips(self) -> Floats:
        """The log odds [given, true] of each slip. The last row is for unlabelled tokens."""
        labels = self.task.labels
        slips = np.full((len(labels) + 1, len(labels)), MISTAKEN, np.float32)
        if self.task.outside in labels:
            missed = [MISSED if label[0] in "BS" else MISSED_FURTHER for label in labels]
            slips[labels.index(self.task.outside)] = missed
        np.fill_diagonal(slips, 0)
        slips[UNLABELLED] = 0
        return slips

    def soft_loss(self, scores: Tensor, wanted: Floats, moves: Floats, sentences: Ragged) -> Tensor:
        """Sum the cross-entropy from a teacher's distribution over label sequences.

        Args:
            scores: This head's scores [tokens, labels].
            wanted: The teacher's scores [tokens, labels].
            moves: The teacher's transitions [labels + 1, labels + 1].
            sentences: Where each sentence starts.
        """
        if not self.task.crf:
            chances = torch.from_numpy(self.decoder.marginals(wanted, sentences))
            return functional.cross_entropy(scores, chances.to(scores.device), reduction="sum")
        _, *expected = _expectations(wanted, moves + self.decoder.barred, sentences)
        chances, counts = (torch.from_numpy(part).to(scores.device) for part in expected)
        every_path: Tensor = LogPartition.apply(scores, self.transitions + self.barred, sentences)
        return every_path - (scores * chances).sum() - (self.transitions * counts).sum()

    def decode(self, scores: Floats, sentences: Ragged) -> Indices:
        """Find the best labels [tokens] under scores [tokens, labels]."""
        return self.decoder.path(scores, sentences, self.learnt_transitions())

    def marginals(self, scores: Floats, sentences: Ragged) -> Floats:
        """Find each label's probability [tokens, labels] under scores of the same shape."""
        return self.decoder.marginals(scores, sentences, self.learnt_transitions())

    def learnt_transitions(self) -> Floats | float:
        """Give a CRF's transitions [labels + 1, labels + 1], or 0 for a softmax."""
        return self.transitions.numpy(force=True) if self.task.crf else 0


class SpanHead(Head):
    """Scores the spans of documents. Each level is a sequence of its own, under one CRF."""

    decoder: SpanDecoder

    def loss(self, scores: Tensor, gold: Ragged) -> Tensor:
        """Sum the levels' losses. The values of `gold` are [tokens, levels]."""
        return super().loss(self._stacked(scores), self._by_level(gold))

    def noisy_loss(self, scores: Tensor, given: Ragged) -> Tensor:
        """Sum the levels' losses on noisy labels. The values of `given` are [tokens, levels]."""
        if not self.task.crf:
            return self.loss(scores, given)
        return super().noisy_loss(self._stacked(scores), self._by_level(given))

    def soft_loss(self, scores: Tensor, wanted: Floats, moves: Floats, sentences: Ragged) -> Tensor:
        """Sum the levels' cross-entropies."""
        wanted, sentences = self.decoder.stacked(wanted, sentences)
        return super().soft_loss(self._stacked(scores), wanted, moves, sentences)

    def _by_level(self, labels: Ragged) -> Ragged:
        """Reshape labels [tokens, levels] to [levels * tokens]."""
        return Ragged(labels.values.T.ravel(), labels.places.tiled(self.task.levels).starts)

    def _stacked(self, scores: Tensor) -> Tensor:
        """Reshape scores [tokens, levels * labels] to [levels * tokens, labels]."""
        by_level = scores.unflatten(1, (self.task.levels, -1)).transpose(0, 1)
        return torch.flatten(by_level, 0, 1)


class NumberHead(Head):
    """Regression to a number from 0, under half the squared error."""

    def loss(self, scores: Tensor, gold: Ragged) -> Tensor:
        """Sum half the squared error over the labelled tokens, from scores [tokens, 1]."""
        values = torch.from_numpy(gold.values).to(scores.device)
        squared_errors = (scores[:, 0] - values / NUMBER_UNIT) ** 2
        is_labelled = values != UNLABELLED
        return (squared_errors * is_labelled).sum() / 2


class NeighbourHead(Head):
    """Predicts a neighbouring word from the one direction that has not read it."""

    # Rei's (2017) weight. At full weight, this large loss would drown out the main task's.
    SHARE = 0.1

    def __init__(self, *, task: Task, input_width: int) -> None:
        super().__init__(task=task, input_width=input_width // 2)

    def forward(self, states: Tensor, sentences: Ragged) -> Tensor:
        """Score tokens from one direction's half of their states [tokens, input_width]."""
        by_direction = states.chunk(2, dim=1)
        return super().forward(by_direction[self.task.traits.direction or 0], sentences)

    def loss(self, scores: Tensor, gold: Ragged) -> Tensor:
        """Give `SHARE` of the usual loss."""
        return self.SHARE * super().loss(scores, gold)


class SentenceHead(Head):
    """Scores a sentence from the maximum of each state over its tokens; they all get that score."""

    def forward(self, states: Tensor, sentences: Ragged) -> Tensor:
        """Pool each sentence's states, and give all its tokens its scores [tokens, labels]."""
        numbers = np.repeat(np.arange(len(sentences)), sentences.lengths)
        owners = torch.from_numpy(numbers).to(states.device)
        pooled = states.new_zeros(len(sentences), states.shape[1]).scatter_reduce(
            0, owners[:, None].expand_as(states), states, "amax", include_self=False
        )
        return super().forward(pooled, sentences).index_select(0, owners)


HEADS: dict[KindName, type[Head]] = {
    "tags": Head,
    "spans": SpanHead,
    "number": NumberHead,
    "next word": NeighbourHead,
    "previous word": NeighbourHead,
    "sentence": SentenceHead,
}
