"""The multi-task tagger: an embedder, stacked bi-LSTMs, and a head for each task at any layer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from auxtag.model.config import Architecture, Task
from auxtag.model.embedder import Embedder
from auxtag.model.head import Head
from auxtag.model.kernels import Floats
from auxtag.model.lstm import BiLSTM
from auxtag.model.noise import Noise, generator
from auxtag.model.ragged import Ragged
from auxtag.model.vocabulary import Text, Vocabulary

TAGGING_BATCH_TOKENS = 2048


class Network(nn.Module):
    """A forward pass serves any set of tasks, and climbs only as high as their heads sit.

    A task that is used as a feature shares no weights. Its *feeder* is a separate network, and an
    embedding of the label that it predicts is added to each token's vector.
    """

    def __init__(
        self, *, architecture: Architecture, vocabulary: Vocabulary, tasks: Sequence[Task]
    ) -> None:
        super().__init__()
        self.architecture = architecture
        self.vocabulary = vocabulary
        self.tasks = {task.name: task for task in tasks}
        self.embedder = Embedder(architecture=architecture, vocabulary=vocabulary)
        width = architecture.hidden_width
        self.layers = [
            BiLSTM(input_width=2 * width if depth else self.embedder.width, hidden_width=width)
            for depth in range(architecture.layers)
        ]
        self.feeders = {
            task.name: Network(
                architecture=architecture.model_copy(update={"layers": task.layer}),
                vocabulary=vocabulary,
                tasks=[task.model_copy(update={"use": "loss"})],
            )
            for task in tasks
            if task.use == "feature"
        }
        self.heads = {t.name: Head(task=t, input_width=2 * width) for t in tasks if t.use == "loss"}
        # Registered by position, because a task's name need not be a valid name for a module.
        self.encoder = nn.ModuleList(self.layers)
        self.outputs = nn.ModuleList(self.heads.values())
        self.stacked = nn.ModuleList(self.feeders.values())
        self.hints = nn.ParameterList(
            torch.zeros(len(self.tasks[name].labels), self.embedder.width) for name in self.feeders
        )

    def owner(self, task: str) -> "Network":
        """The network that has this task's head."""
        return self.feeders.get(task, self)

    def losses(self, text: Text, gold: Mapping[str, Ragged], noise: Noise) -> dict[str, Tensor]:
        """The summed loss of each task that has gold labels for this batch."""
        states = [self.embedder.tokens(text, noise)]
        for place, (table, fed) in enumerate(zip(self.hints, self._fed(text), strict=True)):
            states[0] = states[0] + noise.drop(table.index_select(0, fed), f"hint {place}")
        for depth, layer in enumerate(self._layers_below(gold)):
            inputs = noise.drop(states[-1], f"layer {depth}") if depth else states[-1]
            states.append(self._link(layer(inputs, text.sentences.places), states[-1]))
        losses = {}
        for place, (name, labels) in enumerate(gold.items()):
            head = self.heads[name]
            scores = head(noise.perturb(states[head.task.layer], f"head {place}"))
            losses[name] = head.loss(scores, labels)
        return losses

    @torch.inference_mode()
    def scores(
        self, text: Text, tasks: Sequence[str]
    ) -> Iterator[tuple[Ragged, dict[str, Floats]]]:
        """Batches of the text's sentences, in order, each with its tasks' scores [tokens, labels].

        With no noise and no feeder, the first layer's projection depends on the word alone, so it
        is done once a word.
        """
        first, *upper = self._layers_below(tasks)
        words = self.embedder.words(text)
        prepared, fed, start = first.prepare(words), self._fed(text), 0
        for batch in text.sentences.parts(size=TAGGING_BATCH_TOKENS):
            inputs = words.index_select(0, torch.from_numpy(batch.values).to(words.device))
            for table, labels in zip(self.hints, fed, strict=True):
                inputs = inputs + table[labels[start : start + len(inputs)]]
            start += len(inputs)
            output = first(inputs, batch.places) if fed else first.recur(prepared, batch)
            states = [inputs, self._link(output, inputs)]
            for layer in upper:
                states.append(self._link(layer(states[-1], batch.places), states[-1]))
            scores = {}
            for name in tasks:
                head = self.heads[name]
                scores[name] = head(states[head.task.layer]).contiguous().numpy(force=True)
            yield batch, scores

    def _fed(self, text: Text) -> list[Tensor]:
        """Each feeder's label [tokens] for each token."""
        fed = []
        for name, feeder in self.feeders.items():
            decode, batches = feeder.heads[name].decode, feeder.scores(text, [name])
            labels = np.concatenate([decode(scores[name], batch) for batch, scores in batches])
            fed.append(torch.from_numpy(labels).to(self.embedder.features.device))
        return fed

    def _layers_below(self, tasks: Iterable[str]) -> list[BiLSTM]:
        return self.layers[: max(self.heads[name].task.layer for name in tasks)]

    def _link(self, output: Tensor, inputs: Tensor) -> Tensor:
        if not self.architecture.residual:
            return output
        spare = output.shape[1] - inputs.shape[1]
        return output + (functional.pad(inputs, (0, spare)) if spare else inputs)

    @torch.no_grad()
    def initialise(self, seed: int, *, embedding_std: float) -> None:
        """Glorot-uniform matrices, uniform embeddings, and forget gates that start open.

        Each parameter has a generator of its own and is filled row by row, so the weights that two
        systems share start out equal, whatever tasks and words one of them adds.
        """
        for name, parameter in self.named_parameters():
            kind = name.rpartition(".")[2]
            if kind in ("bias", "transitions"):
                continue
            fan_in, fan_out = parameter.shape[-2:]
            if kind == "features":
                bound = embedding_std * 3**0.5
            elif kind == "chars":
                bound = (3 / fan_out) ** 0.5
            else:
                bound = (6 / (fan_in + fan_out // (2 if kind == "input_weight" else 1))) ** 0.5
            values = generator(seed, site=name).uniform(-bound, bound, parameter.shape)
            parameter.copy_(torch.from_numpy(values))
        for module in self.modules():
            if isinstance(module, BiLSTM):
                module.bias.view(2, 4, -1)[:, 1] = 1
