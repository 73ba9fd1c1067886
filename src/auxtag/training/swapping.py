"""New sentences for a student: each mention of a taught one may give way to another of its type.

A token brings its teacher's scores along, so nothing has to be labelled again.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from auxtag.data.corpus import Tokens
from auxtag.runtime.arrays import Indices
from auxtag.runtime.ragged import Ragged
from auxtag.runtime.schemes import Extent

SWAPPED_SHARE = 0.4


class Swapper:
    """Swaps the mentions of a text for others of the same type.

    Each distinct mention is as likely to be put in, so the rare ones are read more often.

    Args:
        text: The tokens of each sentence.
        mentions: Those of each sentence, in order. They do not overlap.
    """

    def __init__(self, text: Sequence[Tokens], mentions: Sequence[Sequence[Extent]]) -> None:
        self._starts = np.cumsum([0, *map(len, text)]).tolist()
        self._mentions = mentions
        distinct: dict[str, dict[Tokens, range]] = {}
        for tokens, start, own in zip(text, self._starts, mentions, strict=False):
            for first, stop, type_ in own:
                places = range(start + first, start + stop)
                distinct.setdefault(type_, {}).setdefault(tokens[first:stop], places)
        self._by_type = {type_: list(own.values()) for type_, own in distinct.items()}

    def places(self, chosen: Indices, rng: np.random.Generator) -> Ragged:
        """Give the chosen sentences, after swaps, as places among all the tokens of the text."""
        sentences = []
        for number in chosen.tolist():
            places = list(range(self._starts[number], self._starts[number + 1]))
            for first, stop, type_ in reversed(self._mentions[number]):
                if rng.random() < SWAPPED_SHARE:
                    others = self._by_type[type_]
                    places[first:stop] = others[rng.integers(len(others))]
            sentences.append(places)
        return Ragged.cut(chain.from_iterable(sentences), like=sentences)
