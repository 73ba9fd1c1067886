"""A fair sample of unlabelled text, in memory that does not grow with the sources.

The pieces with the smallest hashes are kept, and only those are tokenised. So repeats count once,
and neither the order of the text nor its division into files has a say. Pages are drawn in the same
way from runs of consecutive pieces.
"""

import logging
import math
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Generic, TypeVar

from auxtag.data.corpus import Corpus, Tokens
from auxtag.data.pages import Page, paged
from auxtag.exceptions import AuxtagError
from auxtag.formats.paths import text_files
from auxtag.formats.plumbing.packed import on_disk
from auxtag.formats.source import Source, as_source
from auxtag.formats.unlabelled import END, Piece, TextSource, memory_pieces, pieces_in
from auxtag.runtime.rules import Rules
from auxtag.runtime.tokeniser import Tokeniser, cuts_atoms, tokenise

logger = logging.getLogger(__name__)

LONGEST_SENTENCE = 200
LONGEST_WORD = 500
"""In characters. A longer stretch without a space is mostly markup or encoded data."""

_SLOW_BYTES = 4_000_000
_RULES = Rules()
_RUN_WORDS = 1500
"""A longer document is drawn in parts."""

T = TypeVar("T")


@dataclass(frozen=True)
class TextSample:
    """The sentences and the pages that were drawn from unlabelled text."""

    sentences: list[Tokens]
    """Distinct, and in a fixed random order, so that the first few are a fair sample too."""
    available: int
    """About how many tokens the sources hold, repeats included."""
    pages: list[Page]


def sample_text(
    sources: Sequence[TextSource],
    *,
    tokens: int,
    tokeniser: Tokeniser = _RULES,
    paged_tokens: int = 0,
    more: Sequence[Tokens] = (),
) -> TextSample:
    """Draw sentences from some sources, each with the same chance.

    Args:
        sources: Files, folders, or texts in memory.
        tokens: How many tokens to draw. The last sentence is kept whole.
        tokeniser: What cuts running text. Atoms are also cut from text that comes in tokens.
        paged_tokens: How many to draw at least as whole pages, apart from those.
        more: Sentences that are drawn from too, though for no page.
    """
    readers = [_reader(source) for source in sources]
    draw = _PieceDraw(tokens)
    runs = _RunDraw(paged_tokens)
    for name, pieces in readers:
        before = draw.words + draw.tokens
        for piece in pieces:
            own = _as_running(piece) if piece and cuts_atoms(tokeniser) else piece
            draw.add_piece(own)
            runs.add_piece(own)
        runs.add_piece(END)
        if draw.words + draw.tokens == before:
            raise AuxtagError(f"{name}: has no text; give running text, or one token a line")
    for sentence in more:
        draw.add_piece(_as_running(sentence) if cuts_atoms(tokeniser) else sentence)

    cutter = _SentenceCutter(tokeniser)
    sentences: set[Tokens] = set()
    held = 0
    for sentence in (s for piece in draw.chosen() for s in cutter.sentences(piece)):
        if sentence not in sentences:
            sentences.add(sentence)
            held += len(sentence)
        if held >= tokens:
            break
    cutter.report()
    if readers and not sentences:
        raise AuxtagError(
            f"{readers[0][0]}: has no word of under {LONGEST_WORD} characters; give text with "
            "spaces between its words"
        )
    cut_runs = ([s for piece in run for s in cutter.sentences(piece)] for run in runs.chosen())
    return TextSample(
        in_random_order(sentences),
        available=max(held, draw.tokens + round(draw.words * cutter.tokens_a_word)),
        pages=[page for run in cut_runs for page in paged(run)],
    )


def in_random_order(sentences: Iterable[Tokens]) -> list[Tokens]:
    """Put sentences in an order that depends on nothing but their hashes."""
    return sorted(sentences, key=lambda sentence: _hash(sentence, b"order"))


def _reader(source: TextSource) -> tuple[str, Iterator[Piece]]:
    """Give a source's name and pieces. A wrong path is found at once, before anything is read."""
    source = as_source(source)
    if not isinstance(source, Source):
        name = source.name if isinstance(source, Corpus) else "the list"
        return name, memory_pieces(source)
    name = source.name
    files = text_files(source, all_splits=True)

    def pieces() -> Iterator[Piece]:
        size = sum(on_disk(file.path).stat().st_size for file in files if file.path != "-")
        if size > _SLOW_BYTES:
            megabytes = f"{size / 1e6:,.0f}"
            logger.info("%s: sampling %s MB of text, which may take a while", name, megabytes)
        yield from pieces_in(files)

    return name, pieces()


def _as_running(piece: Piece) -> str:
    return piece if isinstance(piece, str) else " ".join(piece)


class _Draw(Generic[T]):
    """The distinct items of smallest hash that together have the wanted size."""

    def __init__(self, wanted: int) -> None:
        self._wanted = wanted
        self._size = 0
        self._kept: dict[bytes, tuple[T, int]] = {}
        self._largest = b"\xff" * 9

    def add(self, item: T, key: bytes, size: int) -> None:
        """Keep an item under its hash `key`, unless enough with smaller ones are kept."""
        if size and key < self._largest and key not in self._kept:
            self._kept[key] = item, size
            self._size += size
            if self._size > 2 * self._wanted:
                self._prune()

    def chosen(self) -> Iterator[T]:
        """Give the items that are drawn, in the order of their hashes."""
        self._prune()
        return (item for item, _ in self._kept.values())

    def _prune(self) -> None:
        found = self._kept
        self._kept = {}
        self._size = 0
        for key in sorted(found):
            self._kept[key] = found[key]
            self._size += found[key][1]
            if self._size >= self._wanted:
                self._largest = key
                break


class _PieceDraw(_Draw[Piece]):
    """A draw of single pieces, which counts all that it is offered."""

    words = tokens = 0
    """All that was seen, of running text and of tokenised text."""

    def add_piece(self, piece: Piece) -> None:
        """Count a piece, and offer it to the draw."""
        size = _size(piece)
        if isinstance(piece, str):
            self.words += size
        else:
            self.tokens += size
        self.add(piece, _hash(piece, b"choice"), size)


class _RunDraw(_Draw[Sequence[Piece]]):
    """A draw of runs of consecutive pieces, each from one document."""

    def __init__(self, wanted: int) -> None:
        super().__init__(wanted)
        self._run: list[Piece] = []
        self._words = 0

    def add_piece(self, piece: Piece) -> None:
        """Extend the run, and offer it to the draw once it is long enough or its document ends."""
        if piece != END and self._wanted:
            self._run.append(piece)
            self._words += _size(piece)
        if self._run and (piece == END or self._words >= _RUN_WORDS):
            key = _hash(list(map(_as_running, self._run)), b"run")
            self.add(self._run, key, self._words)
            self._run = []
            self._words = 0


class _SentenceCutter:
    """What turns pieces into sentences that are fit to learn from, and counts what that takes."""

    def __init__(self, tokeniser: Tokeniser) -> None:
        self._tokeniser = tokeniser
        self._words = self._tokens = self._long_words = self._long_sentences = 0

    @property
    def tokens_a_word(self) -> float:
        """The mean number of tokens that a word of running text has given so far."""
        return self._tokens / self._words if self._words else 1.0

    def sentences(self, piece: Piece) -> Iterator[Tokens]:
        """Cut a piece into sentences, with long words left out and long sentences in parts."""
        words = piece.split() if isinstance(piece, str) else piece
        short = [word for word in words if len(word) <= LONGEST_WORD]
        self._long_words += len(words) - len(short)
        found: list[Sequence[str]]
        if isinstance(piece, str):
            text = piece if len(short) == len(words) else " ".join(short)
            text = text.encode(errors="replace").decode()  # JSON can spell half of a character.
            found = [passage.tokens for passage in tokenise(text, tokeniser=self._tokeniser)]
            self._words += len(words)
            self._tokens += sum(map(len, found))
        else:
            found = [[unicodedata.normalize("NFC", word) for word in short]]
        for tokens in found:
            if len(tokens) > LONGEST_SENTENCE:
                self._long_sentences += 1
            parts = math.ceil(len(tokens) / LONGEST_SENTENCE)
            for i in range(parts):
                part = tokens[i * len(tokens) // parts : (i + 1) * len(tokens) // parts]
                yield tuple(map(sys.intern, part))

    def report(self) -> None:
        """Log how many sentences were cut and words left out, if any were."""
        counts = {
            f"sentences of over {LONGEST_SENTENCE} tokens are cut": self._long_sentences,
            f"words of over {LONGEST_WORD} characters are left out": self._long_words,
        }
        told = [f"{what} ({count:,})" for what, count in counts.items() if count]
        if told:
            logger.info("in the sample of unlabelled text, %s", ", and ".join(told))


def _size(piece: Piece) -> int:
    return len(piece.split() if isinstance(piece, str) else piece)


def _hash(piece: Sequence[str], purpose: bytes) -> bytes:
    text = piece if isinstance(piece, str) else "\t".join(piece) + "\n"
    return blake2b(text.encode(errors="replace"), digest_size=8, salt=purpose).digest()
