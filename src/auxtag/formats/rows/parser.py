"""Paragraphs as rows of cells, which remember their lines so as to be written back."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.base import DOCSTART
from auxtag.formats.plumbing.lines import as_paragraphs
from auxtag.formats.plumbing.passage import Passage
from auxtag.formats.plumbing.token_rows import Header
from auxtag.formats.rows.cells import RUNNING_TEXT, CellSplitter
from auxtag.formats.rows.guessing import WORD_ID
from auxtag.formats.rows.layout import METADATA, SEPARATORS
from auxtag.formats.rows.sample import find_layout
from auxtag.formats.source import Source
from auxtag.runtime.spellings import has_spans

logger = logging.getLogger(__name__)

_DOCUMENT_ID = re.compile(r"#\s*newdoc\s+id\s*=\s*(.+)")


@dataclass(slots=True, kw_only=True)
class Rows(Passage):
    """A sentence with its comments and the blank line after it, or lines that hold no token."""

    lines: tuple[str, ...]
    """As in the file, with their ends. The garbage collector skips tuples of text, not lists."""
    positions: Sequence[int] = ()
    """Where in `lines` each token's row is, or the one row of a header or `-DOCSTART-`."""
    skipped: Sequence[int] = ()
    """Where in `lines` each row is that holds no token, such as a multiword token's."""
    kind: Literal["sentence", "docstart", "header"] = "sentence"

    def line_of(self, token: int) -> int:
        """Give the number of a token's line, or past the sentence's end of the line after it."""
        at_end = token >= len(self.tokens)
        return self.line + (self.positions[-1] + 1 if at_end else self.positions[token])


class Parser:
    """An iterable of a column file's passages. Making one logs how the columns are read."""

    def __init__(self, source: Source, fields: Sequence[str]) -> None:
        self.source = source
        layout = find_layout(source)
        self.layout = layout
        self.splitter = CellSplitter(layout)
        self.layers = [(i, name) for i, name in enumerate(fields) if i != layout.token_column]
        header = Header.of(layout.names)
        self.document_column = header.document if header else None
        may_be_text = layout.one_paragraph and layout.separator == " " and layout.width > 2
        if may_be_text and not has_spans(layout.known_labels):
            logger.warning(
                "%s: each row is read as one token and its columns; %s", layout.path, RUNNING_TEXT
            )
        if layout.header_line:
            logger.info("%s: line %d is read as a header row", layout.path, layout.header_line)
        elif layout.labels_first:
            logger.info("%s: column 1 holds labels, so tokens come from column 2", layout.path)
        elif layout.token_column and not layout.names:
            logger.info(
                "%s: column 1 %s, so tokens come from column %d",
                *(layout.path, "counts the rows" if layout.numbered else "names sentences"),
                layout.token_column + 1,
            )
        if layout.ragged:
            logger.info(
                "%s: sentences differ in their columns, so only the first %d and the last are read",
                *(layout.path, layout.width - 1),
            )

    def __iter__(self) -> Iterator[tuple[Rows, bool]]:
        """Give each passage with whether it opens a document.

        A header or `-DOCSTART-` is a passage by itself.
        """
        for start, lines, texts in as_paragraphs(self.source.lines(), self.source.name):
            header = self.layout.header
            done = 0
            if header in texts or DOCSTART in "".join(texts):
                for i, text in enumerate(texts):
                    row = SEPARATORS[" "].split(text)
                    if text == header or row[0].strip('"') == DOCSTART:
                        if done < i:
                            yield self._sentence(start + done, lines[done:i], texts[done:i])
                        opens = text != header and not _is_label_studios(texts[i : i + 2])
                        yield self._mark(start + i, lines[i], row, text == header), opens
                        done = i + 1
                start += done
                lines, texts = lines[done:], texts[done:]
            if lines:
                yield self._sentence(start, lines, texts)

    def _mark(self, number: int, line: str, row: list[str], is_header: bool) -> Rows:
        """Make the passage of a header or of `-DOCSTART-`."""
        tokens = (DOCSTART,) if self.source.keep_docstart and not is_header else ()
        layers = {name: row[i : i + 1] or ["O"] for i, name in self.layers}
        kind: Literal["header", "docstart"] = "header" if is_header else "docstart"
        return Rows(tokens, layers, number, lines=(line,), positions=[0], kind=kind)

    def _sentence(self, start: int, lines: list[str], texts: list[str]) -> tuple[Rows, bool]:
        """Parse a sentence with its comments, and tell whether it opens a document."""
        layout = self.layout
        comments = 0
        opens = False
        id_: str | None = None
        for text in takewhile(layout.is_comment, texts):
            if not (layout.numbered or METADATA.fullmatch(text)):
                self.splitter.tell(start + comments, "lines such as %.60r are comments", text)
            opens = opens or text.split(None, 2)[1:2] == ["newdoc"] or text.startswith("#begin")
            named = _DOCUMENT_ID.match(text)
            if named:
                opens = True
                id_ = named[1]
            comments += 1
        if comments == len(texts):
            return Rows((), line=start, lines=tuple(lines), id=id_), opens
        below = range(comments, len(texts))
        width = layout.width
        cells, kept = self.splitter.cells(texts[comments:], lines[comments:], start + comments)
        positions = below if len(kept) == len(below) else [below[row] for row in kept]
        if layout.numbered and kept and not (cells[0] == "1" and cells[-width] == str(len(kept))):
            words = self._word_rows(cells[::width], start + comments)
            cells = [cell for row in words for cell in cells[row * width : (row + 1) * width]]
            positions = [positions[row] for row in words]
        tokens = tuple(cells[layout.token_column :: width])
        layers = {name: tuple(cells[i::width]) for i, name in self.layers}
        if tokens and self.document_column is not None and cells[self.document_column]:
            opens = True
            id_ = cells[self.document_column]
        rows = Rows(tokens, layers, start, lines=tuple(lines), positions=positions, id=id_)
        if len(positions) < len(below):
            rows.skipped = sorted(set(below).difference(positions))
        return rows, opens

    def _word_rows(self, ids: Sequence[str], start: int) -> list[int]:
        """Find the numbered rows that are words, as against multiword tokens and empty nodes."""
        if not (self.layout.is_conllu or self.layout.is_declared):
            return _whole_words(ids)
        words: list[int] = []
        for row, id_ in enumerate(ids):
            if id_ == str(len(words) + 1):
                words.append(row)
            elif id_.isdecimal() or not WORD_ID.fullmatch(id_):
                raise AuxtagError(
                    f"{self.layout.path}, line {start + row}: expected the word ID "
                    f"{len(words) + 1}, but found {id_!r}; number each sentence's words from 1 "
                    "and put a blank line after it"
                )
        return words


def _is_label_studios(texts: Sequence[str]) -> bool:
    """Tell whether lines open Label Studio's CoNLL, whose one mark stands above all its tasks."""
    return texts[0] == f"{DOCSTART} -X- O" and len(texts) > 1 and " -X- _ " in texts[1]


def _whole_words(ids: Sequence[str]) -> list[int]:
    """Find the rows of words outside CoNLL-U, where `1-2` is one unless 1 and 2 follow it."""
    return [
        row
        for row, id_ in enumerate(ids)
        if "-" not in id_ or not set(id_.split("-")).issubset(ids[row + 1 :])
    ]
