"""The one tokeniser: running text as sentences of tokens with offsets."""

import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise, repeat, starmap
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from . import limits
from .arrays import Indices
from .atoms import atoms_of
from .errors import AuxtagError, TextError, half_character
from .reading import Reading, as_seen
from .rules import Offsets, Rules
from .spans import Stretch, Stretches, shifted

Tokeniser: TypeAlias = str | Rules | Callable[[str], Iterable[str]]
"""`"spaces"`, `"atoms"`, a language code of spaCy, rules, or a function from a line to tokens."""

LANGUAGE = "en"
SPACES, ATOMS, BARE_ATOMS = "spaces", "atoms", "bare atoms"
"""Atoms are those of the text that a reader sees. Bare ones take in its markup and emoji too."""

_Search: TypeAlias = Callable[..., re.Match[str] | None]
_EDGE = 32
_SURROGATE = re.compile("[\ud800-\udfff]")


class Cut(NamedTuple):
    """One sentence of a text."""

    tokens: tuple[str, ...]
    """The tokens as a model reads them."""
    offsets: Sequence[Stretch]
    """Each token's start and end in the text as it was given."""


def stored_tokeniser(splitting: str | Mapping[str, Any]) -> Tokeniser:
    """Read a model's way of cutting text, which is a tokeniser's name or rules in JSON."""
    return splitting if isinstance(splitting, str) else Rules.from_json(splitting)


def cuts_atoms(tokeniser: object) -> bool:
    """Tell whether a tokeniser is that of a model which learnt from documents."""
    return tokeniser in (ATOMS, BARE_ATOMS)


def sees_as_reader(tokeniser: object) -> bool:
    """Tell whether a tokeniser joins wrapped lines and looks past markup."""
    return tokeniser == ATOMS or (isinstance(tokeniser, Rules) and tokeniser.as_seen)


def tokenise(text: str, *, tokeniser: Tokeniser = LANGUAGE, place: str = "") -> list[Cut]:
    """Cut a text into sentences. None goes past a line's end, unless that only wraps a paragraph.

    Args:
        text: What the offsets index.
        tokeniser: How to cut it.
        place: What errors call the text.
    """
    reading = Reading(text)
    if sees_as_reader(tokeniser):
        reading = as_seen(text, plain_signs=getattr(tokeniser, "plain_signs", True))
    form: Literal["NFC", "NFKC"] = "NFKC" if cuts_atoms(tokeniser) else "NFC"
    seen = reading.text
    _check_text(seen, place)
    tokens, offsets, edges = _split(seen.replace("\ufeff", " "), tokeniser, place)
    if not unicodedata.is_normalized(form, seen):
        tokens = list(map(unicodedata.normalize, repeat(form), tokens))
    offsets = reading.given(offsets)
    cuts = [
        Cut(tuple(tokens[first:stop]), Stretches(offsets[first:stop]))
        for first, stop in pairwise(edges)
    ]
    if len(seen) > limits.TOKEN_CHARACTERS:  # That is the lowest limit.
        for cut in cuts:
            characters = cut.offsets[-1][1] - cut.offsets[0][0]
            if characters > limits.TOKEN_CHARACTERS:
                limits.check_tokens(cut.tokens, place)
    return cuts


def _check_text(text: str, place: str) -> None:
    """Refuse a line that is too long, and half of a character."""
    opening = place and f"{place}: "
    if len(text) > limits.LINE_CHARACTERS and max(map(len, _lines(text))) > limits.LINE_CHARACTERS:
        raise TextError(
            f"{opening}a line is longer than the limit of {limits.LINE_CHARACTERS:,} characters; "
            "write a sentence or a paragraph a line"
        )
    half = None if text.isascii() else _SURROGATE.search(text)
    if half:
        raise half_character(half[0], opening)


def _lines(text: str) -> Iterable[str]:
    """Give each line with its end, which is a line feed, a carriage return or both."""
    return io.StringIO(text, newline="")


def _split(text: str, tokeniser: Tokeniser, place: str) -> tuple[list[str], Indices, list[int]]:
    """Give the tokens, their offsets [tokens, 2], and the edges of the sentences among them."""
    if cuts_atoms(tokeniser):
        return atoms_of(text)
    offsets: Offsets = []
    edges = [0]
    start = 0
    for line in _lines(text):
        for sentence in filter(None, _split_line(line, tokeniser, place)):
            offsets += shifted(sentence, start)
            edges.append(len(offsets))
        start += len(line)
    tokens = list(map(text.__getitem__, starmap(slice, offsets)))
    return tokens, np.array(offsets, np.int64).reshape(-1, 2), edges


def _split_line(line: str, tokeniser: Tokeniser, place: str) -> Iterable[Offsets]:
    opening = place and f"{place}: "
    if isinstance(tokeniser, Rules):
        return tokeniser.split(line)
    if callable(tokeniser):
        return [_found(line, tokeniser(line.rstrip("\r\n")), opening)] if line.strip() else []
    if not isinstance(tokeniser, str):
        raise AuxtagError(
            f"expected {SPACES!r}, a language code such as en, or a function from a line to its "
            f"tokens as the tokeniser; got {tokeniser!r:.60}"
        )
    if tokeniser == SPACES:
        return [[word.span() for word in re.finditer(r"\S+", line)]]
    # Before spaCy meets it, since it copies the rest of a run for each sign that it cuts off.
    limits.check_tokens([max(line.split(), key=len, default="")], place)
    sentences = _sentences(_pipeline(tokeniser)(line))
    return ([(word.idx, word.idx + len(word)) for word in words] for words in sentences)


def _found(line: str, tokens: Iterable[str], opening: str) -> Offsets:
    """Find where the tokens are in the line. Those that are only white space are left out."""
    if isinstance(tokens, str) or not isinstance(tokens, Iterable):
        raise AuxtagError(f"{opening}the tokeniser gave {tokens!r:.60}; have it give a list")
    offsets = []
    end = 0
    for token in tokens:
        if isinstance(token, str) and not token.strip():
            continue
        start = line.find(token, end) if isinstance(token, str) else -1
        if start < 0:
            raise AuxtagError(
                f"{opening}the tokeniser gave {token!r:.60}, which is no string in the rest of the "
                f"line, {line[end : end + 40]!r}; have it give parts of the line, unchanged and in "
                "order"
            )
        end = start + len(token)
        offsets.append((start, end))
    return offsets


def _sentences(document: Any) -> Iterator[list[Any]]:
    """Give the tokens of each sentence of a spaCy document, without its white space."""
    starts = []
    for sentence in document.sents:
        # spaCy leaves an opening quotation mark with the sentence before it.
        start = sentence.start
        while start and not document[start].is_space and _is_attached_sign(document[start - 1]):
            start -= 1
        follows_space = start and (document[start - 1].whitespace_ or document[start - 1].is_space)
        starts.append(start if follows_space else sentence.start)
    for start, end in pairwise([*sorted(set(starts)), len(document)]):
        words = [token for token in document[start:end] if not token.is_space]
        if words:
            yield words


def _is_attached_sign(token: Any) -> bool:
    return bool(token.is_punct and not token.whitespace_)


@cache
def _pipeline(language: str) -> Any:
    try:
        import spacy
    except ImportError:
        raise AuxtagError(
            f"splitting text by the rules for {language!r} needs spaCy, which is not installed; "
            f"run `pip install spacy`, or give {SPACES!r} or a function as the tokeniser"
        ) from None
    try:
        pipeline = spacy.blank(language.lower())
    except ImportError as error:
        raise AuxtagError(
            f"spaCy cannot split the language {language!r}; give a code such as en or de, or xx "
            f"for any language that has spaces ({error})"
        ) from None
    pipeline.add_pipe("sentencizer")
    pipeline.max_length = limits.LINE_CHARACTERS  # Its own limit is for parsers.
    splitter = pipeline.tokenizer
    if isinstance(splitter, spacy.tokenizer.Tokenizer):
        splitter.prefix_search = _at_edge(splitter.prefix_search, at_end=False)
        splitter.suffix_search = _at_edge(splitter.suffix_search, at_end=True)
    return pipeline


def _at_edge(search: _Search | None, *, at_end: bool) -> _Search | None:
    """Make a search for an affix read only a word's edge, unless the affix fills much of that.

    spaCy searches the whole rest of a word for each sign that it cuts off, in quadratic time.
    """
    if search is None:
        return None

    def at_edge(word: str, width: int = _EDGE) -> re.Match[str] | None:
        found = search(word, len(word) - width) if at_end else search(word, 0, width)
        is_long = found and 2 * len(found[0]) > width and width < len(word)
        return at_edge(word, 4 * width) if is_long else found

    return at_edge
