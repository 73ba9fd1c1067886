"""The one tokeniser: running text as sentences of tokens with offsets, by spaCy's rules."""

import io
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any

from auxtag import limits
from auxtag.data.document import Passage
from auxtag.errors import AuxtagError

LANGUAGE = "en"


def tokenise(text: str, *, language: str = LANGUAGE, place: str = "") -> Iterator[Passage]:
    """The sentences of a text, none of which goes past the end of a line. Errors name `place`."""
    start = 0
    for line in io.StringIO(text, newline=""):
        # Before spaCy meets it, since a long run of signs takes it quadratic time.
        limits.check_tokens([max(line.split(), key=len, default="")], place)
        for words in _sentences(_pipeline(language)(line.replace("\ufeff", " "))):
            tokens = tuple(unicodedata.normalize("NFC", word.text) for word in words)
            limits.check_tokens(tokens, place)
            offsets = [(start + word.idx, start + word.idx + len(word)) for word in words]
            yield Passage(tokens, offsets=offsets, text=text)
        start += len(line)


def _sentences(document: Any) -> Iterator[list[Any]]:
    starts = []
    for sentence in document.sents:
        # spaCy leaves an opening quotation mark with the sentence before it.
        start = sentence.start
        while start and not document[start].is_space and _is_attached_sign(document[start - 1]):
            start -= 1
        follows_space = start and (document[start - 1].whitespace_ or document[start - 1].is_space)
        starts.append(start if follows_space else sentence.start)
    for start, end in pairwise([*sorted(set(starts)), len(document)]):
        if words := [token for token in document[start:end] if not token.is_space]:
            yield words


def _is_attached_sign(token: Any) -> bool:
    return bool(token.is_punct and not token.whitespace_)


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
