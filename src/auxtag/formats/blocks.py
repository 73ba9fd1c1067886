"""A file as a stream of blocks, in constant memory; and the parser of columns and CoNLL-U."""

import logging
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from pathlib import Path

from auxtag import limits
from auxtag.data.schemes import split_label
from auxtag.errors import AuxtagError
from auxtag.formats.block import Block
from auxtag.formats.jsonl import is_json, json_blocks
from auxtag.formats.layout import (
    DOCSTART,
    METADATA,
    QUOTED,
    SEPARATORS,
    WORD_ID,
    Layout,
    find_layout,
)
from auxtag.formats.lines import BLANKS, BOM, Paragraph, as_paragraphs, display_name, read_lines

logger = logging.getLogger(__name__)

_SAMPLE_ROWS = 2000
_RUNNING_TEXT = "for running text, `auxtag tag` takes --text"


def read_blocks(path: str | Path, *, encoding: str = "utf-8") -> Iterator[Block]:
    """Stream a file, or standard input for `-`. The blocks' lines make up the whole file."""
    return parse_blocks(read_lines(path, encoding=encoding), display_name(path))


def parse_blocks(lines: Iterable[str], name: str) -> Iterator[Block]:
    """The blocks of a file's lines; the first that is not blank tells JSON Lines from columns."""
    rest, opening = iter(lines), []
    for line in rest:
        opening.append(line)
        if line.strip(BLANKS + BOM):
            break
    parse = json_blocks if opening and is_json(opening[-1]) else _column_blocks
    for block in parse(chain(opening, rest), name):
        limits.check_tokens(block.tokens, f"{name}, line {block.start}")
        yield block


def _column_blocks(lines: Iterable[str], name: str) -> Iterator[Block]:
    paragraphs = as_paragraphs(lines, name)
    sample, rows = [], 0
    while rows < _SAMPLE_ROWS and (paragraph := next(paragraphs, None)):
        sample.append(paragraph)
        rows += sum(text[0] != "#" for text in paragraph.texts)
    layout = find_layout(sample, name)
    if len(sample) == 1 and layout.separator == " " and layout.width > 2:
        logger.warning(
            "%s: each row is read as one token and its columns; %s", layout.path, _RUNNING_TEXT
        )
    parser = _Parser(layout)
    for paragraph in chain(sample, paragraphs):
        yield from parser.blocks(paragraph)


class _Parser:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.unquoted = False
        source = layout.path, layout.token_column + 1
        if layout.header_line:
            logger.info("%s: line %d is read as a header row", layout.path, layout.header_line)
        elif layout.numbered and not layout.is_conllu:
            logger.info("%s: column 1 counts the rows, so tokens come from column %d", *source)
        elif layout.token_column and not layout.is_conllu:
            logger.info("%s: column 1 names sentences, so tokens come from column %d", *source)

    def blocks(self, paragraph: Paragraph) -> Iterator[Block]:
        """One sentence as a rule, but a header or `-DOCSTART-` is a block wherever it stands."""
        start, lines, texts = paragraph
        header = (self.layout.header_line or 0) - start
        done = 0
        if 0 <= header < len(texts) or DOCSTART in "".join(texts):
            for i, text in enumerate(texts):
                row = SEPARATORS[" "].split(text)
                if i == header or row[0].strip('"') == DOCSTART:
                    if done < i:
                        yield self._sentence(start + done, lines[done:i], texts[done:i])
                    block = Block(self.layout, start + i, [lines[i]], row, [0])
                    block.kind = "header" if i == header else "docstart"
                    yield block
                    done = i + 1
            start, lines, texts = start + done, lines[done:], texts[done:]
        if lines:
            yield self._sentence(start, lines, texts)

    def _sentence(self, start: int, lines: list[str], texts: list[str]) -> Block:
        layout = self.layout
        comments = 0
        while comments < len(texts) and self._is_comment(texts[comments]):
            comments += 1
        positions: Sequence[int] = range(comments, len(texts))
        if not positions:
            return Block(layout, start, lines)
        cells, width = self._cells(texts[comments:], start + comments), layout.width
        if layout.is_conllu and not (cells[0] == "1" and cells[-width] == str(len(positions))):
            words = self._word_rows(cells[::width], start + comments)
            cells = [cell for row in words for cell in cells[row * width : (row + 1) * width]]
            positions = [comments + row for row in words]
        tokens = tuple(cells[layout.token_column :: width])
        return Block(layout, start, lines, cells, positions, tokens)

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
        text = match[1].replace('""', '"')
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
