"""A frozen encoder as a part of each token's input."""

import copy
import logging
import math
import time
from bisect import bisect
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from itertools import accumulate
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from auxtag.data.corpus import Tokens
from auxtag.data.pages import Page, as_read
from auxtag.nn.devices import has_bfloat16, has_int8
from auxtag.nn.pretrained import hub
from auxtag.nn.pretrained.cache import States, cached_states, uncached
from auxtag.nn.pretrained.eight_bits import in_8_bits
from auxtag.nn.pretrained.transformer import Transformer, word_means
from auxtag.runtime.streaming import chunks
from auxtag.spec.config import EncoderName

logger = logging.getLogger(__name__)

# Stored models and caches depend on what `_encode` gives: change it only under a new number.
_VERSION = 1
_SENTENCES_AT_ONCE = 64
_GROUP_TOKENS = 240
_CHANCE_SCALE = 4
"""A label of which a head is sure counts as much as the largest value of a state."""


class FrozenEncoder:
    """Gives each token the mean of the upper half of an encoder's layers, in half precision.

    If it is a token classifier, the chance of each of its labels follows.
    Its weights are no part of the network, and are loaded only if some sentence is not cached.
    """

    def __init__(self, name: EncoderName, *, folder: Path | None = None) -> None:
        self.name = name
        self.folder = folder
        self.width = name.width + name.head_labels
        self._kind = f"{name.digest[:16]}-{name.layers}-{_VERSION}"
        if name.rough:
            self._kind += "-rough"
        self._transformers: dict[torch.device, Transformer] = {}
        self._head: nn.Module | None = None
        self._known: dict[Tokens, States] = {}

    def __deepcopy__(self, _: object) -> Self:
        return self

    def load(self, device: torch.device) -> Transformer:
        """Load the encoder from its folder if that holds it, and otherwise by its name."""
        if device not in self._transformers:
            if self.folder and not hub.holds(self.folder, self.name):
                logger.warning("%s: is not the model's encoder, so it is ignored", self.folder)
                self.folder = None
            parts = hub.load(self.name, folder=self.folder)
            is_rough = self.name.rough and has_int8(device) and not has_bfloat16(device)
            self._transformers[device] = _placed(parts, device, is_rough)
            self._head = hub.load_head(self.name, folder=self.folder)
        return self._transformers[device]

    def remember(self, sentences: Iterable[Tokens], device: torch.device) -> None:
        """Take these sentences from the cache from now on. No other text is ever written there."""
        self._known |= self._cached((s for s in sentences if s not in self._known), device)

    def read(self, pages: Iterable[Page], device: torch.device) -> None:
        """Remember each sentence by its states on the first of these pages that holds it."""
        new = {page: as_read(page) for page in pages if not all(s in self._known for s in page)}
        found = self._cached(new.values(), device)
        for page, tokens in new.items():
            boundaries = list(accumulate(map(len, page[:-1])))
            parts = np.split(found[tokens], boundaries)
            for sentence, states in zip(page, parts, strict=True):
                self._known.setdefault(sentence, states)

    def _cached(self, sentences: Iterable[Tokens], device: torch.device) -> dict[Tokens, States]:
        encode = partial(self._encode_fast, device=device)
        return cached_states(sentences, encode, kind=self._kind, width=self.width)

    def uncached_tokens(self, sentences: Iterable[Tokens]) -> int:
        """Count the tokens that `remember` would encode."""
        return sum(map(len, uncached(sentences, kind=self._kind)))

    def token_seconds(self, sentences: Iterable[Tokens], device: torch.device) -> float:
        """Measure how long `remember` takes over a token, on a few sentences of usual length."""
        ordered = sorted(sentences, key=len)
        ends = list(accumulate(map(len, ordered)))
        middle = bisect(ends, ends[-1] // 2)
        each = 2 * math.ceil(_GROUP_TOKENS / len(ordered[middle]))
        few = ordered[middle : middle + each * torch.get_num_threads()]
        self._encode_fast([few[0][:8]], device)  # which loads it
        start = time.perf_counter()
        tokens = len(self._encode_fast(few, device))
        return (time.perf_counter() - start) / tokens

    def states(self, sentences: Sequence[Tokens], device: torch.device) -> States:
        """Give the sentences' states [tokens, width], which are encoded unless all are known."""
        if all(sentence in self._known for sentence in sentences):
            return np.concatenate([self._known[sentence] for sentence in sentences])
        return self._encode(sentences, device)

    def _encode_fast(self, sentences: Sequence[Tokens], device: torch.device) -> States:
        """Encode on all of PyTorch's threads, each of which takes a few sentences at a time.

        Threads that share each matrix product would wait for each other whenever a core is busy.
        This is not for tagging, where a sentence's labels must not depend on the rest of its batch.
        """
        encode = partial(self._encode_group, device=device)
        if device.type != "cpu":
            return encode(sentences)
        self.load(device)
        groups = chunks(sentences, len, first=_GROUP_TOKENS, largest=_GROUP_TOKENS)
        threads = torch.get_num_threads()
        with ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            return np.concatenate(list(pool.map(encode, groups)))

    def _encode_group(self, sentences: Sequence[Tokens], device: torch.device) -> States:
        """Encode in bfloat16 where that is faster."""
        if not has_bfloat16(device):
            return self._encode(sentences, device)
        with torch.autocast(device.type, torch.bfloat16):
            return self._encode(sentences, device)

    @torch.inference_mode()
    def _encode(self, sentences: Sequence[Tokens], device: torch.device) -> States:
        transformer = self.load(device)
        upper_half = slice(1 + self.name.layers // 2, None)
        parts = []
        for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
            pieces, owners = transformer.pieces(sentences[start : start + _SENTENCES_AT_ONCE])
            states = word_means(pieces, owners)[upper_half].mean(dim=0).cpu()
            if self._head:
                # Classifiers are trained on each word's first piece.
                _, firsts = np.unique(owners.cpu().numpy(), return_index=True)
                chances = self._head(pieces[-1, firsts].float().cpu()).softmax(dim=1)
                states = torch.cat([states, chances], dim=1)
            parts.append(states.half().numpy())
        return np.concatenate(parts)


@lru_cache(maxsize=2)
def _placed(parts: hub.EncoderParts, device: torch.device, is_rough: bool) -> Transformer:
    """Put an encoder on a device, in 8 bits if `is_rough`, and leave the shared one as it is."""
    model = in_8_bits(parts.model) if is_rough else parts.model
    if device.type != "cpu":
        model = copy.deepcopy(model).to(device)
    return Transformer(hub.EncoderParts(model, parts.tokenizer)).eval()


class EncoderInput(nn.Module):
    """A frozen encoder's states for each token, brought to the scale of the other inputs."""

    anchor: Tensor
    """Moves with the network, and so tells its device."""

    def __init__(self, encoder: FrozenEncoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.width = encoder.width
        self.register_buffer("anchor", torch.zeros(0), persistent=False)

    def forward(self, sentences: Sequence[Tokens]) -> Tensor:
        """Give the tokens' vectors [tokens, width]."""
        device = self.anchor.device
        name = self.encoder.name
        encoded = torch.from_numpy(self.encoder.states(sentences, device)).to(device).float()
        states, chances = encoded.split([name.width, name.head_labels], dim=1)
        # Encoders differ in scale, and some have a few huge dimensions.
        normal = nn.functional.layer_norm(states, [name.width])
        return torch.cat([0.5 * normal.clamp(-8, 8), _CHANCE_SCALE * chances], dim=1)
