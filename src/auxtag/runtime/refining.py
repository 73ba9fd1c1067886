"""Tagging given tokens with a model that reads atoms."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Self

from .atoms import atoms_of
from .decoding import Predictions
from .reading import PLAIN_SIGNS
from .spans import Part, labels_of


class Refined(NamedTuple):
    """A sentence's tokens, cut into atoms."""

    atoms: list[str]
    owners: list[int]
    """The token of each atom."""
    margins: list[tuple[int, int]]
    """The characters of that token before and after each atom."""

    @classmethod
    def of(cls, tokens: Sequence[str]) -> Self:
        """Cut each token. One that is white space alone counts as an atom."""
        found = cls([], [], [])
        for place, token in enumerate(tokens):
            atoms, margins = _atoms_in(token)
            found.atoms.extend(atoms)
            found.owners.extend([place] * len(atoms))
            found.margins.extend(margins)
        return found

    def among_tokens(self, part: Part) -> Part:
        """Give a part among the atoms as the same stretch among the tokens."""
        last = part.stop - 1
        return part._replace(
            first=self.owners[part.first],
            stop=self.owners[last] + 1,
            head=self.margins[part.first][0] + part.head,
            tail=self.margins[last][1] + part.tail,
        )


@lru_cache(maxsize=1 << 16)
def _atoms_in(token: str) -> tuple[list[str], list[tuple[int, int]]]:
    """Give a token's atoms as a model reads them, and the characters before and after each."""
    _, found, _ = atoms_of(token)
    offsets = found.tolist() or [(0, len(token))]
    plain = token.translate(PLAIN_SIGNS)
    atoms = [unicodedata.normalize("NFKC", plain[start:end]) for start, end in offsets]
    return atoms, [(start, len(token) - end) for start, end in offsets]


def on_tokens(predictions: Predictions, sentences: Sequence[Refined]) -> Predictions:
    """Turn predictions for atoms into those for tokens. A token is as sure as its least atom."""
    found = Predictions()
    for place, sentence in enumerate(sentences):
        length = sentence.owners[-1] + 1
        parts = list(map(sentence.among_tokens, predictions.parts[place]))
        found.parts.append(parts)
        found.labels.append(labels_of(parts, length))
        if predictions.confidences:
            lowest = [1.0] * length
            for owner, chance in zip(sentence.owners, predictions.confidences[place], strict=True):
                lowest[owner] = min(lowest[owner], chance)
            found.confidences.append(lowest)
    return found
