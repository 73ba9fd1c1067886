"""Tables as spreadsheets and editors save them: logs, mappings, names and sentence labels."""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.lines import display_name, read_lines, without_mark


class Row(NamedTuple):
    place: str
    """File and line, for messages."""
    cells: list[str]


def read_table(path: str | Path, *, encoding: str = "utf-8") -> list[Row]:
    """The rows that hold anything. The separator is the one that most of the first lines have."""
    lines = table_lines(path, encoding=encoding)
    first = [line for line in lines if line.strip()][:50]
    # A tab wins a tie, since the text in a cell may hold any of the others.
    separator = max("\t;,|", key=lambda sign: (sum(sign in line for line in first), sign == "\t"))
    if sum(separator in line for line in first) * 2 <= len(first):
        numbered: Iterator[tuple[int, list[str]]] = enumerate(map(str.split, lines), start=1)
    else:
        numbered = split_rows(lines, separator, path)
    rows = [
        Row(f"{display_name(path)}, line {number}", [cell.strip(" \r\n") for cell in cells])
        for number, cells in numbered
        if any(map(str.strip, cells))
    ]
    if not rows:
        raise AuxtagError(f"{display_name(path)}: is empty")
    return rows


def table_lines(path: str | Path, *, encoding: str = "utf-8") -> list[str]:
    """All of a file's lines, in Unicode's normal form C."""
    read = without_mark(read_lines(path, encoding=encoding))
    lines = [unicodedata.normalize("NFC", line) for line in read]
    if lines and re.fullmatch(r"sep=.\s*", lines[0]):  # Excel's note of the separator
        lines[0] = ""
    return lines


def split_rows(
    lines: Iterable[str], separator: str, path: str | Path
) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and cells, which are not yet stripped."""
    if separator == "\t":
        return enumerate(map(_tab_separated, lines), start=1)
    return _quoted(lines, separator, path)


def from_header(rows: list[Row], is_header: Callable[[list[str]], bool]) -> list[Row] | None:
    """The header and all that follows it, if it is among the first rows; a title may precede it."""
    return next((rows[i:] for i, row in enumerate(rows[:10]) if is_header(row.cells)), None)


def _tab_separated(line: str) -> list[str]:
    """Such files often hold quotation marks as plain text, which must not join their lines."""
    if '"' not in line:
        return line.split("\t")
    try:
        return next(csv.reader([line], delimiter="\t", strict=True), [])
    except csv.Error:
        return line.split("\t")


def _quoted(
    lines: Iterable[str], separator: str, path: str | Path
) -> Iterator[tuple[int, list[str]]]:
    reader, start = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise AuxtagError(
            f"{display_name(path)}, line {start}: {error}; check its quotation marks"
        ) from None
