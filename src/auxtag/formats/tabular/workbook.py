"""Excel workbooks. Each cell is read as its value, without its format."""

import io
import logging
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from weakref import WeakKeyDictionary

from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.base import in_documents
from auxtag.formats.plumbing.packed import FAULTS, open_bytes, unpacked
from auxtag.formats.plumbing.passage import Passage
from auxtag.formats.source import Source
from auxtag.formats.tabular.table import SAMPLE_ROWS, TokenTable

logger = logging.getLogger(__name__)

_Sheet = Sequence[Sequence[object]]
_SHEETS: "WeakKeyDictionary[Source, _Sheet]" = WeakKeyDictionary()
_ERROR_CELL = re.compile(rb"""(<(?:\w+:)?c\s(?:[^<>]*\s)?t=["'])e(?=["'])""")
_ERROR = re.compile(r"#(N/A|DIV/0!|NAME\?|[A-Z_]{3,}!)")


class Workbook(TokenTable):
    """The longest sheet of a workbook. A line in a message is one of its rows."""

    def __init__(self, source: Source) -> None:
        sheet = _sheet_of(source)
        self._rows = [(number, list(map(_text, row))) for number, row in enumerate(sheet, 1)]
        super().__init__(source, self._rows[:SAMPLE_ROWS])
        self._warn_of_changes(sheet)
        self._warn_of_errors()

    @staticmethod
    def claims(source: Source) -> bool:
        return unpacked(source.path).suffix.lower() in (".xlsx", ".xlsm")

    def read(self) -> Iterator[Passage]:
        return in_documents(self.grouped(self._rows))

    def _warn_of_changes(self, sheet: _Sheet) -> None:
        """Warn of dates, and of tokens that are not text, such as `007` turned into 7."""
        changed = [
            (number, _text(cell))
            for number, row in enumerate(sheet, 1)
            for at, cell in enumerate(row)
            if not isinstance(cell, str if at == self.token_field else (str, int, float))
        ]
        if changed:
            logger.warning(
                "%s, line %d: a number or a date is read as %r (%d in all); if the spreadsheet "
                "changed what was typed, format the column as text and type it again",
                *(self.name, *changed[0], len(changed)),
            )

    def _warn_of_errors(self) -> None:
        errors = [(n, cell) for n, row in self._rows for cell in row if _ERROR.fullmatch(cell)]
        if errors:
            logger.warning(
                "%s, line %d: a cell that shows the error %s is read as that text (%d in all); "
                "if something else was meant, format the cell as text and type it again",
                *(self.name, *errors[0], len(errors)),
            )


def sheet_rows(source: Source) -> Iterator[tuple[int, Sequence[str]]]:
    """Give each row of the longest sheet, with its number."""
    return enumerate((list(map(_text, row)) for row in _sheet_of(source)), 1)


def _sheet_of(source: Source) -> _Sheet:
    """Read the longest sheet, only once however many formats ask."""
    if source not in _SHEETS:
        _SHEETS[source] = _longest_sheet(Path(source.path))
    return _SHEETS[source]


def _longest_sheet(path: Path) -> _Sheet:
    from python_calamine import CalamineError, SheetTypeEnum, SheetVisibleEnum, load_workbook

    with open_bytes(path) as file:
        content = io.BytesIO(file.read())
    try:
        book = load_workbook(_with_errors_as_text(content))
        sheets = {
            sheet.name: book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
            for sheet in book.sheets_metadata
            if (sheet.typ, sheet.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        }
    except (CalamineError, *FAULTS) as error:
        raise AuxtagError(
            f"{path}: is no Excel workbook that can be read ({error}); copy its table into a new "
            ".xlsx file, or save it as CSV"
        ) from None
    sizes = {title: sum(any(map(_text, row)) for row in rows) for title, rows in sheets.items()}
    title = max(sizes, key=sizes.__getitem__, default="")
    others = ", ".join(repr(other) for other in sizes if sizes[other] and other != title)
    if others:
        logger.warning(
            "%s: only the sheet %r is read; to read %s, save each as a file of its own",
            *(path, title, others),
        )
    return sheets.get(title, [])


def _with_errors_as_text(content: io.BytesIO) -> io.BytesIO:
    """Give cells such as `#N/A` the type of text, since calamine reads an error as empty."""
    copy = io.BytesIO()
    with zipfile.ZipFile(content) as book, zipfile.ZipFile(copy, "w") as changed:
        for name in dict.fromkeys(book.namelist()):
            changed.writestr(name, _ERROR_CELL.sub(rb"\1str", book.read(name)))
    copy.seek(0)
    return copy


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # As many digits as Excel keeps.
    return str(cell).upper() if isinstance(cell, bool) else str(cell)
