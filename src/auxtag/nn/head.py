"""A task's output layer: its scores, its loss and its decoding."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from auxtag.kernels import Floats, Indices
from auxtag.kernels.viterbi import viterbi
from auxtag.nn.crf import LogPartition, forward_backward
from auxtag.nn.fused import affine
from auxtag.signals.request import Kind
from auxtag.spec.config import Task
from auxtag.spec.ragged import Ragged

UNLABELLED = -1
NUMBER_UNIT = 1000
"""A number's label is its count of thousandths."""


class Head(nn.Module):
    """A softmax over each token's labels or, with learnt transitions, a CRF over the sentence's.

    Either kind decodes to a legal sequence if the task has an inner scheme.
    """

    barred: Tensor
    """[labels + 1, labels + 1]: minus infinity where a transition is illegal, else zero."""

    def __init__(self, *, task: Task, input_width: int) -> None:
        super().__init__()
        self.task = task
        n = len(task.labels)
        self.weight = nn.Parameter(torch.zeros(input_width, n))
        self.bias = nn.Parameter(torch.zeros(n))
        if task.crf:
            self.transitions = nn.Parameter(torch.zeros(n + 1, n + 1))
        barred = torch.zeros(n + 1, n + 1)
        if scheme := task.inner_scheme:
            states = (*task.labels, None)
            barred[
                torch.tensor([[not scheme.allows(a, b) for b in states] for a in states])
            ] = -np.inf
        self.register_buffer("barred", barred, persistent=False)

    def forward(self, states: Tensor, sentences: Ragged) -> Tensor:
        """[tokens, input_width] to scores [tokens, labels]."""
        return affine(states, self.weight, self.bias)

    def loss(self, scores: Tensor, gold: Ragged) -> Tensor:
        """The negative log-likelihood of the gold labels, summed; unlabelled tokens are free."""
        labels = torch.from_numpy(gold.values).to(scores.device)
        if not self.task.crf:
            return functional.cross_entropy(
                scores, labels, ignore_index=UNLABELLED, reduction="sum"
            )
        transitions, edge = self.transitions + self.barred, len(self.task.labels)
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

    def decode(self, scores: Floats, sentences: Ragged) -> Indices:
        """The best label [tokens] for each token."""
        if self.task.crf or self.task.inner_scheme:
            path: Indices = viterbi(scores, sentences.starts, self._moves())
        else:
            path = scores.argmax(axis=1)
        return path

    def marginals(self, scores: Floats, sentences: Ragged) -> Floats:
        """Each label's probability [tokens, labels], among the sequences that may be decoded."""
        if self.task.crf or self.task.inner_scheme:
            return forward_backward(scores, self._moves(), sentences)[1].astype(np.float32)
        return torch.from_numpy(scores).softmax(dim=1).numpy()

    def _moves(self) -> Floats:
        moves = self.transitions + self.barred if self.task.crf else self.barred
        return moves.numpy(force=True)


class NumberHead(Head):
    """Regression to a number from 0, under half the squared error."""

    def loss(self, scores: Tensor, gold: Ragged) -> Tensor:
        values = torch.from_numpy(gold.values).to(scores.device)
        return ((scores[:, 0] - values / NUMBER_UNIT) ** 2 * (values != UNLABELLED)).sum() / 2

    def decode(self, scores: Floats, sentences: Ragged) -> Indices:
        return np.asarray(np.rint(scores[:, 0].clip(0) * NUMBER_UNIT), np.int64)


class NeighbourHead(Head):
    """Predicts a neighbouring word from the one direction that has not read it."""

    # Rei's (2017) weight. At full weight, this large loss would drown out the main task's.
    SHARE = 0.1

    def __init__(self, *, task: Task, input_width: int) -> None:
        super().__init__(task=task, input_width=input_width // 2)

    def forward(self, states: Tensor, sentences: Ragged) -> Tensor:
        rightward, leftward = states.chunk(2, dim=1)
        return super().forward(rightward if self.task.kind == "next word" else leftward, sentences)

    def loss(self, scores: Tensor, gold: Ragged) -> Tensor:
        return self.SHARE * super().loss(scores, gold)


class SentenceHead(Head):
    """Scores a sentence from the maximum of each state over its tokens; they all get that score."""

    def forward(self, states: Tensor, sentences: Ragged) -> Tensor:
        numbers = np.repeat(np.arange(len(sentences)), sentences.lengths)
        owners = torch.from_numpy(numbers).to(states.device)
        pooled = states.new_zeros(len(sentences), states.shape[1]).scatter_reduce(
            0, owners[:, None].expand_as(states), states, "amax", include_self=False
        )
        return super().forward(pooled, sentences).index_select(0, owners)


HEADS: dict[Kind, type[Head]] = {
    "tags": Head,
    "number": NumberHead,
    "next word": NeighbourHead,
    "previous word": NeighbourHead,
    "sentence": SentenceHead,
}
