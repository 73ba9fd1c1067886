"""A vector for each word, from its features and its spelling."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from auxtag.model.config import Architecture
from auxtag.model.kernels import Indices
from auxtag.model.lstm import BiLSTM
from auxtag.model.noise import Noise
from auxtag.model.vocabulary import Text, Vocabulary


class Embedder(nn.Module):
    """Joins the sum of a word's feature embeddings to the last states of a character bi-LSTM."""

    def __init__(self, *, architecture: Architecture, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.width = architecture.word_width
        self.features = nn.Parameter(torch.zeros(vocabulary.n_rows, self.width))
        self.speller: BiLSTM | None = None
        if architecture.characters:
            self.chars = nn.Parameter(torch.zeros(vocabulary.n_chars, architecture.char_width))
            self.speller = BiLSTM(
                input_width=architecture.char_width, hidden_width=architecture.char_hidden_width
            )
            self.width += 2 * architecture.char_hidden_width

    def tokens(self, text: Text, noise: Noise) -> Tensor:
        """[tokens, width], for training, where two tokens of one word meet different noise."""
        words = text.sentences.values
        vectors = self._sum(noise.forget(text.features[words]))
        if self.speller is not None:
            spelt = self.speller(self.chars, text.spellings, final=True)
            vectors = torch.cat([vectors, spelt.index_select(0, self._index(words))], dim=1)
        return noise.perturb(vectors, "input")

    def words(self, text: Text) -> Tensor:
        """[distinct words, width], for tagging."""
        vectors = functional.embedding_bag(self._index(text.features), self.features, mode="sum")
        if self.speller is None:
            return vectors
        chars = self.speller.prepare(self.chars)
        spelt = [
            self.speller.recur(chars, part, final=True) for part in text.spellings.parts(size=8192)
        ]
        return torch.cat([vectors, torch.cat(spelt)], dim=1)

    def _sum(self, features: Indices) -> Tensor:
        # Through the distinct rows, so that the table's gradient is sparse and holds each row once.
        rows, places = np.unique(features, return_inverse=True)
        used = functional.embedding(self._index(rows), self.features, sparse=True)
        summands = used.index_select(0, self._index(places.ravel()))
        return summands.view(*features.shape, -1).sum(dim=1)

    def _index(self, indices: Indices) -> Tensor:
        return torch.from_numpy(indices).to(self.features.device)
