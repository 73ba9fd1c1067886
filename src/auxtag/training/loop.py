"""The training loop."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch

from auxtag.measures.scores import percent, sentence_counts
from auxtag.model.config import Architecture
from auxtag.model.network import Network
from auxtag.model.noise import Noise, generator
from auxtag.model.prediction import predict
from auxtag.model.vocabulary import Vocabulary
from auxtag.training.optimizers import SGD, Adam, Average
from auxtag.training.run import Run
from auxtag.training.sampling import batches, batches_per_epoch, make_streams

# Averaging touches the whole embedding table, so it is not done at every step.
AVERAGE_EVERY = 8


class Trainer:
    """A run's network, and the steps that train it."""

    def __init__(self, run: Run, device: torch.device) -> None:
        self.run, recipe = run, run.recipe
        vocabulary = Vocabulary.of(
            (sentence.tokens for data in run.tasks for sentence in data.corpus.train),
            recipe.features,
        )
        self.network = Network(
            architecture=Architecture(**recipe.model_dump(include=set(Architecture.model_fields))),
            vocabulary=vocabulary,
            tasks=[data.task for data in run.tasks],
        )
        self.network.initialise(run.seed, embedding_std=recipe.embedding_std)
        self.network.to(device)

        self.streams = make_streams(run.tasks, vocabulary, share=recipe.share_passes)
        sizes = [len(stream.text.sentences) for stream in self.streams]
        main_tokens = len(self.streams[0].text.sentences.values)
        self.sized = sized = recipe.sized(sentences=sizes[0], tokens=main_tokens)
        self.quotas = batches_per_epoch(sizes, sized.batch_size, recipe)
        scale = self.quotas[0] / main_tokens if recipe.mean_loss else 1
        self.loss_weights = {data.task.name: scale * data.weight for data in run.tasks}

        self.mixer = generator(run.seed, site="order of streams")
        self.batches = [
            batches(size, sized.batch_size, generator(run.seed, index, site="order of sentences"))
            for index, size in enumerate(sizes)
        ]
        self.steps = [0] * len(sizes)
        self.met = np.zeros(vocabulary.n_rows, bool)
        counts = [stream.text.feature_counts(vocabulary.n_rows) for stream in self.streams]
        self.noise = partial(
            Noise,
            dropout_prob=sized.dropout_prob,
            sigma=recipe.noise_sigma,
            word_dropout=recipe.word_dropout,
            feature_counts=np.sum(counts, axis=0),
        )

        self.optimizer = {"adam": Adam, "sgd": SGD}[recipe.optimizer](self.network)
        horizon = recipe.average_epochs * self.quotas[0] / AVERAGE_EVERY
        self.average = Average(self.network, horizon=horizon) if horizon else None

    @property
    def progress(self) -> float:
        """The share of the main task's updates that has been made."""
        return self.steps[0] / (self.sized.epochs * self.quotas[0])

    def next_epoch(self) -> list[int]:
        """The stream that each step of an epoch takes its batch from."""
        order = self.mixer.permutation(np.repeat(np.arange(len(self.quotas)), self.quotas))
        return list(map(int, order))

    def step(self, index: int) -> int:
        """Learn from the next batch of one stream, and return its number of tokens."""
        stream, chosen = self.streams[index], next(self.batches[index])
        text = stream.text.take(chosen)
        gold = {name: labels.take(chosen) for name, labels in stream.gold.items()}
        noise = self.noise(key=(self.run.seed, index, self.steps[index]))
        losses = self.network.losses(text, gold, noise)
        torch.stack([self.loss_weights[name] * losses[name] for name in gold]).sum().backward()
        self.optimizer.step(self.sized.learning_rate)
        self.steps[index] += 1
        if self.average and index == 0 and self.steps[0] % min(AVERAGE_EVERY, self.quotas[0]) == 0:
            self.average.update()
        self.met[text.features] = True
        return len(text.sentences.values)

    @contextmanager
    def tagging_weights(self) -> Iterator[None]:
        """Put in the network, for a while, the weights that would be kept if training ended now."""
        with self.average.applied() if self.average else nullcontext():
            # A large auxiliary corpus is only partly visited. Its other words must read as unknown,
            # as they do for the baseline, and not as the random vectors that they still have.
            table = self.network.embedder.features.data
            for unknown, rows in enumerate(self.network.vocabulary.rows.values()):
                numbers = np.fromiter(rows.values(), np.int64)
                table[numbers[~self.met[numbers]]] = table[unknown].clone()
            yield


@dataclass(frozen=True, kw_only=True)
class Fit:
    network: Network
    curve: list[float]
    """The dev score after each epoch."""
    kept_epoch: int
    """From 1."""
    cut_short: bool
    """Whether the last epoch was the best one, so that longer training might have scored more."""
    tokens_per_second: float


def fit(
    run: Run,
    device: torch.device,
    *,
    on_step: Callable[[float], None] = lambda progress: None,
    on_epoch: Callable[[int, int, float], None] = lambda epoch, epochs, score: None,
) -> Fit:
    """Train until the epochs or the patience run out, and keep the best or the last weights."""
    trainer, recipe = Trainer(run, device), run.recipe
    network, main = trainer.network, run.tasks[0]
    dev_text = network.vocabulary.encode([sentence.tokens for sentence in main.corpus.dev])

    def dev_score() -> float:
        labels = predict(network, dev_text, [main.task.name])[main.task.name].labels
        counts = sentence_counts(main.corpus.dev, labels, run.metric, outside=main.task.outside)
        return percent(*counts.sum(axis=0).tolist())

    curve: list[float] = []
    best, kept_epoch, kept = -math.inf, 0, {}
    tokens, seconds = 0, 0.0
    for epoch in range(1, trainer.sized.epochs + 1):
        for stream in trainer.next_epoch():
            start = time.perf_counter()
            tokens += trainer.step(stream)
            seconds += time.perf_counter() - start
            on_step(trainer.progress)
        with trainer.tagging_weights():
            curve.append(dev_score())
            # A score of zero means that learning has yet to start, not that it has ended.
            if curve[-1] > best or not best or recipe.keep == "last":
                best, kept_epoch = curve[-1], epoch
                kept = {name: weight.clone() for name, weight in network.state_dict().items()}
        on_epoch(epoch, trainer.sized.epochs, curve[-1])
        if epoch - kept_epoch >= trainer.sized.patience:
            break
    network.load_state_dict(kept)
    return Fit(
        network=network,
        curve=curve,
        kept_epoch=kept_epoch,
        cut_short=curve[-1] > max(curve[:-1], default=-1),
        tokens_per_second=tokens / seconds,
    )
