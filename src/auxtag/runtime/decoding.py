"""Between a corpus's labels and a head's scores, which may spell spans in another scheme."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, repeat
from typing import Self

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Indices
from .crf import forward_backward
from .labelling import Labelling
from .ragged import Ragged
from .schemes import rewrite, split_label
from .spans import Part
from .viterbi import viterbi

UNLABELLED = -1
NUMBER_UNIT = 1000
"""A number is encoded as its count of thousandths."""
SINGLE_SHARE = -3
"""The multiple of the bias that a span of one token gets. A bias on outside tokens alone pays a
span by its length, so it stretches spans over their neighbours long before it finds the short ones
that were missed.
"""


@dataclass(frozen=True)
class Predictions:
    """One task's output: a list for each sentence, with an entry for each token."""

    labels: list[list[str]] = field(default_factory=list)
    confidences: list[list[float]] = field(default_factory=list)
    """Each label's probability; empty unless it was asked for."""
    parts: list[list[Part]] = field(default_factory=list, repr=False)
    """The spans of a task that learnt from documents, also those that labels cannot show."""

    def extend(self, more: "Predictions") -> None:
        """Append the predictions for further sentences."""
        self.labels.extend(more.labels)
        self.confidences.extend(more.confidences)
        self.parts.extend(more.parts)

    def parts_in(self, sentence: int, task: Labelling) -> list[Part]:
        """Give one sentence's spans. A plain label is a span of one token, unless it is outside."""
        if self.parts:
            return self.parts[sentence]
        labels = self.labels[sentence]
        if task.scheme:
            extents = task.spans(labels)
        elif task.traits.per_sentence:
            extents = [(0, len(labels), label) for label in labels[:1]]
        else:
            extents = [(i, i + 1, label) for i, label in enumerate(labels) if label != task.outside]
        if not self.confidences:
            return [Part(*extent) for extent in extents]
        chances = self.confidences[sentence]
        return [
            Part(first, stop, label, confidence=min(chances[first:stop]))
            for first, stop, label in extents
        ]


class Decoder:
    """Decodes a task with classes. Under an inner scheme, only legal sequences are decoded.

    `scores` are [tokens, labels]. A CRF's `transitions` are [labels + 1, labels + 1], from row to
    column, where the last of each stands for the sentence's edge.
    """

    def __init__(self, task: Labelling) -> None:
        self.task = task
        self.is_chain = bool(task.crf or task.inner_scheme)

    def with_bias(self, outside_bias: float) -> Self:
        """Make a decoder with another bias on the outside label."""
        other = copy.copy(self)  # which keeps the tables that have been built
        other.task = replace(self.task, outside_bias=outside_bias)
        return other

    @cached_property
    def barred(self) -> Floats:
        """Minus infinity where a transition is illegal, and zero elsewhere."""
        scheme = self.task.inner_scheme
        states = (*self.task.labels, None)
        barred = np.zeros((len(states), len(states)), np.float32)
        if scheme:
            is_legal = [[scheme.allows(before, after) for after in states] for before in states]
            barred[~np.array(is_legal)] = -np.inf
        return barred

    @cached_property
    def bias_shares(self) -> Floats:
        """How many times the outside label's bias is added to each label's score."""
        task = self.task
        is_outside = [label == task.outside for label in task.labels]
        is_single = [bool(task.inner_scheme) and split_label(a)[0] == "S" for a in task.labels]
        return np.where(is_single, SINGLE_SHARE, is_outside).astype(np.float32)

    def stacked(self, scores: Floats, sentences: Ragged) -> tuple[Floats, Ragged]:
        """Give the scores [tokens, labels] and the sentences that the other methods take."""
        return scores, sentences

    def remembering(self, scores: Floats, groups: Indices) -> Floats:
        """Apply the task's memory of a text. Only the spans of documents have one."""
        return scores

    def encode(self, sentences: Sequence[Sequence[str | None]]) -> Ragged:
        """Number labels that are in the user's scheme."""
        inner = [rewrite(labels, self.task.inner_scheme) for labels in sentences]
        values = map(self._numbers(inner).get, chain.from_iterable(inner), repeat(UNLABELLED))
        return Ragged.cut(values, like=inner)

    def predictions(
        self, scores: Floats, sentences: Ragged, transitions: Floats | float, *, confidence: bool
    ) -> Predictions:
        """Decode scores into labels and, if asked for, their confidences."""
        path = self.path(scores, sentences, transitions)
        if not confidence:
            return Predictions(self.labels(path, sentences))
        chances = self.confidences(path, self.marginals(scores, sentences, transitions))
        return Predictions(self.labels(path, sentences), sentences.split(chances.tolist()))

    def path(self, scores: Floats, sentences: Ragged, transitions: Floats | float = 0) -> Indices:
        """Find the best label [tokens] for each token, under the outside label's bias."""
        if self.task.outside_bias:
            scores = scores + self.task.outside_bias * self.bias_shares
        if self.is_chain:
            return viterbi(scores, self.barred + transitions, sentences)
        return np.asarray(scores.argmax(axis=1))

    def marginals(
        self, scores: Floats, sentences: Ragged, transitions: Floats | float = 0
    ) -> Floats:
        """Find each label's probability [tokens, labels], among the sequences that may be decoded.

        The bias has no part in it: it changes which label is chosen, not how likely each one is.
        """
        if self.is_chain:
            chances = forward_backward(scores, self.barred + transitions, sentences).marginals
            return chances.astype(np.float32)
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def labels(self, path: Indices, sentences: Ragged) -> list[list[str]]:
        """Write a path [tokens] as each sentence's labels, in the user's scheme."""
        labels = self._written[path]
        if self._iob1:
            # IOB1 marks a beginning only where it parts two spans of one type.
            types, plain = self._iob1
            goes_on = types[path[1:]] == types[path[:-1]]
            goes_on[sentences.starts[1:-1] - 1] = False
            labels = np.where(np.concatenate([[False], goes_on]), labels, plain[path])
        return sentences.split(labels.tolist())

    def confidences(self, path: Indices, marginals: Floats) -> Floats:
        """Sum each token's probabilities of the inner labels that are written as its own is.

        Args:
            path: The number of each token's label [tokens].
            marginals: Each label's probability [tokens, labels].
        """
        _, written = np.unique(self._written, return_inverse=True)
        is_written_alike = written == written[path, None]
        total: Floats = (marginals * is_written_alike).sum(axis=1)
        is_inside = self._written != self.task.outside
        return self._calibrated(total, is_inside[path])

    def _calibrated(self, chances: Floats, is_inside: NDArray[np.bool_] | bool) -> Floats:
        """Correct probabilities by how often such labels were right on dev."""
        if self.task.calibration is None:
            return chances.clip(max=1)
        calibration = np.array(self.task.calibration, np.float32)
        rows = 1 * is_inside  # Row 0 is for the outside label, and row 1 for all others.
        slopes, offsets = calibration[rows].T
        return np.asarray(1 / (1 + np.exp(-slopes * log_odds(chances) - offsets)))

    def _numbers(self, _: Sequence[Sequence[str | None]]) -> dict[str | None, int]:
        return {label: number for number, label in enumerate(self.task.labels)}

    @cached_property
    def _iob1(self) -> tuple[Indices, NDArray[np.object_]] | None:
        """Each label's type, and how it is written when alone, if the user's scheme is IOB1."""
        labels, scheme = self.task.labels, self.task.scheme
        if not (self.task.inner_scheme and scheme and scheme.name == "IOB1"):
            return None
        _, types = np.unique([split_label(label)[1] for label in labels], return_inverse=True)
        return types, np.array([rewrite([label], scheme)[0] for label in labels], object)

    @cached_property
    def _written(self) -> NDArray[np.object_]:
        """Each BIOES label in the user's scheme, with IOB2 standing in for IOB1."""
        labels, scheme = self.task.labels, self.task.scheme
        if self.task.inner_scheme is None or scheme is None:
            return np.array(labels, object)
        prefixes = {"BIOES": "BIES", "BILOU": "BILU"}.get(scheme.name, "BIIB")
        if scheme.lower:
            prefixes = prefixes.lower()
        written = dict(zip("BIES", prefixes, strict=True))
        spelt = [
            f"{written[prefix]}-{type_}" if type_ else label
            for label, (prefix, type_) in zip(labels, map(split_label, labels), strict=True)
        ]
        return np.array(spelt, object)


class NumberDecoder(Decoder):
    """Decodes a regression, whose one score is a number from 0."""

    def path(self, scores: Floats, sentences: Ragged, transitions: Floats | float = 0) -> Indices:
        """Give each token's number [tokens], as a count of thousandths."""
        return np.asarray(np.rint(scores[:, 0].clip(0) * NUMBER_UNIT), np.int64)

    def labels(self, path: Indices, sentences: Ragged) -> list[list[str]]:
        """Write each number to three decimals."""
        return sentences.split([f"{count / NUMBER_UNIT:.3f}" for count in path.tolist()])

    def confidences(self, path: Indices, marginals: Floats) -> Floats:
        """Give NaN for each token, since a regression has no confidence."""
        return np.full(len(path), np.nan, np.float32)

    def _numbers(self, sentences: Sequence[Sequence[str | None]]) -> dict[str | None, int]:
        given = filter(None, set(chain.from_iterable(sentences)))
        return {label: round(float(label) * NUMBER_UNIT) for label in given}


def log_odds(chances: Floats) -> Floats:
    """Turn probabilities into log odds, within what single precision can tell from certainty."""
    chances = chances.clip(1e-6, 1 - 1e-6)
    return np.asarray(np.log(chances / (1 - chances)))
