"""Between the spans of a document and the labels that a head scores.

Any set of spans can be written in such labels, and read back:

- Spans that share a token go on different *levels*. Each level is a sequence in BIOES.
- A span whose edge lies inside a token, or that runs past its sentence, is of a *variant* of its
  type, which says so. `Paris` in `Parisian` is an `S-LOC` that leaves out three characters.

A flat corpus whose spans end with their tokens has one level and no variants.

A span is given if it is likely enough, summed over all the sequences that hold it. The one best
sequence would miss many long spans, whose probability is spread over several.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Indices
from .chances import Chances, chances_of
from .decoding import Decoder, NumberDecoder, Predictions
from .labelling import Labelling
from .memory import elsewhere
from .ragged import Ragged
from .schemes import IOB2, Scheme, split_label
from .spans import Part, labels_of

THRESHOLD = 0.4
"""F1 is highest if a span is given once its probability is about half of that F1."""
_LEAST_THRESHOLD = 0.01

_Found = tuple[Indices, Indices, Indices, Floats]
"""Each part's first token, the token after its last, its type and its probability."""
_VARIANT = "\x1f"
"""Parts a type from what its variant says. It is white space, which labels never end in."""
_BIOES = Scheme("BIOES")


def in_levels(parts: Iterable[Part], length: int, least: int = 1) -> list[list[str]]:
    """Write a sentence's parts as labels, with one list for each level, and `least` or more.

    A part lies one level above the highest of the shorter parts that share a token with it.
    """
    levels = [[_BIOES.outside] * length for _ in range(least)]
    heights = [0] * length
    for part in sorted(set(parts), key=_shortest_first):
        size = part.stop - part.first
        level = max(heights[part.first : part.stop])
        if level == len(levels):
            levels.append([_BIOES.outside] * length)
        levels[level][part.first : part.stop] = _BIOES.encode([(0, size, _type_of(part))], size)
        heights[part.first : part.stop] = [level + 1] * size
    return levels


def _shortest_first(part: Part) -> tuple[int, int, str, int, int, bool]:
    """Order parts by size, and then by all else but their confidence."""
    size = part.stop - part.first
    return size, part.first, part.label, part.head, part.tail, part.goes_on


def plain_label(label: str) -> str:
    """Leave out what a label says of its variant."""
    return label.partition(_VARIANT)[0]


def plain_types(labels: Iterable[str]) -> set[str]:
    """Give the types of the spans that a head's labels mark, without their variants."""
    return {split_label(plain_label(label))[1] for label in labels} - {""}


def _type_of(part: Part) -> str:
    if part.head or part.tail or part.goes_on:
        return f"{part.label}{_VARIANT}{part.head},{part.tail},{part.goes_on:d}"
    return part.label


def _read_type(type_: str) -> tuple[str, int, int, bool]:
    """Give the label, head, tail and `goes_on` that `_type_of` wrote."""
    label, _, variant = type_.partition(_VARIANT)
    head, tail, goes_on = map(int, (variant or "0,0,0").split(","))
    return label, head, tail, bool(goes_on)


class SpanDecoder(Decoder):
    """Decodes the spans of documents. Its `scores` are [tokens, levels * labels]."""

    def stacked(self, scores: Floats, sentences: Ragged) -> tuple[Floats, Ragged]:
        """Make each level of a sentence a sentence of its own, with the lowest level first."""
        levels = self.task.levels
        by_level = scores.reshape(len(scores), levels, -1).swapaxes(0, 1)
        return by_level.reshape(levels * len(scores), -1), sentences.tiled(levels)

    def remembering(self, scores: Floats, groups: Indices) -> Floats:
        """Add to flat spans' scores what the other tokens of a word's group say of its type."""
        return np.asarray(scores + self.task.memory * elsewhere(scores, self._plain_types, groups))

    def predictions(
        self, scores: Floats, sentences: Ragged, transitions: Floats | float, *, confidence: bool
    ) -> Predictions:
        """Give the likely parts of every level, and as labels the outermost of them."""
        scores, stacked = self.stacked(scores, sentences)
        moves = self.barred + transitions
        beliefs = chances_of(scores, moves, stacked)
        firsts, stops, types, chances = _apart(*self._likely(beliefs, moves))
        chances = self._calibrated(chances, is_inside=True)

        found = Predictions(parts=[[] for _ in range(len(sentences))])
        numbers = np.searchsorted(stacked.starts, firsts, side="right") - 1
        shifts = stacked.starts[numbers]
        labels, heads, tails, goes_on = self._types[types].T
        columns = firsts - shifts, stops - shifts, labels, heads, tails, goes_on, chances
        parts = map(Part._make, zip(*(column.tolist() for column in columns), strict=True))
        for number, part in zip((numbers % len(sentences)).tolist(), parts, strict=True):
            found.parts[number].append(part)
        found.labels.extend(map(labels_of, found.parts, sentences.lengths.tolist()))
        if confidence:
            found.confidences.extend(self._by_token(found.parts, beliefs, sentences))
        return found

    @property
    def threshold(self) -> float:
        """The probability from which a part is given. The bias adds to its log odds."""
        odds = THRESHOLD / (1 - THRESHOLD) * math.exp(self.task.outside_bias)
        return max(_LEAST_THRESHOLD, odds / (1 + odds))

    def _likely(self, beliefs: Chances, moves: Floats) -> _Found:
        """Find every part that reaches the threshold, by growing those whose beginning does."""
        begins, insides, ends, singles = self._columns
        marginals, onward, tokens, columns = beliefs
        weights = np.pad(np.exp(moves[:-1, :-1], dtype=np.float64), (0, 1))

        def starting(labels: Indices) -> tuple[Indices, Indices, Floats]:
            places = np.flatnonzero(marginals[labels] >= self.threshold)
            types, own = np.divmod(places, len(tokens))
            return tokens[own], types, marginals[labels[types], own]

        firsts, types, chances = starting(singles)
        found = [(firsts, firsts + 1, types, chances)]
        firsts, types, chances = starting(begins)
        latest = begins[types]
        length = 1
        while len(firsts):
            going, ending = (
                weights[latest, labels[types]] * onward[labels[types], columns[firsts + length]]
                for labels in (insides, ends)
            )
            ended = chances * ending / (going + ending)
            chances = chances - ended
            length += 1
            kept = ended >= self.threshold
            found.append((firsts[kept], firsts[kept] + length, types[kept], ended[kept]))
            kept = chances >= self.threshold
            firsts, types, chances = firsts[kept], types[kept], chances[kept]
            latest = insides[types]
        firsts, stops, types, chances = map(np.concatenate, zip(*found, strict=True))
        return firsts, stops, types, chances.astype(np.float32)

    def _by_token(
        self, parts: Sequence[Sequence[Part]], beliefs: Chances, sentences: Ragged
    ) -> list[list[float]]:
        """Give a token its longest part's confidence, or else its chance of being outside."""
        outside = beliefs.marginals[self.task.labels.index(IOB2.outside), beliefs.columns]
        lowest = outside.reshape(self.task.levels, -1).min(axis=0)
        confidences = sentences.split(self._calibrated(lowest, is_inside=False).tolist())
        for own, chances in zip(parts, confidences, strict=True):
            for part in sorted(own, key=lambda part: part.stop - part.first):
                chances[part.first : part.stop] = [part.confidence] * (part.stop - part.first)
        return confidences

    @cached_property
    def _names(self) -> list[str]:
        """The types, with their variants."""
        return sorted({split_label(label)[1] for label in self.task.labels} - {""})

    @cached_property
    def _types(self) -> NDArray[np.object_]:
        """Each type's label, head, tail and `goes_on` [types, 4]."""
        return np.array(list(map(_read_type, self._names)), object).reshape(-1, 4)

    @cached_property
    def _plain_types(self) -> Floats:
        """A table [types, labels] with 1 where a label marks the type, or a variant of it."""
        own = np.array([split_label(plain_label(label))[1] for label in self.task.labels])
        return np.asarray(np.unique(own[own != ""])[:, None] == own, np.float32)

    @cached_property
    def _columns(self) -> Indices:
        """The number [4, types] of each type's B, I, E and S, or -1 where it has no such label."""
        numbers = {label: number for number, label in enumerate(self.task.labels)}
        rows = [[numbers.get(f"{prefix}-{name}", -1) for name in self._names] for prefix in "BIES"]
        return np.array(rows, np.int64)


def _apart(firsts: Indices, stops: Indices, types: Indices, chances: Floats) -> _Found:
    """Keep the likeliest of the parts that share a token on one level, in order of position."""
    changes = np.zeros(stops.max(initial=0) + 1, np.int64)
    np.add.at(changes, firsts, 1)
    np.add.at(changes, stops, -1)
    is_shared = changes.cumsum() > 1
    shared_before = np.append(0, np.cumsum(is_shared))
    is_kept = shared_before[stops] == shared_before[firsts]
    rivals = np.flatnonzero(~is_kept)  # which are few
    taken: set[int] = set()
    for place in rivals[np.argsort(-chances[rivals], kind="stable")]:
        tokens = range(firsts[place], stops[place])
        if taken.isdisjoint(tokens):
            taken.update(tokens)
            is_kept[place] = True
    kept = np.flatnonzero(is_kept)
    kept = kept[np.argsort(firsts[kept])]
    return firsts[kept], stops[kept], types[kept], chances[kept]


def decoder_for(task: Labelling) -> Decoder:
    """Make the decoder that suits a task's kind."""
    if task.kind == "spans":
        return SpanDecoder(task)
    return Decoder(task) if task.traits.has_classes else NumberDecoder(task)
