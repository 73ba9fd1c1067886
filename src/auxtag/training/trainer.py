"""A run's network, and the steps that train it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial

import numpy as np
import torch
from torch import Tensor

from auxtag.nn.noise import Noise, generator
from auxtag.training.networks import make_network
from auxtag.training.optimizers import SGD, Adam, Average, restoring
from auxtag.training.run import Run
from auxtag.training.sampling import batches, batches_per_epoch, make_streams

# Averaging touches the whole embedding table, so it is not done at every step.
AVERAGE_EVERY = 8


class Trainer:
    def __init__(self, run: Run, device: torch.device) -> None:
        self.run, recipe = run, run.recipe
        self.network = make_network(run, device)
        vocabulary = self.network.vocabulary

        self.streams = make_streams(run.tasks, vocabulary, share=recipe.share_passes)
        sizes = [len(stream.text.sentences) for stream in self.streams]
        self.sized = sized = run.sized
        self.quotas = batches_per_epoch(sizes, sized.batch_size, recipe)
        scale = self.quotas[0] / run.tasks[0].tokens if recipe.mean_loss else 1
        self.loss_weights = {data.task.name: scale * data.weight for data in run.tasks}

        self.mixer = generator(run.seed, site="order of streams")
        self.batches = [
            batches(size, sized.batch_size, generator(run.seed, index, site="order of sentences"))
            for index, size in enumerate(sizes)
        ]
        self.steps = np.zeros(len(sizes), np.int64)

        # Each stream trains one network: the shared one, or a feeder.
        self.owners = [self.network.owner(next(iter(stream.gold))) for stream in self.streams]
        self.met = {owner: np.zeros(vocabulary.n_rows, bool) for owner in self.owners}
        self.feature_counts = {owner: np.zeros(vocabulary.n_rows, int) for owner in self.owners}
        for owner, stream in zip(self.owners, self.streams, strict=True):
            self.feature_counts[owner] += stream.text.feature_counts(vocabulary.n_rows)
        self.rows = [np.fromiter(rows.values(), np.int64) for rows in vocabulary.rows.values()]
        self.noise = partial(
            Noise,
            dropout_prob=sized.dropout_prob,
            sigma=recipe.noise_sigma,
            word_dropout=recipe.word_dropout,
        )

        self.optimizer = {"adam": Adam, "sgd": SGD}[recipe.optimizer](self.network)
        horizon = recipe.average_epochs * self.quotas[0] / AVERAGE_EVERY
        self.average = Average(self.network, horizon=horizon) if horizon else None

    @property
    def progress(self) -> float:
        """The share of the main task's updates that has been made."""
        return int(self.steps[0]) / (self.sized.epochs * self.quotas[0])

    def next_epoch(self) -> list[int]:
        """The stream that each step of an epoch takes its batch from."""
        order = self.mixer.permutation(np.repeat(np.arange(len(self.quotas)), self.quotas))
        return list(map(int, order))

    def step(self, index: int) -> int:
        """Learn from the next batch of one stream, and return its number of tokens."""
        stream, owner, chosen = self.streams[index], self.owners[index], next(self.batches[index])
        text = stream.text.take(chosen)
        gold = {name: labels.take(chosen) for name, labels in stream.gold.items()}
        key = (self.run.seed, index, int(self.steps[index]))
        noise = self.noise(key=key, feature_counts=self.feature_counts[owner])
        losses = owner.losses(text, gold, noise)
        torch.stack([self.loss_weights[name] * losses[name] for name in gold]).sum().backward()
        self.optimizer.step(self.sized.learning_rate)
        self.steps[index] += 1
        if self.average and index == 0 and self.steps[0] % min(AVERAGE_EVERY, self.quotas[0]) == 0:
            self.average.update()
        self.met[owner][text.features] = True
        return len(text.sentences.values)

    @contextmanager
    def tagging_weights(self) -> Iterator[None]:
        """Put in the network, for a while, the weights that would be kept if training ended now."""
        tables = [owner.feature_table() for owner in self.met]
        with self.average.applied() if self.average else restoring(tables):
            # A large auxiliary corpus is only partly visited. Its other words must read as unknown,
            # as they do for the baseline, and not as the random vectors that they still have.
            for table, met in zip(tables, self.met.values(), strict=True):
                for unknown, rows in enumerate(self.rows):
                    table[rows[~met[rows]]] = table[unknown].clone()
            yield

    def state(self) -> dict[str, Tensor]:
        """The live tensors that later steps depend on."""
        state = self.network.state_dict(prefix="weights.") | self.optimizer.state()
        state |= {f"met.{i}": torch.from_numpy(met) for i, met in enumerate(self.met.values())}
        state["steps"] = torch.from_numpy(self.steps)
        return state | (self.average.state() if self.average else {})

    def resume(self, state: Mapping[str, Tensor]) -> None:
        """Take a new trainer to where another stood at the end of an epoch."""
        for name, tensor in self.state().items():
            tensor.copy_(state[name])
        for _ in range(self.steps[0] // self.quotas[0]):
            for index in self.next_epoch():
                next(self.batches[index])
