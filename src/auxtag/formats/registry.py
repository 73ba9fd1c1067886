"""The table of formats: a file is read by the last one that claims it."""

from auxtag.formats.annotated import ANNOTATED
from auxtag.formats.annotated.general.marks import Marked
from auxtag.formats.annotated.general.reader import General
from auxtag.formats.annotated.general.tables import SpanTable
from auxtag.formats.annotated.general.xml_files import Xml
from auxtag.formats.annotated.offsets.base import Annotated
from auxtag.formats.annotated.prodigy import Prodigy
from auxtag.formats.annotated.pubtator import PubTator
from auxtag.formats.columns import Columns
from auxtag.formats.conllu import Conllu
from auxtag.formats.conllu_plus import ConlluPlus
from auxtag.formats.inline import Inline
from auxtag.formats.jsonl import JsonLines
from auxtag.formats.parquet import PARQUET
from auxtag.formats.plumbing.base import Format
from auxtag.formats.source import Source
from auxtag.formats.tabular.delimited import Delimited
from auxtag.formats.tabular.workbook import Workbook
from auxtag.formats.text import RunningText

FORMATS: dict[str, type[Format]] = {
    "columns": Columns,
    "conllu": Conllu,
    "conllup": ConlluPlus,
    "text": RunningText,
    "csv": Delimited,
    "inline": Inline,
    "jsonl": JsonLines,
    "marked": Marked,
    "pubtator": PubTator,
    "prodigy": Prodigy,
    "general": General,
    "xml": Xml,
    **ANNOTATED,
    **PARQUET,
    "xlsx": Workbook,
    "span-table": SpanTable,
}


def with_offsets() -> dict[str, type[Annotated]]:
    """Give the formats that mark spans by offsets, by their names."""
    return {name: format_ for name, format_ in FORMATS.items() if issubclass(format_, Annotated)}


def format_of(source: Source) -> type[Format]:
    """Tell a file's format, reading only as much as that takes."""
    return next(format_ for format_ in reversed(FORMATS.values()) if format_.claims(source))


def open_file(source: Source) -> Format:
    """Make a file ready to stream."""
    return format_of(source)(source)


def read_file(source: Source) -> Format:
    """Open a file, and read all of it into memory."""
    file = open_file(source)
    file.load()  # A fault in the rows is reported before one in the choice of a column.
    return file
