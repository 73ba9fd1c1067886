"""The randomness of a training step."""

import zlib
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from auxtag.runtime.arrays import Indices


def generator(*key: int, site: str) -> np.random.Generator:
    """Make a generator that depends on where it is used, and on nothing that was drawn before.

    This pairs two systems by seed: the parts they share get the same initial weights, batches and
    noise, whatever else one of them draws, on any device. No global state is touched.

    Args:
        key: Numbers such as the seed and the step.
        site: The name of the place that uses the draws.
    """
    return np.random.default_rng([zlib.crc32(site.encode()), *key])


@dataclass(frozen=True, kw_only=True)
class Noise:
    """Regularises one forward pass; each `site` in the network gets draws of its own."""

    key: tuple[int, ...]
    dropout_prob: float
    sigma: float
    word_dropout: float
    feature_counts: Indices
    """How often each row of the embedding table occurs in training."""

    def drop(self, states: Tensor, site: str) -> Tensor:
        """Apply dropout, with the draws of this `site`."""
        if not self.dropout_prob:
            return states
        # A random byte an element is several times faster than a random float.
        cut = min(round(256 * self.dropout_prob), 255)
        size = states.numel()
        draws = (size + 7) // 8  # Each has eight bytes.
        bits = generator(*self.key, site=site).bit_generator.random_raw(draws)
        mask = (bits.view(np.uint8)[:size] >= cut).astype(np.float32).reshape(states.shape)
        mask *= 256 / (256 - cut)
        return states * torch.from_numpy(mask).to(states.device)

    def perturb(self, states: Tensor, site: str) -> Tensor:
        """Apply dropout and Gaussian noise, to the input of the encoder or of a head."""
        states = self.drop(states, site)
        if not self.sigma:
            return states
        rng = generator(*self.key, site=f"{site}, Gaussian")
        gaussian = torch.from_numpy(rng.standard_normal(states.shape, np.float32))
        return states.add(gaussian.to(states.device), alpha=self.sigma)

    def forget(self, features: Indices) -> Indices:
        """Make each of `features` [tokens, features] unknown with probability a / (a + count)."""
        if not self.word_dropout:
            return features
        chances = self.word_dropout / (self.word_dropout + self.feature_counts[features])
        forgotten = generator(*self.key, site="features").random(features.shape) < chances
        unknown_rows = np.arange(features.shape[1])
        return np.where(forgotten, unknown_rows, features)
