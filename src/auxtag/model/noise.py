"""The randomness of a training step."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from auxtag.model.kernels import Indices


@dataclass(frozen=True, kw_only=True)
class Noise:
    """Regularises a forward pass.

    Each stream of batches draws from a generator of its own, so the main task meets the same noise
    with or without auxiliary tasks, on any device, and no global state is touched.
    """

    rng: np.random.Generator
    dropout_prob: float
    word_dropout: float
    feature_counts: Indices
    """How often each row of the embedding table occurs in training."""
    weight_dropout_prob: float
    sigma: float
    variational: bool = False
    lengths: object = None

    def perturb(self, states: Tensor) -> Tensor:
        """Dropout and Gaussian noise, for the input of the encoder or of a head."""
        states = self.drop(states)
        if self.sigma:
            gaussian = torch.from_numpy(self.rng.standard_normal(states.shape, np.float32))
            states = states.add(gaussian.to(states.device), alpha=self.sigma)
        return states

    def drop(self, states: Tensor) -> Tensor:
        if self.variational:
            mask = self._drop(torch.ones(len(self.lengths), states.shape[1]), self.dropout_prob)
            return states * mask.repeat_interleave(torch.from_numpy(self.lengths), dim=0)
        return self._drop(states, self.dropout_prob)

    def drop_weights(self, weight: Tensor) -> Tensor:
        """DropConnect on recurrent weights (Merity et al. 2018), one mask a batch."""
        return self._drop(weight, self.weight_dropout_prob)

    def forget(self, features: Indices) -> Indices:
        """Make each of `features` [tokens, features] unknown with probability a / (a + count)."""
        if not self.word_dropout:
            return features
        chances = self.word_dropout / (self.word_dropout + self.feature_counts[features])
        unknown = np.arange(features.shape[1])
        return np.where(self.rng.random(features.shape) < chances, unknown, features)

    def _drop(self, tensor: Tensor, prob: float) -> Tensor:
        if not prob:
            return tensor
        # A random byte an element is several times faster than a random float.
        cut, size = min(round(256 * prob), 255), tensor.numel()
        draws = self.rng.bit_generator.random_raw(-(-size // 8)).view(np.uint8)[:size]
        mask = (draws >= cut).astype(np.float32).reshape(tensor.shape)
        mask *= 256 / (256 - cut)
        return tensor * torch.from_numpy(mask).to(tensor.device)
