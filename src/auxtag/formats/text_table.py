"""A table with a document a row: CSV, a workbook or Parquet."""

import csv
import logging
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, repeat
from typing import Any

from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.offsets.items import Item
from auxtag.formats.annotated.offsets.records import is_json
from auxtag.formats.plumbing.arrow import ArrowTable
from auxtag.formats.plumbing.packed import unpacked
from auxtag.formats.plumbing.shards import table_files
from auxtag.formats.plumbing.tables import EXCEL_NOTE, find_separator, split_line, without_note
from auxtag.formats.plumbing.token_lists import token_key
from auxtag.formats.plumbing.token_rows import SENTENCE_HEADING, TOKEN_HEADING
from auxtag.formats.rows.guessing import is_label
from auxtag.formats.source import NOT_TEXT, Source
from auxtag.formats.tabular.workbook import Workbook, sheet_rows
from auxtag.runtime import limits

logger = logging.getLogger(__name__)

_Row = tuple[int, Sequence[Any]]
"""Its number from 1, and its cells."""

_SAMPLE = 500
_TITLE_ROWS = 10
_OPENING = 200
_NO_SEPARATOR = "\x1f"
_TEXT = re.compile(r"(?i)(text|body|content|note|document|sentence|message|comment|review)s?")
_ID = re.compile(r"(?i:(.*[ _.-])?id|file(name)?)|.*[a-z]I[Dd]")
_HEADED = re.compile(r'(?i)(^|[,;\t])"?text"?([,;\t]|\s*$)')
_QUOTED = re.compile(r'(?<![^,;\t|\r\n]) *"[^"]*(""[^"]*)*("|\Z)')
_PROSE = re.compile(r"(?!\[['\"{\[]|\{['\"]).*?([^\W\d]\S*\s+\S*[^\W\d]|[\u0e00-\u9fff]{6})", re.S)
"""Two words, or a run of a script that has no spaces. A list or an object is none."""
_LONG = re.compile(r"\S\s+\S+\s+\S|\w[.!?]$|[\u0e00-\u9fff]{6}")
"""More than a token such as `New York`."""


@dataclass(frozen=True)
class TextTable:
    """An open table, in which one column holds the texts and another may hold their IDs."""

    source: Source
    headings: Sequence[str]
    text: int
    id: int | None
    """The places of those two columns."""
    rows: Iterable[_Row]
    """All below the header."""
    unit: str
    """What messages call a row."""

    def items(self) -> Iterator[Item]:
        """Read the rows. One without an ID gets its number, and other cells are kept."""
        width = len(self.headings)
        for number, (line, row) in enumerate(self.rows, 1):
            fault = self.source.fault_in("".join(row)) if self.source.is_lenient else ""
            if fault:
                row = [NOT_TEXT.sub("\ufffd", cell) for cell in row]
            cells = [*map(_plain, row), *[""] * (width - len(row))]
            id_ = number if self.id is None else cells[self.id]
            named = zip(self.headings, cells, strict=False)
            meta = {key: cell for at, (key, cell) in enumerate(named) if at != self.text}
            if self.id is not None and self.headings[self.id].lower() == "id":
                del meta[self.headings[self.id]]
            item = Item(
                _as_text(cells[self.text]),
                id=id_ if type(id_) in (str, int) else _as_text(id_),
                place=f"{self.source.name}, {self.unit} {line}",
                meta=meta,
                fault=fault,
            )
            if _filled(cells[width:]):
                item.fault = "has more cells than the header; put its text in quotation marks"
            yield item


def text_table(source: Source) -> TextTable | None:
    """Open a table, unless it is none or has a token or a list of tokens a row."""
    rows: Iterator[_Row]
    if table_files(source.path):
        table = ArrowTable(source.path)
        others = [name.lower() for name in table.names if name not in table.lists]
        if token_key(table.lists) and (source.column or "").lower() not in others:
            return None
        cells = (list(row.values()) for row in table.rows())
        rows = enumerate(chain([table.names], cells))
        sample = list(islice(rows, _SAMPLE))
        return _table(source, sample, 0, chain(sample, rows), "row")
    if Workbook.claims(source):
        rows = _with_cells(sheet_rows(source))
        sample = list(islice(rows, _SAMPLE))
        return _table(source, sample, _header_in(sample), chain(sample, rows), "row")
    suffix = unpacked(source.path).suffix.lower()
    if suffix not in (".csv", ".tsv") and not _HEADED.search(source.first_line()[:1000]):
        return None
    lines = list(islice(source.peek(), _SAMPLE))
    dialect = _dialect(lines)
    sample = list(islice(_csv_rows(source.peek(), dialect), _SAMPLE))
    header = _header_in(sample)
    is_lone = dialect["delimiter"] == _NO_SEPARATOR
    if is_lone and suffix != ".csv" and (header is None or suffix != ".tsv"):
        return None
    return _table(source, sample, header, _all_csv_rows(source, dialect), "line")


def headed_rows(
    source: Source, is_header: Callable[[list[str]], bool], *, peek: bool
) -> Iterator[tuple[dict[str, str], str]]:
    """Give each row of CSV or a workbook by its headings, with its place for messages.

    Args:
        source: It gives no rows if it is JSON, or if none of its first rows is a header.
        is_header: Tells by a row's filled cells whether it is the header.
        peek: Whether the source can be read again. A row that is too long is then no error.
    """
    rows: Iterator[_Row]
    if Workbook.claims(source):
        rows = _with_cells(sheet_rows(source))
    elif is_json(source):
        return
    else:
        dialect = _dialect(list(islice(source.peek(), _SAMPLE)))
        rows = _csv_rows(source.peek() if peek else source.lines(), dialect)
    firsts = ([cell.strip() for cell in cells] for _, cells in islice(rows, _TITLE_ROWS))
    names = next((cells for cells in firsts if is_header(_filled(cells))), [])
    for line, cells in rows if names else ():
        place = f"{source.name}, line {line}"
        if _filled(cells[len(names) :]) and not peek:
            raise AuxtagError(f"{place}: has more cells than the header; check its quotation marks")
        if _filled(cells) and _filled(cells) != _filled(names):
            yield dict(zip(names, chain(cells, repeat("")), strict=False)), place


def _table(
    source: Source, sample: Sequence[_Row], header: int | None, rows: Iterable[_Row], unit: str
) -> TextTable | None:
    """Find the columns by the first rows, among which the header has the place `header`."""
    above = 0 if header is None else header + 1
    if not sample[above:]:
        return None
    first = sample[header or 0][1]
    names = [""] * len(first) if header is None else [cell.strip() for cell in first]
    headings = [
        name if name and name not in names[:at] else f"column {at + 1}"
        for at, name in enumerate(names)
    ]
    columns = [
        [_as_text(row[at]) if at < len(row) else "" for _, row in sample[above:]]
        for at in range(len(headings))
    ]
    text = _text_column(source, headings, columns)
    if text is None:
        return None
    logger.info("%s: texts come from the column %r", source.name, headings[text])
    below = (row for row in islice(rows, above, None) if header is None or row[1] != first)
    return TextTable(source, headings, text, _id_column(headings, columns, text), below, unit)


def _text_column(source: Source, headings: list[str], columns: list[list[str]]) -> int | None:
    """Choose the one that the user names, or that is called `text`, or that is much the longest."""
    names = [heading.lower() for heading in headings]
    has_tokens = any(
        TOKEN_HEADING.fullmatch(name) and not (_is_prose(cells) or "".join(cells).isdecimal())
        for name, cells in zip(names, columns, strict=True)
    )

    def holds_texts(at: int) -> bool:
        """Tell whether a column has texts. Beside tokens, a sentence repeats and a note is rare."""
        distinct = {cell for cell in columns[at] if _PROSE.match(cell[:_OPENING])}
        is_varied = 2 * len(distinct) > len(columns[at]) and any(map(_LONG.search, distinct))
        is_named = _TEXT.search(names[at]) and not has_tokens
        return _is_prose(columns[at]) and bool(is_varied or is_named)

    sizes = {at: len("".join(cells)) for at, cells in enumerate(columns) if holds_texts(at)}
    places = {str(at + 1): at for at in range(len(names))}
    places |= {name: at for at, name in enumerate(names)}
    asked = (source.column or "text").lower()
    if asked in names and not _is_of_tokens(names, columns, places[asked]):
        return places[asked]
    if not sizes:
        return None
    if source.column:
        if asked not in places:
            known = ", ".join(headings)
            raise AuxtagError(
                f"{source.name}: has no column {source.column!r}; give one of {known}"
            )
        return places[asked]

    def rank(at: int) -> tuple[bool, int]:
        return names[at] == "text", sizes[at]

    longest, *others = sorted(sizes, key=rank, reverse=True)
    if names[longest] != "text" and others and 2 * sizes[others[0]] > sizes[longest]:
        raise AuxtagError(
            f"{source.name}: both {headings[longest]!r} and {headings[others[0]]!r} hold texts; "
            f"name one, as in {source.name}:{headings[longest]}"
        )
    return longest


def _is_of_tokens(names: list[str], columns: list[list[str]], text: int) -> bool:
    """Tell whether a table has a token a row, though one column is named as its texts."""
    for at, (name, cells) in enumerate(zip(names, columns, strict=True)):
        filled = _filled(cells)
        is_texts = _is_prose(cells) or (at == text and name.startswith("text"))
        is_words = TOKEN_HEADING.fullmatch(name) and not is_texts
        is_id = at != text and (name == "id" or SENTENCE_HEADING.fullmatch(name))
        if is_words and not re.fullmatch(r"\d+|\[['\"].*", "".join(cells)):  # Counts, or lists.
            return True
        if is_id and len(set(cells)) < len(cells):
            return True
        if filled and all(map(is_label, filled)):
            return True
    return "." in columns[text] and not any(map(_LONG.search, set(columns[text]) - {"."}))


def _id_column(headings: list[str], columns: list[list[str]], text: int) -> int | None:
    """Choose `id`, or else one of distinct values that has such a name or comes first."""
    places = [at for at in range(len(headings)) if at != text]
    distinct = [at for at in places if len(set(columns[at])) == len(columns[at])]
    candidates = [at for at in places if headings[at].lower() == "id"]
    candidates += [at for at in distinct if _ID.fullmatch(headings[at])]
    candidates += [at for at in distinct if at == 0 and not _is_prose(columns[at])]
    return next(iter(candidates), None)


def _header_in(sample: Sequence[_Row]) -> int | None:
    """Find the row of headings, above which a title may stand."""
    rows = [_filled(cells) for _, cells in sample[:_TITLE_ROWS]]
    first = next((at for at, cells in enumerate(rows) if len(cells) > 1), 0)
    for at, cells in enumerate(rows):
        is_known = any(_TEXT.fullmatch(cell) or _ID.fullmatch(cell) for cell in cells)
        is_placed = len(cells) > 1 or at == 0 or cells == ["text"]
        has_values = any(
            cell.isdecimal() or cell[-1] == "." or len(cell.split()) > 8 for cell in cells
        )
        if is_known and is_placed and not has_values:
            return at
    cells = rows[first] if rows else []
    name = r"[^\d\s]+( [^\d\s]+){0,3}(?<![.!])" if len(cells) > 1 else r"\w+"
    return first if cells and all(re.fullmatch(name, cell) for cell in cells) else None


def _dialect(lines: Sequence[str]) -> dict[str, Any]:
    """Find how to part the cells. A table of one column has no separator."""
    bare = _QUOTED.sub("x", "".join(without_note(lines))).splitlines()
    note = EXCEL_NOTE.fullmatch("".join(lines[:1]).lstrip("\ufeff"))
    separator = note[1] if note else (find_separator(bare) or _NO_SEPARATOR)
    dialect: dict[str, Any] = {"delimiter": separator}
    rows = list(_csv_rows(bare, dialect))
    header = _header_in(rows)
    widths = [len(cells) for _, cells in (rows if header is None else [rows[header]])] or [1]
    ((usual, count),) = Counter(widths).most_common(1)
    if usual == 1 or (count < 0.8 * len(widths) and separator != "\t"):
        return {"delimiter": _NO_SEPARATOR}
    is_spaced = header is not None and all(cell[:1] == " " for cell in rows[header][1][1:])
    return dialect | {"skipinitialspace": is_spaced}


def _all_csv_rows(source: Source, dialect: dict[str, Any]) -> Iterator[_Row]:
    """Take the source's lines only once they are asked for, since another format may get it."""
    yield from _csv_rows(source.lines(), dialect)


def _csv_rows(lines: Iterable[str], dialect: dict[str, Any]) -> Iterator[_Row]:
    """Parse the rows that have cells. Quotation marks that do not pair up are plain text."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    held: list[str] = []

    def holding() -> Iterator[str]:
        for line in without_note(lines):
            held.append(line)
            yield line

    reader = csv.reader(holding(), strict=True, **dialect)
    while True:
        first = reader.line_num + 1
        try:
            rows = [next(reader)]
        except StopIteration:
            return
        except csv.Error:
            rows = [split_line(line.rstrip("\r\n"), dialect["delimiter"]) for line in held]
        held.clear()
        yield from _with_cells(enumerate(rows, first))


def _with_cells(rows: Iterable[_Row]) -> Iterator[_Row]:
    """Leave out blank rows. In a table of one column, an empty cell is an empty text."""
    return (row for row in rows if _filled(row[1]) or row[1] == [""])


def _filled(cells: Iterable[str]) -> list[str]:
    return list(filter(None, map(str.strip, cells)))


def _is_prose(cells: Sequence[str]) -> bool:
    count = sum(bool(_PROSE.match(cell[:_OPENING])) for cell in cells)
    return 2 * count >= len(_filled(cells)) > 0


def _plain(cell: Any) -> Any:
    """Undo pandas, which writes NaN for what is missing and then makes floats of whole numbers."""
    if not isinstance(cell, float):
        return cell
    if not math.isfinite(cell):
        return None
    return int(cell) if cell.is_integer() else cell


def _as_text(cell: object) -> str:
    return "" if _plain(cell) is None else str(cell)
