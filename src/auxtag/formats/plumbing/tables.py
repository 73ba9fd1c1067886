"""Tables as spreadsheets and editors save them: logs, mappings, names and sentence labels."""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.lines import without_mark
from auxtag.formats.source import Source

EXCEL_NOTE = re.compile(r"sep=([\t;,|])\s*")
"""A first line that names the separator."""

_SAMPLE_ROWS = 200
_QUOTED = re.compile(r""""[^"\t]*"|["']""")


class Row(NamedTuple):
    """A row of a table, with its cells stripped of spaces and line ends."""

    place: str
    """File and line, for messages."""
    cells: list[str]


def read_table(source: Source) -> list[Row]:
    """Read the rows that hold anything. If they have no separator, spaces part their cells."""
    lines = table_lines(source)
    separator = find_separator(lines)
    numbered = (
        split_rows(lines, separator, source.name)
        if separator
        else enumerate(map(str.split, lines), 1)
    )
    rows = [
        Row(f"{source.name}, line {number}", [cell.strip(" \r\n") for cell in cells])
        for number, cells in numbered
        if any(map(str.strip, cells))
    ]
    if not rows:
        raise AuxtagError(f"{source.name}: is empty")
    return rows


def table_lines(source: Source) -> list[str]:
    """Read all of a file's lines, in Unicode's normal form C."""
    if source.column:
        raise AuxtagError(f"{source.name}: is read as a whole; leave out :{source.column}")
    lines = without_note(source.stream())
    return [unicodedata.normalize("NFC", line) for line in lines]


def without_note(lines: Iterable[str]) -> Iterator[str]:
    """Take off a byte-order mark, and empty the first line if it is Excel's note."""
    for at, line in enumerate(without_mark(lines)):
        yield "" if not at and EXCEL_NOTE.fullmatch(line) else line


def is_comment(line: str) -> bool:
    """Tell whether a line opens with `# `, and has no tab that would make it a row."""
    return line.startswith("# ") and "\t" not in line.strip()


def find_separator(lines: Iterable[str]) -> str | None:
    """Find what parts a table's cells, among the signs that half of its first rows have."""
    filled = (line.rstrip("\r\n") for line in lines if line.strip() and not is_comment(line))
    # The sniffer would take the sign beside any apostrophe or quotation mark.
    rows = [_QUOTED.sub("x", row) for row in islice(filled, _SAMPLE_ROWS)]
    signs = [sign for sign in "\t;,|" if 2 * sum(sign in row for row in rows) >= len(rows) > 0]
    if not signs or signs[0] == "\t":  # Between tabs, text holds the other signs unquoted.
        return "\t" if signs else None
    sniffer = csv.Sniffer()
    sniffer.preferred = signs
    try:
        return sniffer.sniff("\n".join(rows), "".join(signs)).delimiter
    except csv.Error:  # The rows are uneven, and their reader names the odd one.
        return signs[0]


def split_rows(lines: Iterable[str], separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """Give each row's line number and cells, which are not yet stripped."""
    if separator == "\t":  # Such files often hold bare quotation marks, which join no lines.
        return enumerate(map(split_line, lines), start=1)
    return _quoted(lines, separator, name)


def from_header(rows: list[Row], is_header: Callable[[list[str]], bool]) -> list[Row] | None:
    """Give the header and all that follows it, if it is among the first rows.

    A title may precede it, and is left out.
    """
    return next((rows[i:] for i, row in enumerate(rows[:10]) if is_header(row.cells)), None)


def split_line(line: str, separator: str = "\t") -> list[str]:
    """Split one line into cells. Quotation marks that do not pair up are plain text."""
    if '"' not in line:
        return line.split(separator)
    reader = csv.reader(
        [line], delimiter=separator, skipinitialspace=separator != "\t", strict=True
    )
    try:
        return next(reader, [])
    except csv.Error:
        return line.split(separator)


def _quoted(lines: Iterable[str], separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise AuxtagError(f"{name}, line {start}: {error}; check its quotation marks") from None
