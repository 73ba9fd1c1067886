"""Pretrained word vectors as a part of each token's input."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from auxtag.data.corpus import Tokens
from auxtag.runtime.lookups.base import Lookup
from auxtag.runtime.lookups.vectors import FileVectors
from auxtag.runtime.word_cache import WordCache


class VectorInput(nn.Module):
    """A token's vector with the offset that training gives it, or zeros if the file has none."""

    def __init__(self, table: FileVectors) -> None:
        super().__init__()
        self.table = table
        self.width = table.width
        self.offsets = nn.Parameter(torch.zeros(1 + len(table.arrays()["tuned"]), self.width))

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """Give the tokens' vectors [tokens, width]."""
        table = self.table
        device = self.offsets.device
        rows = table.rows(chain.from_iterable(sentences))
        vectors = torch.from_numpy(table.untuned(rows)).to(device)
        if len(self.offsets) == 1:
            return vectors
        # Through the distinct slots, so that the gradient is sparse and holds each once.
        distinct, inverse = np.unique(table.slots[rows], return_inverse=True)
        slots = torch.from_numpy(distinct).to(device)
        places = torch.from_numpy(inverse).to(device)
        is_tuned = slots > 0
        used = functional.embedding(slots, self.offsets, sparse=True) * is_tuned[:, None]
        return vectors + used.index_select(0, places)


class LookupInput(nn.Module):
    """A token's vector from a lookup. One that goes by the word is asked once for each word."""

    anchor: Tensor
    """Moves with the network, and so tells its device."""

    def __init__(self, lookup: Lookup) -> None:
        super().__init__()
        self.width = lookup.width
        self._look_up = (
            WordCache(lambda words: lookup([words])).tokens if lookup.by_word else lookup
        )
        self.register_buffer("anchor", torch.zeros(0), persistent=False)

    def forward(self, sentences: Sequence[Tokens]) -> Tensor:
        """Give the tokens' vectors [tokens, width]."""
        return torch.from_numpy(self._look_up(sentences)).to(self.anchor.device)
