"""A transformer's states for words: word pieces in, windows for long sentences, words out."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from auxtag.exceptions import AuxtagError
from auxtag.nn.pretrained.hub import EncoderParts

# A longer word, such as a URL, is read from its first pieces.
_MOST_PIECES = 32
_BATCH_PIECES = 1024


class Window(NamedTuple):
    """A stretch of a sentence's pieces that the encoder reads at once."""

    pieces: list[int]
    words: list[int]
    """For each piece, the number of its word in the batch, or -1 if it is only context."""


def word_means(states: Tensor, owners: Tensor) -> Tensor:
    """Average the states of each word's pieces.

    Args:
        states: The pieces' states [layers, pieces, width].
        owners: The number of each piece's word [pieces].

    Returns:
        The words' states [layers, words, width].
    """
    sizes = owners.bincount()
    sums = states.new_zeros(len(states), len(sizes), states.shape[2]).index_add(1, owners, states)
    return sums / sizes[:, None]


class Transformer(nn.Module):
    """An encoder that gives each word the mean of its pieces' states."""

    def __init__(self, parts: EncoderParts) -> None:
        super().__init__()
        self.model, self.tokenizer = parts
        probe = self.tokenizer.encode("?")
        inner = [place for place, special in enumerate(probe.special_tokens_mask) if not special]
        self._start = probe.ids[: inner[0]]
        self._end = probe.ids[inner[-1] + 1 :]
        # Stands in for a token that has no pieces, such as a space of zero width.
        self._blank = probe.ids[inner[-1] : inner[-1] + 1]
        positions = getattr(self.model.config, "max_position_embeddings", 512)
        # RoBERTa numbers its positions from 2.
        most = min(512, positions - 2) if positions > 0 else 512  # XLNet has no limit, and says -1
        self.room = most - len(self._start) - len(self._end)
        if self.room < 1:
            raise AuxtagError(f"an encoder of {positions} positions has no room for a word")

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """Give the embeddings and then each layer's states [1 + layers, tokens, width]."""
        return word_means(*self.pieces(sentences))

    def pieces(self, sentences: Sequence[Sequence[str]]) -> tuple[Tensor, Tensor]:
        """Give the states [1 + layers, pieces, width], and the number of each piece's word.

        A word's pieces come in their order.
        """
        windows = sorted(self._windows(sentences), key=lambda window: -len(window.pieces))
        device = self.model.device
        states = []
        words = []
        while windows:
            longest = len(windows[0].pieces)
            size = max(1, _BATCH_PIECES // longest)
            batch, windows = windows[:size], windows[size:]
            pieces = np.full((len(batch), longest), -1)
            numbers = np.full((len(batch), longest), -1)
            for row, window in enumerate(batch):
                pieces[row, : len(window.pieces)] = window.pieces
                numbers[row, : len(window.pieces)] = window.words
            output = self.model(
                input_ids=torch.from_numpy(pieces.clip(0)).to(device),
                attention_mask=torch.from_numpy(pieces >= 0).long().to(device),
                output_hidden_states=True,
            )
            kept = torch.from_numpy(numbers >= 0).to(device)
            states.append(torch.stack(output.hidden_states)[:, kept])
            words.append(numbers[numbers >= 0])
        return torch.cat(states, dim=1), torch.from_numpy(np.concatenate(words)).to(device)

    def _windows(self, sentences: Sequence[Sequence[str]]) -> Iterator[Window]:
        """Cut sentences into windows that fit the encoder.

        Each piece is read once, with a quarter of a window or more of context on either side.
        """
        words = list(dict.fromkeys(chain.from_iterable(sentences)))
        whole = (word.encode(errors="replace").decode() for word in words)  # no lone surrogates
        # Some tokenizers tell a word's first piece by the space before it.
        encodings = (self.tokenizer.encode(f" {word}", add_special_tokens=False) for word in whole)
        split = {
            w: e.ids[:_MOST_PIECES] or self._blank for w, e in zip(words, encodings, strict=True)
        }
        firsts = accumulate(map(len, sentences), initial=0)
        margin = self.room // 4
        for sentence, first in zip(sentences, firsts, strict=False):
            pieces = [piece for word in sentence for piece in split[word]]
            owners = [first + place for place, word in enumerate(sentence) for _ in split[word]]
            done = 0
            while done < len(pieces):
                start = max(0, min(done - margin, len(pieces) - self.room))
                stop = min(len(pieces), start + self.room)
                until = stop if stop == len(pieces) else stop - margin
                before = len(self._start) + done - start
                after = stop - until + len(self._end)
                yield Window(
                    self._start + pieces[start:stop] + self._end,
                    [-1] * before + owners[done:until] + [-1] * after,
                )
                done = until
