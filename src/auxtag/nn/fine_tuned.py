"""A network whose shared layers are those of a pretrained encoder."""

import copy
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from auxtag.nn.network import Network, tagging_batches
from auxtag.nn.noise import Noise, generator
from auxtag.nn.pretrained.hub import EncoderParts
from auxtag.nn.pretrained.transformer import Transformer
from auxtag.runtime.ragged import Ragged
from auxtag.runtime.vocabulary import Text, Vocabulary
from auxtag.spec.config import Architecture, Task


class FineTunedNetwork(Network):
    """A network that trains its own copy of an encoder, with heads on the encoder's layers."""

    def __init__(
        self,
        *,
        architecture: Architecture,
        vocabulary: Vocabulary,
        tasks: Sequence[Task],
        parts: EncoderParts,
    ) -> None:
        width = parts.model.config.hidden_size
        super().__init__(architecture=architecture, vocabulary=vocabulary, tasks=tasks, width=width)
        self.pretrained = Transformer(EncoderParts(copy.deepcopy(parts.model), parts.tokenizer))

    def feature_table(self) -> Tensor:
        return torch.zeros(0)

    def training_states(self, text: Text, noise: Noise, height: int) -> Sequence[Tensor]:
        # The encoder's own dropout draws from PyTorch's generator, which is put back afterwards.
        device = self.pretrained.model.device
        accelerators = [] if device.type == "cpu" else [device]
        with torch.random.fork_rng(accelerators, device_type=device.type):
            torch.manual_seed(generator(*noise.key, site="encoder").integers(1 << 62))
            return list(self.pretrained.train()(text.tokens))

    def tagging_states(self, text: Text, height: int) -> Iterator[tuple[Ragged, Sequence[Tensor]]]:
        for batch, sentences in tagging_batches(text):
            yield batch, list(self.pretrained.eval()(sentences))
