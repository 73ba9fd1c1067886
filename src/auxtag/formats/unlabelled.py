"""Any source as unlabelled text: in sentences, or in pieces that the caller tokenises."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from auxtag.data.corpus import Corpus, Sentence, Tokens
from auxtag.data.document import Document
from auxtag.data.excerpts import START, start_of
from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.offsets.records import Records, id_in
from auxtag.formats.collection import cause_of, collection_in
from auxtag.formats.columns import Columns
from auxtag.formats.corpora import SourceLike, name_of
from auxtag.formats.jsonl import JsonLines
from auxtag.formats.paths import text_files
from auxtag.formats.plumbing.base import DOCSTART, Format
from auxtag.formats.plumbing.json_lines import read_objects
from auxtag.formats.plumbing.lines import BLANKS, BOM, without_mark
from auxtag.formats.plumbing.passage import Passage
from auxtag.formats.plumbing.prose import stretches
from auxtag.formats.registry import format_of
from auxtag.formats.source import Source, as_source
from auxtag.formats.text import RunningText
from auxtag.runtime.screening import Screen, check_collection, is_cell
from auxtag.runtime.spans import shifted
from auxtag.runtime.streaming import with_progress
from auxtag.runtime.tokeniser import LANGUAGE, SPACES, Tokeniser
from auxtag.runtime.wrapping import paragraphs

T = TypeVar("T")

TextSource: TypeAlias = SourceLike | Iterable[str | Document | Mapping[str, Any] | Sequence[Any]]
"""Any source of a corpus, or in memory also texts, documents, records and lists of tokens."""

Piece: TypeAlias = str | Tokens
"""A stretch of running text, or one sentence's tokens."""

_FIRST_LINES = 2000
_FIRST_CHARACTERS = 1_000_000
END: Piece = ()
"""The empty piece that follows each document."""

_MOST_TOKENS = 1000
"""How many tokens are held at once where no blank line ends a sentence."""


@dataclass(frozen=True)
class _Lines:
    """A file of running text, whose lines have yet to be read."""

    lines: Iterable[str]


def read_unlabelled(source: TextSource) -> Corpus:
    """Read a source's sentences, of a corpus only the training split, by the rules for English."""
    source = as_source(source)
    name = name_of(source) if isinstance(source, Source | Corpus) else name_of(())
    passages = sentences_of(source.train if isinstance(source, Corpus) else source, LANGUAGE)
    train = tuple(Sentence(p.tokens, (None,) * len(p.tokens)) for p in passages)
    if not train:
        raise AuxtagError(f"{name}: has no text")
    return Corpus(name=name, train=train)


def sentences_of(text: Source | Corpus | Iterable[Any], tokeniser: Tokeniser) -> Iterator[Passage]:
    """Stream a source's sentences.

    One that is cut from a text has that as its `origin`, and its offsets in the whole document.
    """
    screen = Screen()
    for found in texts_in(text):
        if not isinstance(found, Document):
            yield Passage(tuple(unicodedata.normalize("NFC", token) for token in found))
            continue
        if not found.text:
            continue
        start = start_of(found) or 0
        cuts, _ = screen.cuts(found.text, tokeniser, found.name)
        for cut in cuts:
            offsets = shifted(cut.offsets, start)
            yield Passage(cut.tokens, {}, 1, offsets, found.text, start, id=found.id, origin=found)
    screen.end()


def texts_in(text: Source | Corpus | Iterable[Any]) -> Iterator[Document | Tokens]:
    """Stream a source's documents as they were written, and the sentences that come in tokens.

    A file of running text has its path as its ID. Unless it is one of a folder, it may be of any
    length, so it comes as excerpts of one paragraph each.
    """
    if not isinstance(text, Source):
        return _held_in(text)

    def texts_of(file: Source) -> Iterator[Document | Tokens]:
        folder = Path(text.path) if text.is_folder else Path(text.path).parent
        id_ = Path(file.path).relative_to(folder).as_posix().encode(errors="backslashreplace")
        for found in _contents(file):
            if not isinstance(found, _Lines):
                yield found
            elif text.is_folder:
                yield Document("".join(found.lines), id=id_.decode(), place=text.name)
            else:
                yield from _paragraphs_in(found.lines, id_.decode())

    return _streamed(text_files(text), texts_of)


def _paragraphs_in(lines: Iterable[str], id_: str) -> Iterator[Document]:
    start = 0
    for paragraph in map("".join, paragraphs(lines)):
        if paragraph.strip():
            yield Document(paragraph, id=id_, meta={START: start})
        start += len(paragraph)


def pieces_in(files: Sequence[Source]) -> Iterator[Piece]:
    """Stream files of any format. Wrapped lines of text are joined, and long ones are cut."""
    return _streamed(files, lambda file: chain(_as_pieces(_contents(file)), [END]))


def memory_pieces(source: Corpus | Iterable[Any]) -> Iterator[Piece]:
    """Stream a corpus, or a list of texts, documents, records, spaCy's pairs or sentences."""
    return _as_pieces(_held_in(source))


def _as_pieces(contents: Iterable[Document | _Lines | Tokens]) -> Iterator[Piece]:
    for found in contents:
        if isinstance(found, Document):
            yield from stretches(found.text.splitlines())
            yield END
        elif isinstance(found, _Lines):
            yield from stretches(found.lines)
        else:
            yield found


def _streamed(files: Sequence[Source], read: Callable[[Source], Iterable[T]]) -> Iterator[T]:
    """Read files in turn. Among several, one that cannot be read is named and left out."""

    def found() -> Iterator[T]:
        screen = Screen()
        failures = 0
        for file in files:
            try:
                yield from read(file)
            except AuxtagError as error:
                failures += 1
                if failures == len(files):
                    raise
                screen.readable("", file.name, cause_of(error, file))
        screen.end(may_fail=False)

    return with_progress(found(), "passages of text")


def _contents(source: Source) -> Iterable[Document | _Lines | Tokens]:
    """Open one file, whatever its format."""
    start = source  # The format is told by the first lines alone.
    if source.has_lines and Path(source.path).suffix != ".ann":
        rest = without_mark(source.stream(cut=True))
        first = _first(rest)
        if not any(map(str.strip, first)) and len(first) < _FIRST_LINES:
            return ()
        start = replace(source, content=first, tokeniser=SPACES)
        source = replace(source, content=chain(first, rest))
        if _has_text_alone(start):  # Its other keys may be anything, since they are not read.
            records = read_objects(source.lines(), source.name)
            return _documents(
                (id_in(each.record), each.record.get("text"), each.place, "") for each in records
            )
    file: Format | None = collection_in(source)
    if file is None:
        format_ = format_of(start)
        if format_ is RunningText:
            return [_Lines(source.lines())]
        if format_ is Columns and len(Columns(start).fields) == 1:
            return _one_token_a_line(source.lines())
        file = format_(source)
    if isinstance(file, Records):
        return _documents((item.id, item.text, item.name, item.fault) for item in file.items())
    return (passage.tokens for passage in file.stream() if passage.tokens)


def _held_in(source: Corpus | Iterable[Any]) -> Iterator[Document | Tokens]:
    """Read a corpus, or a list of texts, documents, records, spaCy's pairs or sentences."""
    if isinstance(source, Mapping | Document):
        raise AuxtagError(
            f"expected a list of texts as one source; got {source!r:.60}; put the texts in a list "
            "inside the list of sources"
        )
    items = source.sentences if isinstance(source, Corpus) else source
    screen = Screen()
    check_collection(items)
    for number, item in enumerate(items, 1):
        text = _text_of(item)
        if is_cell(text):
            if str(text).strip():  # A list of lines has blank ones.
                readable = screen.readable(text, f"text {number}")
                yield Document(readable, id=_id_of(item, number))
            continue
        tokens = item.tokens if isinstance(item, Sentence) else item
        if isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[0], tuple | list):
            tokens = item[0]
        if not isinstance(tokens, tuple | list) or not all(isinstance(t, str) for t in tokens):
            raise AuxtagError(
                f"text {number}: expected a string, a record with a text, a list of tokens or a "
                f"(tokens, labels) pair; got {item!r:.60}"
            )
        kept = tuple(token for token in tokens if token.strip(BLANKS))
        if kept:
            yield kept
    screen.end()


def _text_of(item: object) -> object:
    """Find the running text of a document in memory. Any other item stays as it is."""
    match item:
        case Document(text=text) | {"text": text} | (str(text), Mapping()):
            return text
    return item


def _id_of(item: object, number: int) -> str | int:
    """Find the ID of a document in memory, or else take its number."""
    match item:
        case Document(id=str(id_) | int(id_)) | {"id": str(id_) | int(id_)}:
            return id_
    return number


def _documents(texts: Iterable[tuple[str | int | None, object, str, str]]) -> Iterator[Document]:
    """Make documents, each of an ID and the arguments of `Screen.readable`."""
    screen = Screen()
    for number, (id_, text, name, fault) in enumerate(texts, 1):
        yield Document(screen.readable(text, name, fault), id=number if id_ is None else id_)
    screen.end()


def _has_text_alone(source: Source) -> bool:
    """Tell whether a file is JSON Lines whose first record has a text and no tokens."""
    if not JsonLines.claims(source):
        return False
    record = next(read_objects(source.peek(), source.name)).record
    tokens = record.get("tokens") or record.get("words")
    has_tokens = isinstance(tokens, list) and any(isinstance(token, str) for token in tokens)
    return "text" in record and is_cell(record["text"]) and not has_tokens


def _first(lines: Iterator[str]) -> list[str]:
    """Read enough lines to tell the format by."""
    first = []
    size = 0
    for line in lines:
        first.append(line)
        size += len(line)
        if len(first) == _FIRST_LINES or size > _FIRST_CHARACTERS:
            break
    return first


def _one_token_a_line(lines: Iterable[str]) -> Iterator[Tokens]:
    tokens: list[str] = []
    for line in lines:
        token = line.strip(BLANKS + BOM)
        if token and token != DOCSTART and token[:2] != "# ":
            tokens.append(token)
            if len(tokens) < _MOST_TOKENS:
                continue
        if tokens:
            yield tuple(tokens)
            tokens = []
    if tokens:
        yield tuple(tokens)
