"""Paragraphs as rows of cells, which remember their lines so as to be written back."""

import csv
import logging
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Literal

from auxtag import limits
from auxtag.data.document import Passage
from auxtag.data.schemes import split_label
from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.base import DOCSTART
from auxtag.formats.plumbing.lines import Input, as_paragraphs
from auxtag.formats.rows.layout import METADATA, QUOTED, SEPARATORS, WORD_ID, find_layout

logger = logging.getLogger(__name__)

_RUNNING_TEXT = "for running text, `auxtag tag` takes --text"


@dataclass(slots=True, kw_only=True)
class Rows(Passage):
    """A sentence with its comments and the blank line after it, or lines that hold no token."""

    lines: tuple[str, ...]
    """As in the file, with their ends. The garbage collector skips tuples of text, not lists."""
    positions: Sequence[int] = ()
    """Where in `lines` each token's row is, or the one row of a header or `-DOCSTART-`."""
    kind: Literal["sentence", "docstart", "header"] = "sentence"

    def line_of(self, token: int) -> int:
        """Past the sentence's end, the line after it."""
        at_end = token >= len(self.tokens)
        return self.line + (self.positions[-1] + 1 if at_end else self.positions[token])


class Parser:
    def __init__(self, source: Input, fields: Sequence[str]) -> None:
        self.source, self.unquoted = source, False
        self.layout = layout = find_layout(source)
        self.layers = [(i, name) for i, name in enumerate(fields) if i != layout.token_column]
        if layout.one_paragraph and layout.separator == " " and layout.width > 2:
            logger.warning(
                "%s: each row is read as one token and its columns; %s", layout.path, _RUNNING_TEXT
            )
        if layout.header_line:
            logger.info("%s: line %d is read as a header row", layout.path, layout.header_line)
        elif (layout.numbered or layout.token_column) and not layout.is_conllu:
            logger.info(
                "%s: column 1 %s, so tokens come from column %d",
                *(layout.path, "counts the rows" if layout.numbered else "names sentences"),
                layout.token_column + 1,
            )

    def __iter__(self) -> Iterator[tuple[Rows, bool]]:
        """Each with whether it opens a document. A header or `-DOCSTART-` stands by itself."""
        for start, lines, texts in as_paragraphs(self.source.lines(), self.source.name):
            header = (self.layout.header_line or 0) - start
            done = 0
            if 0 <= header < len(texts) or DOCSTART in "".join(texts):
                for i, text in enumerate(texts):
                    row = SEPARATORS[" "].split(text)
                    if i == header or row[0].strip('"') == DOCSTART:
                        if done < i:
                            yield self._sentence(start + done, lines[done:i], texts[done:i])
                        yield self._mark(start + i, lines[i], row, i == header), i != header
                        done = i + 1
                start, lines, texts = start + done, lines[done:], texts[done:]
            if lines:
                yield self._sentence(start, lines, texts)

    def _mark(self, number: int, line: str, row: list[str], is_header: bool) -> Rows:
        tokens = (DOCSTART,) if self.source.keep_docstart and not is_header else ()
        layers = {name: row[i : i + 1] or ["O"] for i, name in self.layers}
        kind: Literal["header", "docstart"] = "header" if is_header else "docstart"
        return Rows(tokens, layers, number, lines=(line,), positions=[0], kind=kind)

    def _sentence(self, start: int, lines: list[str], texts: list[str]) -> tuple[Rows, bool]:
        layout = self.layout
        comments, opens = 0, False
        while comments < len(texts) and self._is_comment(texts[comments]):
            opens = opens or texts[comments].split(None, 2)[1:2] == ["newdoc"]
            comments += 1
        positions: Sequence[int] = range(comments, len(texts))
        if not positions:
            return Rows((), line=start, lines=tuple(lines)), opens
        cells, width = self._cells(texts[comments:], start + comments), layout.width
        if layout.is_conllu and not (cells[0] == "1" and cells[-width] == str(len(positions))):
            words = self._word_rows(cells[::width], start + comments)
            cells = [cell for row in words for cell in cells[row * width : (row + 1) * width]]
            positions = [comments + row for row in words]
        tokens = tuple(cells[layout.token_column :: width])
        layers = {name: tuple(cells[i::width]) for i, name in self.layers}
        return Rows(tokens, layers, start, lines=tuple(lines), positions=positions), opens

    def _is_comment(self, text: str) -> bool:
        if self.layout.numbered:
            return text.startswith(("#", '"#'))
        return text[0] == "#" and METADATA.fullmatch(text) is not None

    def _cells(self, texts: list[str], start: int) -> list[str]:
        """Split all rows at once, and go row by row only if that would leave anything odd."""
        layout, separator = self.layout, self.layout.separator
        joined = separator.join(texts)
        if not joined.isascii() and not unicodedata.is_normalized("NFC", joined):
            texts = [unicodedata.normalize("NFC", text) for text in texts]
            joined = separator.join(texts)
        other = " " if separator == "\t" else "\t"
        separators = set(map(str.count, texts, repeat(separator)))
        if separators == {layout.width - 1} and other not in joined and 2 * separator not in joined:
            cells = joined.split(separator)
        else:
            cells = [cell for n, text in enumerate(texts, start) for cell in self._row(text, n)]
        if layout.quoting != "none" and '"' in joined:
            if layout.quoting == "all" and '""' in cells:
                number = start + cells.index('""') // layout.width
                raise AuxtagError(
                    f"{layout.path}, line {number}: a cell is empty; fill it, or make the line "
                    "blank if it ends a sentence"
                )
            cells = [self._unquote(cell) if cell[0] == '"' else cell for cell in cells]
        return cells

    def _row(self, text: str, number: int) -> list[str]:
        layout = self.layout
        row = SEPARATORS[layout.separator if layout.width > 1 else " "].split(text)
        if len(row) == layout.width:
            return row
        # Spaces among tabs separate columns only if a label follows: "New York" lacks its label.
        spaced = SEPARATORS[" "].split(text)
        if len(spaced) == layout.width and (
            spaced[-1] in layout.known_labels or spaced[-1] == "O" or split_label(spaced[-1])[1]
        ):
            return spaced

        if text[0] == "#":
            remedy = "if it is a comment, remove it or put it before a sentence as '# key = value'"
        elif layout.separator == "\t" and len(spaced) == layout.width:
            remedy = "add the missing column, or put tabs for the spaces between columns"
        elif len(row) < layout.width:
            remedy = "add the missing column, or remove the line if it holds no token"
        else:
            remedy = "write one token a line, with tabs between columns if a token holds a space"
        if layout.separator == "\t" and text[0] != "#":
            remedy += " (an empty cell is no column: fill it, or remove its column from the file)"
        if layout.separator == " " and max(len(row), layout.width) > 2:
            remedy += f" ({_RUNNING_TEXT})"
        raise AuxtagError(
            f"{layout.path}, line {number}: expected {layout.width} "
            f"column{'s' * (layout.width > 1)} as in the other rows, "
            f"but {text[:60]!r} has {len(row)}; {remedy}"
        )

    def _unquote(self, cell: str) -> str:
        """Undo a spreadsheet's quotes; unless it quotes everything, `"word"` is a real token."""
        match = QUOTED.fullmatch(cell)
        if not match or not (self.layout.quoting == "all" or '"' in match[1] or "," in match[1]):
            return cell
        limits.check_tokens([cell], self.layout.path)  # Or `csv` would meet a limit of its own.
        ((text,),) = csv.reader([cell])
        if not self.unquoted:
            self.unquoted = True
            logger.info(
                "%s: cells are quoted as by a spreadsheet, so %s is read as %s",
                *(self.layout.path, cell, text),
            )
        return text

    def _word_rows(self, ids: Sequence[str], start: int) -> list[int]:
        """Which rows of CoNLL-U are words, as against multiword tokens and empty nodes."""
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
