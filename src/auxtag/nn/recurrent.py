"""The usual network: an embedder and stacked bi-LSTMs."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from auxtag.data.pages import Page
from auxtag.nn.embedder import Embedder, Pretrained
from auxtag.nn.lstm import BiLSTM
from auxtag.nn.network import Network, tagging_batches
from auxtag.nn.noise import Noise
from auxtag.runtime.ragged import Ragged
from auxtag.runtime.vocabulary import Text, Vocabulary
from auxtag.spec.config import Architecture, Task

_FORGET_GATE = 1


class RecurrentNetwork(Network):
    """An embedder under stacked bi-LSTMs, which a pass climbs only as high as its heads sit.

    A task that is used as a feature shares no weights. Its *feeder* is a separate network, and an
    embedding of the label that it predicts is added to each token's vector.
    """

    def __init__(
        self,
        *,
        architecture: Architecture,
        vocabulary: Vocabulary,
        tasks: Sequence[Task],
        pretrained: Pretrained,
    ) -> None:
        width = architecture.hidden_width
        super().__init__(
            architecture=architecture, vocabulary=vocabulary, tasks=tasks, width=2 * width
        )
        self.pretrained = pretrained
        self.embedder = Embedder(
            architecture=architecture, vocabulary=vocabulary, pretrained=pretrained
        )
        self.layers = [
            BiLSTM(input_width=2 * width if depth else self.embedder.width, hidden_width=width)
            for depth in range(architecture.layers)
        ]
        self.feeders = {
            task.name: RecurrentNetwork(
                architecture=architecture.model_copy(update={"layers": task.layer}),
                vocabulary=vocabulary,
                tasks=[task.model_copy(update={"use": "loss"})],
                pretrained=pretrained,
            )
            for task in tasks
            if task.use == "feature"
        }
        self.encoder = nn.ModuleList(self.layers)
        # The order of the modules is that in which the gradient's norm is summed.
        self._modules["outputs"] = self._modules.pop("outputs")
        self.stacked = nn.ModuleList(self.feeders.values())
        self.hints = nn.ParameterList(
            torch.zeros(len(self.tasks[name].labels), self.embedder.width) for name in self.feeders
        )

    def owner(self, task: str) -> Network:
        return self.feeders.get(task, self)

    def load_encoder(self) -> None:
        if self.pretrained.encoder:
            self.pretrained.encoder.load(self.embedder.features.device)

    def remember(self, sentences: Iterable[tuple[str, ...]]) -> None:
        if self.pretrained.encoder:
            self.pretrained.encoder.remember(sentences, self.embedder.features.device)

    def read(self, pages: Iterable[Page]) -> None:
        if self.pretrained.encoder:
            self.pretrained.encoder.read(pages, self.embedder.features.device)

    def feature_table(self) -> Tensor:
        return self.embedder.features.data

    def training_states(self, text: Text, noise: Noise, height: int) -> list[Tensor]:
        states = [self.embedder.tokens(text, noise)]
        for place, (table, fed) in enumerate(zip(self.hints, self._fed(text), strict=True)):
            states[0] = states[0] + noise.drop(table.index_select(0, fed), f"hint {place}")
        for depth, layer in enumerate(self.layers[:height]):
            inputs = noise.drop(states[-1], f"layer {depth}") if depth else states[-1]
            states.append(self._link(layer(inputs, text.sentences.places), states[-1]))
        return states

    def tagging_states(self, text: Text, height: int) -> Iterator[tuple[Ragged, list[Tensor]]]:
        """Yield each batch's states. An input that depends on the word alone is projected once."""
        first, *upper = self.layers[:height]
        words = self.embedder.words(text)
        fed = self._fed(text)
        prepared = None
        if self.embedder.is_by_word and not fed:
            words = [torch.cat(words, dim=1)]
            prepared = first.prepare(words[0])
        start = 0
        for batch, sentences in tagging_batches(text):
            numbers = torch.from_numpy(batch.values).to(first.bias.device)
            inputs = self.embedder.complete([w.index_select(0, numbers) for w in words], sentences)
            for table, labels in zip(self.hints, fed, strict=True):
                inputs = inputs + table[labels[start : start + len(inputs)]]
            start += len(inputs)
            if prepared is None:
                output = first(inputs, batch.places)
            else:
                output = first.recur(prepared, batch)
            states = [inputs, self._link(output, inputs)]
            for layer in upper:
                states.append(self._link(layer(states[-1], batch.places), states[-1]))
            yield batch, states

    def _fed(self, text: Text) -> list[Tensor]:
        """Predict the labels [tokens] of each feeder."""
        fed = []
        for name, feeder in self.feeders.items():
            decode = feeder.heads[name].decode
            batches = feeder.scores(text, [name])
            labels = np.concatenate([decode(scores[name], batch) for batch, scores in batches])
            fed.append(torch.from_numpy(labels).to(self.embedder.features.device))
        return fed

    def _link(self, output: Tensor, inputs: Tensor) -> Tensor:
        """Add a layer's input, cut or padded, to its output if the network is residual."""
        if not self.architecture.residual:
            return output
        spare = output.shape[1] - inputs.shape[1]
        return output + (functional.pad(inputs, (0, spare)) if spare else inputs)

    @torch.no_grad()
    def initialise(self, seed: int, *, embedding_std: float) -> None:
        """Draw the initial weights, and open the forget gates."""
        super().initialise(seed, embedding_std=embedding_std)
        for module in self.modules():
            if isinstance(module, BiLSTM):
                by_gate = module.bias.view(2, 4, -1)
                by_gate[:, _FORGET_GATE] = 1
