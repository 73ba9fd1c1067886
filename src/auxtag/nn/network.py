"""The multi-task tagger: layers that all tasks share, and a head for each task at any of them."""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

import torch
from torch import Tensor, nn

from auxtag.data.pages import Page
from auxtag.nn.head import HEADS
from auxtag.nn.noise import Noise, generator
from auxtag.runtime.arrays import Floats
from auxtag.runtime.ragged import Ragged
from auxtag.runtime.vocabulary import Text, Vocabulary
from auxtag.spec.config import Architecture, Task

TAGGING_BATCH_TOKENS = 2048


class Network(nn.Module, ABC):
    """Shared layers and their heads, whose forward pass serves any set of tasks.

    Subclasses give each layer's states [tokens, width].
    """

    def __init__(
        self,
        *,
        architecture: Architecture,
        vocabulary: Vocabulary,
        tasks: Sequence[Task],
        width: int,
    ) -> None:
        super().__init__()
        self.architecture = architecture
        self.vocabulary = vocabulary
        self.tasks = {task.name: task for task in tasks}
        self.heads = {
            task.name: HEADS[task.kind](task=task, input_width=width)
            for task in tasks
            if task.use != "feature"
        }
        # Registered by position, because a task's name need not be a valid name for a module.
        self.outputs = nn.ModuleList(self.heads.values())

    @abstractmethod
    def training_states(self, text: Text, noise: Noise, height: int) -> Sequence[Tensor]:
        """Give the input and then the states [tokens, width] of at least `height` layers."""

    @abstractmethod
    def tagging_states(self, text: Text, height: int) -> Iterator[tuple[Ragged, Sequence[Tensor]]]:
        """Yield each of `tagging_batches` with its `training_states`, but with no noise."""

    @abstractmethod
    def feature_table(self) -> Tensor:
        """Give the embedding [rows, width] of each row of the vocabulary."""

    def owner(self, task: str) -> "Network":
        """Find the network that has this task's head."""
        return self

    def load_encoder(self) -> None:
        """Fetch a frozen encoder now, and not when a sentence first needs it."""

    def remember(self, sentences: Iterable[tuple[str, ...]]) -> None:
        """Do once what does not change in training, for sentences that will be read often."""

    def read(self, pages: Iterable[Page]) -> None:
        """Have a frozen encoder remember these pages' sentences, each in its context."""

    def losses(
        self, text: Text, gold: Mapping[str, Ragged], noise: Noise, doubted: Container[str] = ()
    ) -> dict[str, Tensor]:
        """Sum the loss of each task that has labels here.

        Args:
            text: A batch of sentences.
            gold: The numbers of their labels, by task.
            noise: The randomness of this step.
            doubted: The tasks whose labels are noisy.
        """
        states = self.training_states(text, noise, self._height(gold))
        losses = {}
        for place, (name, labels) in enumerate(gold.items()):
            head = self.heads[name]
            scores = head(noise.perturb(states[head.task.layer], f"head {place}"), text.sentences)
            loss = head.noisy_loss if name in doubted else head.loss
            losses[name] = loss(scores, labels)
        return losses

    @torch.inference_mode()
    def scores(
        self, text: Text, tasks: Sequence[str]
    ) -> Iterator[tuple[Ragged, dict[str, Floats]]]:
        """Yield batches of sentences, in order, each with its tasks' scores [tokens, labels]."""
        for batch, states in self.tagging_states(text, self._height(tasks)):
            scores = {}
            for name in tasks:
                head = self.heads[name]
                scores[name] = head(states[head.task.layer], batch).contiguous().numpy(force=True)
            yield batch, scores

    def _height(self, tasks: Iterable[str]) -> int:
        return max(self.heads[name].task.layer for name in tasks)

    @torch.no_grad()
    def initialise(self, seed: int, *, embedding_std: float) -> None:
        """Draw Glorot-uniform matrices and uniform embeddings, and leave what is pretrained.

        Each parameter has a generator of its own and is filled row by row, so the weights that two
        systems share start out equal, whatever tasks and words one of them adds.
        """
        for name, parameter in self.named_parameters():
            kind = name.rpartition(".")[2]
            if kind in ("bias", "transitions") or "pretrained." in name:
                continue
            fan_in, fan_out = parameter.shape[-2:]
            if kind == "features":
                bound = embedding_std * 3**0.5
            elif kind == "chars":
                bound = (3 / fan_out) ** 0.5
            else:
                directions = 2 if kind == "input_weight" else 1
                bound = (6 / (fan_in + fan_out // directions)) ** 0.5
            values = generator(seed, site=name).uniform(-bound, bound, parameter.shape)
            parameter.copy_(torch.from_numpy(values))


def tagging_batches(text: Text) -> Iterator[tuple[Ragged, Sequence[tuple[str, ...]]]]:
    """Yield runs of whole sentences, in order, as word numbers and as tokens."""
    done = 0
    for batch in text.sentences.parts(size=TAGGING_BATCH_TOKENS):
        yield batch, text.tokens[done : done + len(batch)]
        done += len(batch)
