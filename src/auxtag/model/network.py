"""The multi-task tagger: an embedder, stacked bi-LSTMs, and a head for each task at any layer."""

from collections.abc import Iterator, Mapping, Sequence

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
    """A forward pass serves any set of tasks, and climbs only as high as their heads sit."""

    def __init__(
        self, *, architecture: Architecture, vocabulary: Vocabulary, tasks: Sequence[Task]
    ) -> None:
        super().__init__()
        self.architecture = architecture
        self.vocabulary = vocabulary
        self.embedder = Embedder(architecture=architecture, vocabulary=vocabulary)
        width = architecture.hidden_width
        self.layers = [
            BiLSTM(input_width=2 * width if depth else self.embedder.width, hidden_width=width)
            for depth in range(architecture.layers)
        ]
        self.heads = {task.name: Head(task=task, input_width=2 * width) for task in tasks}
        # Registered by position, because a task's name need not be a valid name for a module.
        self.encoder = nn.ModuleList(self.layers)
        self.outputs = nn.ModuleList(self.heads.values())

    def losses(self, text: Text, gold: Mapping[str, Ragged], noise: Noise) -> dict[str, Tensor]:
        """The summed loss of each task that has gold labels for this batch."""
        heads = {name: self.heads[name] for name in gold}
        places = text.sentences.places
        inputs = self.embedder.tokens(text, noise)
        first = self._link(self.layers[0](inputs, places), inputs)
        states = self._climb(first, places, max(h.task.layer for h in heads.values()), noise)
        return {
            name: head.loss(
                head(noise.perturb(states[head.task.layer - 1], f"head {i}")), gold[name]
            )
            for i, (name, head) in enumerate(heads.items())
        }

    @torch.inference_mode()
    def scores(
        self, text: Text, tasks: Sequence[str]
    ) -> Iterator[tuple[Ragged, dict[str, Floats]]]:
        """Batches of the text's sentences, in order, each with its tasks' scores [tokens, labels].

        With no noise, the first layer's projection depends on the word alone, so it is done once.
        """
        heads = {name: self.heads[name] for name in tasks}
        words = self.embedder.words(text)
        prepared = self.layers[0].prepare(words)
        for batch in text.sentences.parts(size=TAGGING_BATCH_TOKENS):
            inputs = words.index_select(0, torch.from_numpy(batch.values).to(words.device))
            first = self._link(self.layers[0].recur(prepared, batch), inputs)
            states = self._climb(first, batch.places, max(h.task.layer for h in heads.values()))
            yield (
                batch,
                {
                    name: head(states[head.task.layer - 1]).contiguous().numpy(force=True)
                    for name, head in heads.items()
                },
            )

    def _climb(
        self, first: Tensor, places: Ragged, height: int, noise: Noise | None = None
    ) -> list[Tensor]:
        states = [first]
        for depth in range(1, height):
            below = states[-1]
            above = self.layers[depth](
                noise.drop(below, f"layer {depth}") if noise else below, places
            )
            states.append(self._link(above, below))
        return states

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
