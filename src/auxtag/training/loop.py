"""The training loop: epochs, dev scores, the weights that are kept, and checkpoints."""

import copy
import json
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field

import safetensors.torch
import torch
from torch import Tensor

from auxtag.measures.guesses import guess
from auxtag.measures.scores import percent, sentence_counts
from auxtag.nn.network import Network
from auxtag.nn.prediction import NetworkTagger
from auxtag.training.run import Run
from auxtag.training.teaching import Lesson
from auxtag.training.trainer import Trainer


@dataclass(frozen=True, kw_only=True)
class Fit:
    """A trained network, and how its training went."""

    network: Network
    curve: list[float]
    """The dev score after each epoch."""
    kept_epoch: int
    """The epoch whose weights it has, counted from 1."""
    cut_short: bool
    """Whether the last epoch was the best one, so that longer training might have scored more."""
    tokens_per_second: float
    seconds: float
    """The time of all epochs, with their dev scores."""


@dataclass
class History:
    """The dev scores and the costs of the epochs so far."""

    curve: list[float] = field(default_factory=list)
    kept_epoch: int = 0
    tokens: int = 0
    step_seconds: float = 0.0
    seconds: float = 0.0


class Fitting:
    """A run in training. Nothing in it depends on how many epochs are still to come."""

    def __init__(
        self,
        run: Run,
        device: torch.device,
        lesson: Lesson | None = None,
        start: Network | None = None,
    ) -> None:
        self.run = run
        self.trainer = Trainer(run, device, lesson, start)
        self._tagger = NetworkTagger(self.trainer.network, run.tasks[0].tokeniser)
        self._history = History()
        self._kept: dict[str, Tensor] = {}

    @property
    def curve(self) -> list[float]:
        """The dev score after each epoch so far."""
        return self._history.curve

    def has_ended(self, epochs: int | None = None) -> bool:
        """Tell whether the patience has run out, or the `epochs`, by default the recipe's."""
        sized = self.trainer.sized
        done = len(self.curve)
        return done >= (epochs or sized.epochs) or done - self._history.kept_epoch >= sized.patience

    def epoch(self, on_step: Callable[[float], None] = lambda progress: None) -> None:
        """Train for an epoch, and score it on dev unless it belongs to a start.

        Args:
            on_step: Is called after each step with the share of all training that is done.
        """
        trainer = self.trainer
        history = self._history
        began = time.perf_counter()
        for stream in trainer.next_epoch():
            start = time.perf_counter()
            history.tokens += trainer.step(stream)
            history.step_seconds += time.perf_counter() - start
            on_step(trainer.progress)
        if trainer.epoch > 0:
            self._judge()
        history.seconds += time.perf_counter() - began

    def _judge(self) -> None:
        """Add a dev score to the curve, and keep the weights if they are the ones to keep."""
        trainer = self.trainer
        history = self._history
        with trainer.tagging_weights():
            best = max(history.curve, default=0)
            history.curve.append(self.dev_score())
            # A score of zero means that learning has yet to start, not that it has ended.
            keeps_last = self.run.recipe.keep == "last" or self.run.overrules_dev
            if history.curve[-1] > best or not best or keeps_last:
                history.kept_epoch = len(history.curve)
                self._kept = {name: w.clone() for name, w in trainer.network.state_dict().items()}

    def dev_score(self) -> float:
        """Score the network's present weights on dev, by the run's metric."""
        task = self.run.tasks[0].task
        dev = self.run.tasks[0].corpus.dev
        labels = guess(self._tagger, dev, task.name, whole=False)
        self._tagger.forget()
        counts = sentence_counts(dev, labels, self.run.metric, outside=task.outside)
        return percent(*counts.sum(axis=0).tolist())

    def outcome(self) -> Fit:
        """Give what training would give if it ended now."""
        live = self.trainer.network
        history = self._history
        network = copy.deepcopy(live, {id(live.vocabulary): live.vocabulary})
        network.load_state_dict(self._kept)
        last_is_best = history.curve[-1] > max(history.curve[:-1], default=-1)
        # A student's rate falls, so its last epoch should be its best.
        last_tells_nothing = self.trainer.student or self.run.overrules_dev
        return Fit(
            network=network,
            curve=list(history.curve),
            kept_epoch=history.kept_epoch,
            cut_short=last_is_best and not last_tells_nothing,
            tokens_per_second=history.tokens / history.step_seconds,
            seconds=history.seconds,
        )

    def checkpoint(self) -> bytes:
        """Serialise all that `resume` needs. Call it between two epochs."""
        history = bytearray(json.dumps(asdict(self._history)).encode())
        state = self.trainer.state() | {f"kept.{name}": w for name, w in self._kept.items()}
        state["history"] = torch.frombuffer(history, dtype=torch.uint8)
        return safetensors.torch.save({name: tensor.cpu() for name, tensor in state.items()})

    def resume(self, checkpoint: bytes, *, epochs: int | None = None) -> None:
        """Carry on from a checkpoint of the same run, unless it is damaged or past `epochs`."""
        try:
            state = safetensors.torch.load(checkpoint)
        except safetensors.SafetensorError:
            return
        history = History(**json.loads(state["history"].numpy().tobytes()))
        if len(history.curve) <= (epochs or self.trainer.sized.epochs):
            self.trainer.resume(state)
            self._history = history
            self._kept = {
                k.removeprefix("kept."): w for k, w in state.items() if k.startswith("kept.")
            }
