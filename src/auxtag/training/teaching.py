"""What a teacher makes of unlabelled text, and a student's loss on it."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from auxtag.data.corpus import Tokens
from auxtag.nn.fused import affine
from auxtag.nn.network import Network
from auxtag.nn.noise import Noise
from auxtag.nn.pretrained.frozen import EncoderInput, FrozenEncoder
from auxtag.runtime.arrays import Floats
from auxtag.runtime.decoding import UNLABELLED, Decoder
from auxtag.runtime.memory import same_words
from auxtag.runtime.ragged import Ragged
from auxtag.runtime.schemes import Extent, spans, split_label
from auxtag.runtime.vocabulary import Text, distinct_words
from auxtag.signals.name_labels import extents
from auxtag.signals.svd import principal_axes
from auxtag.spec.config import EncoderName
from auxtag.training.run import Run
from auxtag.training.swapping import Swapper

NAME_BONUS = 3.0
"""What a trusted name adds to the score of its label."""
STATE_WIDTH = 128
"""The width of the encoder's states as a student learns to guess them."""
STATE_WEIGHT = 2.0
"""The weight of their mean squared error in its loss."""


class Lesson(NamedTuple):
    """A distribution over the label sequences of each sentence of a run's taught text."""

    scores: Floats
    """The teacher's scores [tokens, levels * labels]."""
    transitions: Floats
    """The scores [labels + 1, labels + 1] of moves between labels."""


def teach(run: Run, teacher: Network) -> Lesson:
    """Score a run's taught text, and add what the rest of the text and the names tell.

    Args:
        run: The student's run.
        teacher: The trained network of `run.teacher`.
    """
    name, head = next(iter(teacher.heads.items()))
    teacher.read(run.taught_pages)
    teacher.remember(run.taught_text)
    decoder = head.decoder
    batches = teacher.scores(teacher.vocabulary.encode(run.taught_text), [name])
    scores = np.concatenate([of_batch[name] for _, of_batch in batches])
    lesson = Lesson(scores, np.zeros_like(decoder.barred) + head.learnt_transitions())
    if not teacher.architecture.encoder:
        lesson.scores[:] += _elsewhere(lesson, run.taught_text, decoder)
    elif decoder.task.memory and run.taught_pages:
        pages = {s: number for number, page in enumerate(run.taught_pages) for s in page}
        contexts = [pages[sentence] for sentence in run.taught_text]
        groups = same_words(*distinct_words(run.taught_text), contexts)
        lesson.scores[:] = decoder.remembering(lesson.scores, groups)
    _reward_names(lesson.scores, run, decoder)
    return lesson


def _elsewhere(lesson: Lesson, text: Sequence[Tokens], decoder: Decoder) -> Floats:
    """Give the logarithm of how often each token's word has each label's type in other places."""
    numbers: dict[str, int] = {}
    words = Ragged.cut((numbers.setdefault(w, len(numbers)) for w in chain(*text)), like=text)
    named = [split_label(label)[1] or label for label in decoder.task.labels]
    _, types = np.unique(named, return_inverse=True)
    of_type = np.eye(types.max() + 1, dtype=np.float32)[types]
    levels = decoder.task.levels
    chances = np.empty((len(words.values), levels, of_type.shape[1]), np.float32)
    done = 0
    for part in words.parts(size=8192):
        rows = slice(done, done + len(part.values))
        done = rows.stop
        scores, stacked = decoder.stacked(lesson.scores[rows], part)
        by_type = decoder.marginals(scores, stacked, lesson.transitions) @ of_type
        chances[rows] = by_type.reshape(levels, len(part.values), -1).swapaxes(0, 1)
    totals = np.zeros((len(numbers), *chances.shape[1:]), np.float32)
    np.add.at(totals, words.values, chances)
    elsewhere = totals[words.values] - chances
    by_label = np.log(elsewhere + 0.3)[..., types]
    return np.asarray(by_label.reshape(done, -1))


def _reward_names(scores: Floats, run: Run, decoder: Decoder) -> None:
    """Add a bonus to the labels of trusted names.

    A match so fills a gap where the teacher is unsure, and yields where it is sure.
    """
    names = run.resources.names
    agreement = run.agreement
    if not (names and agreement):
        return
    scheme = decoder.task.scheme
    first = 0
    for tokens in run.taught_text:
        for start, end, types in extents(names, tokens, has_spans=scheme is not None):
            trusted = [type_ for type_ in names.named(types) if type_ in agreement.trusted]
            for label in {agreement.labels[type_] for type_ in trusted}:
                spelt = scheme.encode([(0, end - start, label)], end - start) if scheme else [label]
                numbers = decoder.encode([spelt]).values
                if UNLABELLED not in numbers:
                    scores[range(first + start, first + end), numbers] += NAME_BONUS
        first += len(tokens)


class Student(nn.Module):
    """The loss on taught text. Its own weights guess the encoder's states, and are not kept."""

    def __init__(self, run: Run, lesson: Lesson, network: Network, device: torch.device) -> None:
        super().__init__()
        self.lesson = lesson
        self.states: Tensor | None = None
        self.task = run.tasks[0].task
        decoder = network.heads[self.task.name].decoder
        self.swapper = Swapper(run.taught_text, _mentions(lesson, run.taught_text, decoder))
        encoder = run.teacher.recipe.encoder if run.teacher else None
        if encoder and not run.recipe.encoder:
            self.states = _whitened_states(encoder, run, device)
            input_width = len(network.heads[self.task.name].weight)
            state_width = self.states.shape[1]
            self.weight = nn.Parameter(torch.zeros(input_width, state_width, device=device))
            self.bias = nn.Parameter(torch.zeros(state_width, device=device))

    def loss(self, network: Network, text: Text, places: Ragged, noise: Noise) -> Tensor:
        """Sum the loss over `text`, whose tokens have these places in the taught text."""
        head = network.heads[self.task.name]
        states = network.training_states(text, noise, self.task.layer)[self.task.layer]
        states = noise.perturb(states, "head 0")
        wanted = self.lesson.scores[places.values]
        loss = head.soft_loss(head(states, places), wanted, self.lesson.transitions, places)
        if self.states is None:
            return loss
        guessed = affine(states, self.weight, self.bias)
        errors = guessed - self.states[places.values].to(states.device)
        return loss + STATE_WEIGHT * errors.square().mean(dim=1).sum()


def _mentions(lesson: Lesson, text: Sequence[Tokens], decoder: Decoder) -> list[list[Extent]]:
    """Find the outermost spans that a teacher gives each sentence."""
    if not decoder.task.inner_scheme:
        return [[] for _ in text]
    found: list[list[Extent]] = []
    for part in Ragged.cut(range(len(lesson.scores)), like=text).parts(size=8192):
        scores = lesson.scores[part.values]
        predictions = decoder.predictions(scores, part, lesson.transitions, confidence=False)
        found += map(spans, predictions.labels)
    return found


@torch.no_grad()
def _whitened_states(encoder: EncoderName, run: Run, device: torch.device) -> Tensor:
    """Give an encoder's states of the taught text, whitened to [tokens, STATE_WIDTH]."""
    frozen = FrozenEncoder(encoder)
    text = run.taught_text
    frozen.read(run.taught_pages, device)
    frozen.remember(text, device)
    read = EncoderInput(frozen)
    mean, axes, variances = principal_axes(read(text[:1000]).numpy(), STATE_WIDTH)
    centre = torch.from_numpy(mean)
    turn = torch.from_numpy(axes / np.sqrt(variances + 1e-3))
    return torch.cat([(read(text[i : i + 500]) - centre) @ turn for i in range(0, len(text), 500)])
