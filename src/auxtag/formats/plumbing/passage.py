"""Text as a file holds it: sentences, with layers of labels and offsets."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import starmap
from typing import Any

from auxtag.data.corpus import Sentence, Tokens
from auxtag.data.document import Document
from auxtag.runtime.spans import Place, shifted, spaced


@dataclass(slots=True)
class Passage:
    """A sentence as it stands in its file. One without tokens is kept only to be written back."""

    tokens: Tokens
    """In Unicode's normal form C."""
    layers: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """One label a token under each name, as the file writes it."""
    line: int = 1
    offsets: Sequence[tuple[int, int]] = ()
    """Each token's start and end in the whole text, where the file has one."""
    text: str = ""
    """As much of that text as covers the tokens, beginning at the offset `start`."""
    start: int = 0
    _: KW_ONLY
    document: int | None = None
    id: str | int | None = None
    """Its document's number within the file and its document's ID, where the file has these."""
    origin: Document | None = None
    """The text that it was cut from, if the file holds texts and not tokens."""
    written: str = ""
    """Its line, if the file holds a sentence a line."""

    def line_of(self, token: int) -> int:
        """Give the number of the line on which the token of this index stands."""
        return self.line

    def between(self, start: int, end: int) -> str:
        """Give the text between two offsets in the whole text."""
        return self.text[start - self.start : end - self.start]

    def as_written(self) -> list[str]:
        """Give the text at each token's offsets."""
        return list(map(self.text.__getitem__, starmap(slice, shifted(self.offsets, -self.start))))

    def with_offsets(self) -> "Passage":
        """Give a passage that has no offsets a text of its own, with one space between tokens."""
        if self.offsets:
            return self
        text, offsets = spaced(self.tokens)
        return Passage(self.tokens, self.layers, self.line, offsets, text)

    def place(self) -> Place:
        """Give its text, and its tokens' offsets in that."""
        whole = self.with_offsets()
        return whole.text, shifted(whole.offsets, -whole.start)

    def alone(self) -> "Passage":
        """Cut the passage out of any longer text, so that its offsets start from 0."""
        whole = self.with_offsets()
        first, last = whole.offsets[0][0], whole.offsets[-1][1]
        offsets = shifted(whole.offsets, -first)
        return Passage(self.tokens, self.layers, self.line, offsets, whole.between(first, last))


def passage_in(
    origin: Document, number: int, tokens: Tokens, offsets: Sequence[tuple[int, int]]
) -> Passage:
    """Make the passage of one sentence of a document, which has this number in its file."""
    return Passage(
        tokens, {}, 1, offsets, origin.text, document=number, id=origin.id, origin=origin
    )


def passages_of(sentences: Iterable[Sentence]) -> list[Passage]:
    """Give sentences that are views of documents as the passages of those."""
    numbers: dict[Document, int] = {}
    passages = []
    for sentence in sentences:
        assert sentence.origin
        document = sentence.origin.document
        offsets = sentence.origin.offsets
        number = numbers.setdefault(document, len(numbers))
        passages.append(passage_in(document, number, sentence.tokens, offsets))
    return passages
