"""A sentence's lines as cells, or a message that names the line that does not fit."""

import logging
import unicodedata
from collections.abc import Sequence
from itertools import repeat

from auxtag.exceptions import AuxtagError
from auxtag.formats.rows.layout import QUOTED, SEPARATORS, Layout

logger = logging.getLogger(__name__)

RUNNING_TEXT = "for running text, `auxtag tag` takes --text"


class CellSplitter:
    """What cuts the rows of one file into cells, and gives each notice about them once."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._told: set[str] = set()

    def cells(
        self, texts: Sequence[str], lines: Sequence[str], start: int
    ) -> tuple[list[str], Sequence[int]]:
        """Cut a sentence's rows into cells.

        Rows are split all at once, and one by one only if that would leave anything odd.

        Args:
            texts: The rows without blanks at their ends.
            lines: The same rows as the file has them.
            start: The number of the first one's line.

        Returns:
            The cells of all rows that have a token, in one flat list, and the indices of those
            rows.
        """
        layout = self.layout
        separator = layout.separator
        joined = separator.join(texts)
        if not joined.isascii() and not unicodedata.is_normalized("NFC", joined):
            texts = [unicodedata.normalize("NFC", text) for text in texts]
            lines = [unicodedata.normalize("NFC", line) for line in lines]
            joined = separator.join(texts)
        other = " " if separator == "\t" else "\t"
        separators = set(map(str.count, texts, repeat(separator)))
        kept: Sequence[int] = range(len(texts))
        if separators == {layout.width - 1} and other not in joined and 2 * separator not in joined:
            cells = joined.split(separator)
        else:
            rows = list(map(self._row, texts, lines, range(start, start + len(texts))))
            cells = [cell for row in rows for cell in row]
            kept = [i for i in kept if rows[i]]
        if layout.quoting != "none" and '"' in joined:
            if layout.quoting == "all" and '""' in cells:
                number = start + kept[cells.index('""') // layout.width]
                raise AuxtagError(
                    f"{layout.path}, line {number}: a cell is empty; fill it, or make the line "
                    "blank if it ends a sentence"
                )
            cells = [self._unquote(cell, start) if cell[:1] == '"' else cell for cell in cells]
        return cells, kept

    def tell(self, number: int, notice: str, *values: object, level: int = logging.INFO) -> None:
        """Log `notice % values` once a file, with the `number` of the first line that it fits."""
        if notice not in self._told:
            self._told.add(notice)
            logger.log(level, "%s, line %d: %s", self.layout.path, number, notice % values)

    def _row(self, text: str, line: str, number: int) -> list[str]:
        """Split one row, and refuse it if it does not fit. A blank token's row gives no cells."""
        layout = self.layout
        row = layout.split(text, line)
        if len(row) == layout.width and row[layout.token_column]:
            spaced = [cell for cell in row if " " in cell] if layout.separator == " " else []
            if spaced:
                notice = "a type may hold spaces, so %r is read as one label"
                self.tell(number, notice, spaced[0], level=logging.WARNING)
            return row
        if layout.has_blank_token(text, line):
            self.tell(number, "a token that is only a space is left out, here and below")
            return []
        columns = f"{layout.width} columns" if layout.width > 1 else f"{layout.width} column"
        fault = "no token" if len(row) == layout.width else len(row)
        raise AuxtagError(
            f"{layout.path}, line {number}: expected {columns} as in the other rows, but "
            f"{text[:60]!r} has {fault}; {self._remedy(text, row)}"
        )

    def _remedy(self, text: str, row: Sequence[str]) -> str:
        width = self.layout.width
        has_tabs = self.layout.separator == "\t"
        if text[0] == "#":
            return "if it is a comment, remove it or put it before a sentence as '# key = value'"
        if has_tabs and len(row) < len(SEPARATORS[" "].split(text)) == width:
            remedy = "add the missing column, or put tabs for the spaces between columns"
        elif len(row) <= width:
            remedy = "add the missing column, or remove the line if it holds no token"
        else:
            remedy = "write one token a line, with tabs between columns if a token holds a space"
        return f"{remedy} ({RUNNING_TEXT})" if not has_tabs and max(len(row), width) > 2 else remedy

    def _unquote(self, cell: str, number: int) -> str:
        """Undo a spreadsheet's quotes; unless it quotes everything, `"word"` is a real token."""
        match = QUOTED.fullmatch(cell)
        if not match or not (self.layout.quoting == "all" or '"' in match[1] or "," in match[1]):
            return cell
        text = match[1].replace('""', '"')
        self.tell(number, "cells are quoted as by a spreadsheet, so %s is read as %s", cell, text)
        return text
