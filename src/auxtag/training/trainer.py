"""A run's network, and the steps that train it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn

from auxtag.nn.inheriting import shared_rows
from auxtag.nn.network import Network
from auxtag.nn.noise import Noise, generator
from auxtag.runtime.arrays import Indices
from auxtag.runtime.ragged import Ragged
from auxtag.training.networks import make_network
from auxtag.training.optimizers import SGD, Adam, Average, restoring
from auxtag.training.run import Run
from auxtag.training.sampling import batches, make_streams
from auxtag.training.teaching import Lesson, Student

# Averaging touches the whole embedding table, so it is not done at every step.
AVERAGE_EVERY = 8
CASES = (str, str.lower, str.upper)


class Trainer:
    """A run's network, with its batches, its optimiser and its count of steps.

    Args:
        run: What is trained.
        device: Where it is trained.
        lesson: What the teacher gave, which a student needs.
        start: The trained network of `run.start`, which a run that carries on needs.
    """

    def __init__(
        self,
        run: Run,
        device: torch.device,
        lesson: Lesson | None = None,
        start: Network | None = None,
    ) -> None:
        recipe = run.recipe
        sized = run.sized
        self.run = run
        self.sized = sized
        self.streams = streams = make_streams(run)
        taught_counts = Counter(chain(*run.taught_text))
        repeated = (word for word, count in taught_counts.items() if count > 1)
        # A frozen encoder would have to read every sentence three times.
        self.cases = CASES if recipe.recased and not recipe.encoder else CASES[:1]
        labelled = (word for data in (*run.tasks, *run.noisy) for word in data.word_counts)
        recased = (case(word) for word in labelled for case in self.cases[1:])
        self.network = network = make_network(run, device, chain(repeated, recased), start)
        self.student = lesson and Student(run, lesson, network, device)
        vocabulary = network.vocabulary
        self.texts = [
            vocabulary.encode(
                [tuple(map(case, s)) for case in self.cases for s in stream.sentences]
            )
            for stream in streams
        ]
        self.gold = [
            {data.task.name: data.targets() for data in stream.tasks} for stream in streams
        ]
        self.quotas = [stream.quota for stream in streams]
        tokens = sum(map(len, streams[0].sentences))
        self.scale = streams[0].batches / tokens if recipe.mean_loss else 1
        self.mixer = generator(run.seed, site="order of streams")
        self.batches = [
            batches(
                len(s.sentences), s.batch_size, generator(run.seed, i, site="order of sentences")
            )
            for i, s in enumerate(streams)
        ]
        self.steps = np.zeros(len(streams), np.int64)
        self.all_steps = sum(s.start_epochs * s.batches + sized.epochs * s.quota for s in streams)
        self.epoch = -max(stream.start_epochs for stream in streams)
        """How many epochs of the main task have begun. Those of a start come before zero."""
        # Each stream trains one network: the shared one, or a feeder.
        self.owners = [network.owner(next(iter(gold), "")) for gold in self.gold]
        self.met = {owner: np.zeros(vocabulary.n_rows, bool) for owner in self.owners}
        if start:
            for met in self.met.values():
                inherited_rows, _ = shared_rows(vocabulary, start.vocabulary)
                met[inherited_rows] = True
        self.feature_counts = {owner: np.zeros(vocabulary.n_rows, int) for owner in self.owners}
        for owner, text in zip(self.owners, self.texts, strict=True):
            by_case = np.split(np.arange(len(text.sentences)), len(self.cases))
            counts = [text.take(own).feature_counts(vocabulary.n_rows) for own in by_case]
            self.feature_counts[owner] += np.max(counts, axis=0)
        self.rows = [np.fromiter(rows.values(), np.int64) for rows in vocabulary.rows.values()]
        self.noise = partial(
            Noise,
            dropout_prob=sized.dropout_prob,
            sigma=recipe.noise_sigma,
            word_dropout=recipe.word_dropout,
        )

        self.learners = nn.ModuleList([network, self.student]) if self.student else network
        self.optimizer = {"adam": Adam, "sgd": SGD}[recipe.optimizer](self.learners)
        horizon = recipe.average_epochs * self.quotas[0] / AVERAGE_EVERY
        self.average = Average(self.network, horizon=horizon) if horizon else None

    @property
    def progress(self) -> float:
        """The share of all updates that has been made."""
        return int(self.steps.sum()) / self.all_steps

    def next_epoch(self) -> list[int]:
        """Begin an epoch, and list the stream that each of its steps takes its batch from."""
        self.epoch += 1
        if self.epoch > 0:
            quotas = self.quotas
        else:
            quotas = [s.batches if s.start_epochs > -self.epoch else 0 for s in self.streams]
        in_order = np.repeat(np.arange(len(quotas)), quotas)
        return list(map(int, self.mixer.permutation(in_order)))

    def step(self, index: int) -> int:
        """Learn from the next batch of one stream, and return its number of tokens."""
        stream = self.streams[index]
        owner = self.owners[index]
        chosen = next(self.batches[index])
        key = self.run.seed, index, int(self.steps[index])
        cases = self._cases(key, len(chosen))
        whole = self.texts[index]  # which holds all sentences in one case, and then in the next
        noise = self.noise(key=key, feature_counts=self.feature_counts[owner])
        scale = self.scale * (self.sized.batch_size / stream.batch_size)
        if self.student and not stream.tasks:
            places = self.student.swapper.places(chosen, generator(*key, site="swaps"))
            shifts = len(self.student.lesson.scores) * cases.repeat(places.lengths)
            text = whole.spliced(Ragged(places.values + shifts, places.starts))
            loss = scale * self.student.loss(owner, text, places, noise)
        else:
            text = whole.take(chosen + len(stream.sentences) * cases)
            gold = {name: labels.take(chosen) for name, labels in self.gold[index].items()}
            losses = owner.losses(text, gold, noise, stream.doubted)
            weighted = [scale * data.weight * losses[data.task.name] for data in stream.tasks]
            loss = torch.stack(weighted).sum()
        loss.backward()
        # A student's rate falls to nearly nothing over the second half of its training.
        share = min(1, 2 * (1 - self.progress) + 0.02) if self.student else 1
        self.optimizer.step(share * self.sized.learning_rate)
        self.steps[index] += 1
        if self.average and index == 0 and self.steps[0] % min(AVERAGE_EVERY, self.quotas[0]) == 0:
            self.average.update()
        self.met[owner][text.features] = True
        return len(text.sentences.values)

    def _cases(self, key: tuple[int, ...], sentences: int) -> Indices:
        """Draw the letter case in which each sentence of a batch is read."""
        if len(self.cases) == 1:
            return np.zeros(sentences, np.int64)
        share = self.run.recipe.recased
        rng = generator(*key, site="letter case")
        return rng.choice(len(CASES), sentences, p=[1 - share, share / 2, share / 2])

    @contextmanager
    def tagging_weights(self) -> Iterator[None]:
        """Put in the network, for a while, the weights that would be kept if training ended now."""
        tables = [owner.feature_table() for owner in self.met]
        temporary = self.average.applied() if self.average else restoring(tables)
        with temporary:
            # A large auxiliary corpus is only partly visited. Its other words must read as unknown,
            # as they do for the baseline, and not as the random vectors that they still have.
            # Rare words must too, since they are not stored.
            for table, (owner, met) in zip(tables, self.met.items(), strict=True):
                is_kept = met & (self.feature_counts[owner] >= self.run.recipe.least_count)
                for unknown, rows in enumerate(self.rows):
                    dropped = rows[~is_kept[rows]]
                    table[dropped] = table[unknown].clone()
            yield

    def state(self) -> dict[str, Tensor]:
        """Give the live tensors that later steps depend on."""
        state = self.learners.state_dict(prefix="weights.") | self.optimizer.state()
        state |= {f"met.{i}": torch.from_numpy(met) for i, met in enumerate(self.met.values())}
        state["steps"] = torch.from_numpy(self.steps)
        return state | (self.average.state() if self.average else {})

    def resume(self, state: Mapping[str, Tensor]) -> None:
        """Take a new trainer to where another stood at the end of an epoch."""
        for name, tensor in self.state().items():
            tensor.copy_(state[name])
        replayed = 0
        while replayed < self.steps.sum():
            for index in self.next_epoch():
                next(self.batches[index])
                replayed += 1
