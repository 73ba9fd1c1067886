"""A bidirectional LSTM layer: fused on the CPU, PyTorch's own elsewhere, with the same weights."""

from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn.utils.rnn import PackedSequence

from auxtag.kernels.trie import Trie, grow
from auxtag.nn.fused import Recurrence, affine
from auxtag.runtime.arrays import Indices
from auxtag.runtime.ragged import Ragged

_TRIES = WeakKeyDictionary[Ragged, tuple[Trie, Trie]]()


def tries_of(sequences: Ragged) -> tuple[Trie, Trie]:
    """Merge the sequences by prefix and by suffix, once for all the layers that ask."""
    if sequences not in _TRIES:
        by_prefix = Trie(*grow(sequences.values, sequences.starts, False))
        by_suffix = Trie(*grow(sequences.values, sequences.starts, True))
        _TRIES[sequences] = by_prefix, by_suffix
    return _TRIES[sequences]


class BiLSTM(nn.Module):
    """Reads sequences of row numbers into a table of inputs, from both ends.

    Indexing a table lets each distinct input, such as a character, be projected once however
    often it occurs. Gates lie in `nn.LSTM`'s order (input, forget, cell, output), the forward
    direction first.
    """

    def __init__(self, *, input_width: int, hidden_width: int) -> None:
        super().__init__()
        self.hidden_width = hidden_width
        self.input_weight = nn.Parameter(torch.zeros(input_width, 8 * hidden_width))
        self.hidden_weight = nn.Parameter(torch.zeros(2, hidden_width, 4 * hidden_width))
        self.bias = nn.Parameter(torch.zeros(8 * hidden_width))

    @property
    def fused(self) -> bool:
        """Whether it runs on the fused kernels, as it does on the CPU."""
        return self.bias.is_cpu

    def forward(self, table: Tensor, sequences: Ragged, *, final: bool = False) -> Tensor:
        """Encode sequences of rows of a table.

        Args:
            table: The inputs [rows, input_width].
            sequences: The row of `table` at each position of each sequence.
            final: Whether to give only each direction's last state.

        Returns:
            The states [positions, 2 * hidden_width], or with `final` [sequences, 2 * hidden_width].
        """
        # One sentence uses few of an alphabet's characters.
        (read,) = np.bincount(sequences.values).nonzero()
        prepared = self.prepare(table, read if len(read) < len(table) else None)
        return self.recur(prepared, sequences, final=final)

    def prepare(self, table: Tensor, rows: Indices | None = None) -> Tensor:
        """Do the part of `forward` that depends on the table alone.

        Args:
            table: The inputs [rows, input_width].
            rows: Those that will be read, by default all. The result serves any batch of them.
        """
        return affine(table, self.input_weight, self.bias, rows) if self.fused else table

    def recur(self, prepared: Tensor, sequences: Ragged, *, final: bool = False) -> Tensor:
        """Do the rest of `forward`, on what `prepare` gave."""
        if not self.fused:
            return self._recur_in_pytorch(prepared, sequences, final)
        tries = tries_of(sequences)
        rightward, leftward = (trie.nodes for trie in tries)
        if final:
            rightward = rightward[sequences.starts[1:] - 1]
            leftward = leftward[sequences.starts[:-1]]
        wanted = rightward, leftward
        return Recurrence.apply(prepared, self.hidden_weight, tries, wanted)  # type: ignore[no-any-return]

    def pytorch_weights(self) -> dict[str, Tensor]:
        """Give the weights as a one-layer bidirectional `nn.LSTM` names and lays them out."""
        weights = {}
        for d, suffix in enumerate(("l0", "l0_reverse")):
            weights[f"weight_ih_{suffix}"] = self.input_weight.chunk(2, dim=1)[d].T.contiguous()
            weights[f"weight_hh_{suffix}"] = self.hidden_weight[d].T.contiguous()
            weights[f"bias_ih_{suffix}"] = self.bias.chunk(2)[d].clone()
            weights[f"bias_hh_{suffix}"] = self.bias.new_zeros(4 * self.hidden_width)
        return weights

    def _recur_in_pytorch(self, table: Tensor, sequences: Ragged, final: bool) -> Tensor:
        order, step_sizes = sequences.time_major
        lstm = nn.LSTM(table.shape[1], self.hidden_width, bidirectional=True, device="meta")
        packed = PackedSequence(table[sequences.values[order]], torch.from_numpy(step_sizes))
        output, _ = functional_call(lstm, self.pytorch_weights(), (packed,))
        states: Tensor = output.data[np.argsort(order)]
        if not final:
            return states
        rightward, leftward = states.chunk(2, dim=1)
        return torch.cat([rightward[sequences.starts[1:] - 1], leftward[sequences.starts[:-1]]], 1)
