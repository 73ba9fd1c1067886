"""Whether a list of names is a table, and which of its columns hold the names and the types."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.tables import find_separator, is_comment, split_line, split_rows

logger = logging.getLogger(__name__)

_SAMPLE_ROWS = 20_000
_NUMBER = re.compile(r"[-+]?\d[\d.,]*(e[-+]?\d+)?%?", re.I)
_NAME_HEADINGS = (
    r"names?",
    r"(word|token|term|text|pattern|phrase|form|mention|surface|surface form)s?",
    r"(?!type |label |class |category |tag )\w+ name",
    r"entity|entities",
)
_TYPE_HEADINGS = (
    r"(type|label|tag)s?",
    r"(\w+ )?(types?|labels?|tags?|class|category|kind|ner|[ux]?pos)( name)?",
    r"entity",
)
"""The headings of names and of types, each in order of preference."""

_Rows = Sequence[tuple[int, list[str]]]


@dataclass(frozen=True)
class NameTable:
    """A list of names that has columns. `name` and `type` are their places, from 0."""

    lines: list[str]
    path: str
    separator: str
    width: int
    name: int
    type: int | None
    header: tuple[int, list[str]] | None = None
    """The number and the cells of the header row, if there is one."""

    @classmethod
    def find(cls, lines: list[str], path: str) -> "NameTable | None":
        """Find the table in a file's lines, which messages call `path`.

        Returns:
            The table, or `None` for one name a line, although such names may hold commas.
        """
        numbered = ((n, line) for n, line in enumerate(lines, 1) if line.strip())
        first = list(islice(numbered, _SAMPLE_ROWS))
        # Under a header, even most rows may lack a cell.
        separator = find_separator(lines) or find_separator(line for _, line in first[:1])
        if separator is None:
            return None
        for number, line in first[:10]:
            cells = _trimmed(split_line(line, separator))
            name, type_ = _headings(cells)
            if name is not None and type_ is not None:
                return cls(lines, path, separator, len(cells), name, type_, (number, cells))

        first = [(n, line) for n, line in first if not is_comment(line)]
        if separator != "\t" and is_name_heading(first[0][1]):
            return None
        rows = [(n, _trimmed(split_line(line, separator))) for n, line in first]
        rows = [(n, cells) for n, cells in rows if len(cells) > 1]
        return cls._by_content(lines, path, separator, rows) if 2 * len(rows) > len(first) else None

    @classmethod
    def _by_content(
        cls, lines: list[str], path: str, separator: str, rows: _Rows
    ) -> "NameTable | None":
        """Find the columns of a table that has no row with the headings of both."""
        number, top = rows[0]
        ((width, _),) = Counter(len(cells) for _, cells in rows).most_common(1)
        name, type_ = _headings(top)
        below = [cells for _, cells in rows[1:]]
        # A tag dictionary may well open with the word "name", but then its tag recurs.
        recurs = any(a == b for cells in below for a, b in zip(top, cells, strict=False) if a)
        if below and not recurs and (name, type_) != (None, None):
            if name is None and type_ is not None and len(top) == 2:
                name = None if _holds_numbers([row[1 - type_] for row in below]) else 1 - type_
            if name is None:
                raise AuxtagError(
                    f"{path}, line {number}: cannot tell which column holds the names; "
                    "head it with the word name"
                )
            if type_ is None:
                logger.info("%s: no column is headed type, so the file's name is the type", path)
            return cls(lines, path, separator, len(top), name, type_, (number, top))

        columns = list(zip(*(cells for _, cells in rows if len(cells) == width), strict=True))
        worded = [i for i, column in enumerate(columns) if not _holds_numbers(column)]
        is_table = separator == "\t" or ".csv" in map(str.lower, Path(path).suffixes)
        if len(worded) == 1 and is_table:
            return cls(lines, path, separator, width, worded[0], None)
        # "Portland, Oregon" is one name, however few the states.
        if len(worded) == 2 and (is_table or separator + " " not in lines[number - 1]):
            for name, type_ in (worded, worded[::-1]):
                if _are_types(columns[type_], columns[name]):
                    return cls(lines, path, separator, width, name, type_)
        if is_table:
            raise AuxtagError(
                f"{path}, line {number}: cannot tell the names from the types in "
                f"{lines[number - 1].strip()[:60]!r}; add a first row that heads those columns "
                "with the words name and type, or is the word name alone if each line is one name"
            )
        return None

    def pairs(self, stem: str) -> Iterator[tuple[str, str]]:
        """Give each row's type and name. `stem` is the type if no column holds one."""
        start, header = self.header or (0, [])
        heading = header[self.name] if header else None
        name_at = self.name
        type_at = self.type
        width = self.width
        least = max(name_at, type_at or 0) + 1
        lines = [""] * start + self.lines[start:]
        for number, cells in split_rows(lines, self.separator, self.path):
            if len(cells) >= least and (len(cells) <= width or not "".join(cells[width:]).strip()):
                name = cells[name_at].strip()
                type_ = stem if type_at is None else cells[type_at].strip()
                if name and type_:
                    if name != heading or _trimmed(cells) != header:
                        yield type_, name
                    continue
            if any(map(str.strip, cells)) and not is_comment(lines[number - 1]):
                raise self._bad_row(number, _trimmed(cells))

    def _bad_row(self, number: int, cells: list[str]) -> AuxtagError:
        if len(cells) > self.width:
            fault = f"has {len(cells)} columns, not {self.width}; give one name and one type a row"
            if self.separator != "\t":
                fault += f", and put a name that holds {self.separator!r} in quotation marks"
        else:
            fault = "lacks its name or its type; add that, or remove the line"
        row = self.lines[number - 1].strip()
        return AuxtagError(f"{self.path}, line {number}: {row[:60]!r} {fault}")


def is_name_heading(line: str) -> bool:
    """Tell whether a line is the header of a list that has one column."""
    return line.strip().strip('"').lower() in ("name", "names")


def _trimmed(cells: list[str]) -> list[str]:
    """Strip the cells, and drop the empty ones at the end."""
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _headings(cells: list[str]) -> tuple[int | None, int | None]:
    """Find the columns that this row would head as names and as types."""
    words = [re.sub(r"[\W_]+", " ", cell.lower()).strip() for cell in cells]

    def find(patterns: Sequence[str], taken: int | None) -> int | None:
        found = (i for p in patterns for i, word in enumerate(words) if re.fullmatch(p, word))
        return next((i for i in found if i != taken), None)

    name = find(_NAME_HEADINGS, None)
    return name, find(_TYPE_HEADINGS, name)


def _holds_numbers(column: Sequence[str]) -> bool:
    """Tell whether a column has only numbers or nothing, and so neither names nor types."""
    return all(not cell or _NUMBER.fullmatch(cell) for cell in column)


def _are_types(column: Sequence[str], other: Sequence[str]) -> bool:
    """Tell whether a column holds the types of the names in another.

    It does if it has far fewer distinct values or, in a list too short for that, is in capitals.
    """
    few, many = set(column) - {""}, set(other) - {""}
    if 2 * len(few) <= len(many):
        return True
    in_capitals = all(map(str.isupper, few)) and not all(map(str.isupper, many))
    return in_capitals and len(few) <= 20 and len(few) < 2 * len(many)
