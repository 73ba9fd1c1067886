"""Running text as sentences of tokens that know their places in it. spaCy's rules do the work."""

import logging
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Self

from auxtag import limits
from auxtag.errors import AuxtagError
from auxtag.formats.jsonl import is_json
from auxtag.formats.lines import BOM

logger = logging.getLogger(__name__)


class Passage(NamedTuple):
    """A sentence as it stands in a text."""

    line: str
    start: int
    """Of the line, in the whole text."""
    offsets: Sequence[tuple[int, int]]
    """Each token's start and end, in the whole text."""

    @classmethod
    def joining(cls, tokens: Sequence[str]) -> Self:
        """A text of its own, with one space between tokens."""
        starts = accumulate((len(token) + 1 for token in tokens), initial=0)
        return cls(" ".join(tokens), 0, [(start, end - 1) for start, end in pairwise(starts)])

    def text(self, start: int, end: int) -> str:
        return self.line[start - self.start : end - self.start]

    @property
    def tokens(self) -> list[str]:
        """In Unicode's normal form C."""
        return [unicodedata.normalize("NFC", self.text(*place)) for place in self.offsets]


def passages(lines: Iterable[str], *, language: str, name: str = "the text") -> Iterator[Passage]:
    """The sentences of these lines, which have their ends. None goes past the end of its line."""
    pipeline, start = _pipeline(language), 0
    for number, line in enumerate(lines, start=1):
        if number == 1 and is_json(line):
            logger.warning("%s: looks like JSON, but is read as running text, signs and all", name)
        # Before spaCy meets it, since a long run of signs takes it quadratic time.
        limits.check_tokens([max(line.split(), key=len, default="")], f"{name}, line {number}")
        for words in _sentences(pipeline(line.replace(BOM, " "))):
            offsets = [(start + word.idx, start + word.idx + len(word)) for word in words]
            passage = Passage(line, start, offsets)
            limits.check_tokens(passage.tokens, f"{name}, line {number}")
            yield passage
        start += len(line)


def _sentences(document: Any) -> Iterator[list[Any]]:
    starts = []
    for sentence in document.sents:
        # spaCy leaves an opening quotation mark with the sentence before it.
        start = sentence.start
        while start and document[start - 1].is_punct and not document[start - 1].whitespace_:
            start -= 1
        follows_space = start and (document[start - 1].whitespace_ or document[start - 1].is_space)
        starts.append(start if follows_space else sentence.start)
    for start, end in pairwise([*sorted(set(starts)), len(document)]):
        if words := [token for token in document[start:end] if not token.is_space]:
            yield words


@cache
def _pipeline(language: str) -> Any:
    import spacy

    try:
        pipeline = spacy.blank(language.lower())
    except ImportError as error:
        raise AuxtagError(
            f"spaCy cannot split the language {language!r}; give a code such as en or de, or xx "
            f"for any language that has spaces ({error})"
        ) from None
    pipeline.add_pipe("sentencizer")
    pipeline.max_length = limits.LINE_CHARACTERS  # Its own limit is for parsers.
    return pipeline
