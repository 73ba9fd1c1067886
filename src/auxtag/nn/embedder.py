"""A vector for each token, from its features, its spelling and what is pretrained."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from auxtag.nn.fused import affine
from auxtag.nn.lstm import BiLSTM
from auxtag.nn.noise import Noise
from auxtag.nn.pretrained.frozen import EncoderInput, FrozenEncoder
from auxtag.nn.pretrained.vectors import LookupInput, VectorInput
from auxtag.runtime.arrays import Indices
from auxtag.runtime.lookups.base import Lookup
from auxtag.runtime.lookups.vectors import FileVectors
from auxtag.runtime.vocabulary import Text, Vocabulary
from auxtag.spec.config import Architecture


@dataclass(frozen=True, kw_only=True)
class Pretrained:
    """The inputs of a network that were made before its training."""

    vectors: FileVectors | None = None
    encoder: FrozenEncoder | None = None
    lookups: Sequence[Lookup] = ()

    def inputs(self) -> list[VectorInput | EncoderInput | LookupInput]:
        """Make a module for each input, from sentences to vectors [tokens, width]."""
        modules: list[VectorInput | EncoderInput | LookupInput] = []
        if self.vectors:
            modules.append(VectorInput(self.vectors))
        if self.encoder:
            modules.append(EncoderInput(self.encoder))
        modules.extend(LookupInput(lookup) for lookup in self.lookups)
        return modules


class Embedder(nn.Module):
    """Combines the sum of a word's feature embeddings, a character bi-LSTM and pretrained parts.

    To be summed or averaged, a part of another width than `word_width` is projected to that.
    """

    def __init__(
        self, *, architecture: Architecture, vocabulary: Vocabulary, pretrained: Pretrained
    ) -> None:
        super().__init__()
        self.combine = architecture.combine
        word_width = architecture.word_width
        self.features = nn.Parameter(torch.zeros(vocabulary.n_rows, word_width))
        self.widths = [word_width] if architecture.features else []
        self.speller: BiLSTM | None = None
        if architecture.characters:
            self.chars = nn.Parameter(torch.zeros(vocabulary.n_chars, architecture.char_width))
            self.speller = BiLSTM(
                input_width=architecture.char_width, hidden_width=architecture.char_hidden_width
            )
            self.widths.append(2 * architecture.char_hidden_width)
        inputs = pretrained.inputs()
        self.pretrained = nn.ModuleList(inputs)
        self.widths += [part.width for part in inputs]
        self.width = sum(self.widths) if self.combine == "concat" else word_width
        self.projections = nn.ParameterDict(
            {
                str(place): torch.zeros(width, word_width)
                for place, width in enumerate(self.widths)
                if self.combine != "concat" and width != word_width
            }
        )

    @property
    def is_by_word(self) -> bool:
        """Whether `words` needs no `complete`."""
        return self.combine == "concat" and not self.pretrained

    def tokens(self, text: Text, noise: Noise) -> Tensor:
        """Embed tokens [tokens, width] for training, where each meets noise of its own."""
        words = text.sentences.values
        parts = [self._sum(noise.forget(text.features[words]))] if len(self.features) else []
        if self.speller is not None:
            spelt = self.speller(self.chars, text.spellings, final=True)
            parts.append(spelt.index_select(0, self._index(words)))
        if self.combine == "concat":
            return noise.perturb(self.complete(parts, text.tokens), "input")
        # Noise on each part teaches more than noise on their narrow sum.
        parts += (part(text.tokens) for part in self.pretrained)
        return self._summed([noise.perturb(p, f"input {n}") for n, p in enumerate(parts)])

    def words(self, text: Text) -> list[Tensor]:
        """Give the parts [distinct words, their width] that the network learns, for tagging."""
        parts = []
        if len(self.features):
            rows = self._index(text.features)
            parts.append(functional.embedding_bag(rows, self.features, mode="sum"))
        if self.speller is not None:
            chars = self.speller.prepare(self.chars)
            groups = text.spellings.parts(size=8192)
            parts.append(torch.cat([self.speller.recur(chars, g, final=True) for g in groups]))
        return parts

    def complete(self, learnt: list[Tensor], sentences: Sequence[tuple[str, ...]]) -> Tensor:
        """Combine the learnt parts of some sentences' tokens with their pretrained parts.

        Args:
            learnt: The parts [tokens, their width] that the network learns.
            sentences: The tokens of each sentence.

        Returns:
            The tokens' vectors [tokens, width].
        """
        parts = [*learnt, *(part(sentences) for part in self.pretrained)]
        return torch.cat(parts, dim=1) if self.combine == "concat" else self._summed(parts)

    def _summed(self, parts: list[Tensor]) -> Tensor:
        """Project each part to the width of a word, and give their sum or their mean."""
        for place, weight in self.projections.items():
            parts[int(place)] = affine(parts[int(place)], weight, weight.new_zeros(self.width))
        divisor = len(parts) if self.combine == "mean" else 1
        return torch.stack(parts).sum(dim=0) / divisor

    def _sum(self, features: Indices) -> Tensor:
        """Sum the embeddings of each token's `features` [tokens, features]."""
        # Through the distinct rows, so that the table's gradient is sparse and holds each row once.
        rows, places = np.unique(features, return_inverse=True)
        used = functional.embedding(self._index(rows), self.features, sparse=True)
        summands = used.index_select(0, self._index(places.ravel()))
        return summands.view(*features.shape, -1).sum(dim=1)

    def _index(self, indices: Indices) -> Tensor:
        return torch.from_numpy(indices).to(self.features.device)
