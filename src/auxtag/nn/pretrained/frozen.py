"""A frozen encoder as a part of each token's input."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from auxtag.data.corpus import Tokens
from auxtag.nn.pretrained import hub
from auxtag.nn.pretrained.cache import States, cached_states
from auxtag.nn.pretrained.transformer import Transformer
from auxtag.spec.config import EncoderName

# Stored models and caches depend on what `_encode` gives: change it only under a new number.
_VERSION = 1
_SENTENCES_AT_ONCE = 64


class FrozenEncoder:
    """Gives each token the mean of the upper half of an encoder's layers, in half precision.

    Its weights are no part of the network, and are loaded only if some sentence is not cached.
    """

    def __init__(self, name: EncoderName, *, folder: Path | None = None) -> None:
        self.name, self._folder = name, folder
        self._known: dict[Tokens, States] = {}

    def __deepcopy__(self, _: object) -> Self:
        return self

    def remember(self, sentences: Iterable[Tokens], device: torch.device) -> None:
        """Take these from the cache from now on. No other text is ever written there."""
        self._known |= cached_states(
            sentences,
            lambda missing: self._encode(missing, device),
            kind=f"{self.name.digest[:16]}-{self.name.layers}-{_VERSION}",
            width=self.name.width,
        )

    def states(self, sentences: Sequence[Tokens], device: torch.device) -> States:
        if all(sentence in self._known for sentence in sentences):
            return np.concatenate([self._known[sentence] for sentence in sentences])
        return self._encode(sentences, device)

    @torch.inference_mode()
    def _encode(self, sentences: Sequence[Tokens], device: torch.device) -> States:
        transformer, parts = self._transformer.to(device), []
        for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
            layers = transformer(sentences[start : start + _SENTENCES_AT_ONCE])
            parts.append(layers[1 + self.name.layers // 2 :].mean(dim=0).half().cpu().numpy())
        return np.concatenate(parts)

    @cached_property
    def _transformer(self) -> Transformer:
        return Transformer(hub.load(self.name, folder=self._folder)).eval()


class EncoderInput(nn.Module):
    anchor: Tensor
    """Moves with the network, and so tells its device."""

    def __init__(self, encoder: FrozenEncoder) -> None:
        super().__init__()
        self.encoder, self.width = encoder, encoder.name.width
        self.register_buffer("anchor", torch.zeros(0), persistent=False)

    def forward(self, sentences: Sequence[Tokens]) -> Tensor:
        states = torch.from_numpy(self.encoder.states(sentences, self.anchor.device))
        # Encoders differ in scale, and some have a few huge dimensions.
        normal = nn.functional.layer_norm(states.to(self.anchor.device).float(), [self.width])
        return 0.5 * normal.clamp(-8, 8)
