"""A table with a row for each span, or with a text and a list of its spans in each row."""

from collections.abc import Iterator
from itertools import islice

from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.general import keys
from auxtag.formats.annotated.general.keys import named
from auxtag.formats.annotated.general.mentions import first_number
from auxtag.formats.annotated.general.reader import General
from auxtag.formats.annotated.general.texts import TextChoice
from auxtag.formats.annotated.general.wrappers import Placed
from auxtag.formats.annotated.offsets.items import Item, Record
from auxtag.formats.annotated.offsets.records import SAMPLE
from auxtag.formats.rows.guessing import is_label
from auxtag.formats.source import Source
from auxtag.formats.text_table import headed_rows

_OF_SPANS = keys.START + keys.SPANS + keys.MENTION + keys.LABEL
_OF_TOKENS = ("tok(en)?|word|form",)


class SpanTable(General):
    """CSV or a workbook, whose rows are read as records by their headings."""

    @staticmethod
    def found(source: Source, *, peek: bool) -> Iterator[Placed]:
        def is_header(names: list[str]) -> bool:
            return len(names) > 1 and bool(named(names, _OF_SPANS))

        return headed_rows(source, is_header, peek=peek)

    @classmethod
    def choice(cls, source: Source) -> TextChoice | None:
        """Find the column of texts. A table of tokens may have offsets too, but has no text."""
        rows = _sample(source)
        return None if not rows or _has_tokens(rows) else super().choice(source)

    @classmethod
    def claims(cls, source: Source) -> bool:
        """Claim also the tables that `items` refuses, so that they are never read as tokens."""
        return bool(_refusal(_sample(source))) or super().claims(source)

    def items(self) -> Iterator[Item]:
        """Read the rows, or refuse Label Studio's CSV and offsets that have no text."""
        rows = _sample(self.source)
        if self._choice is None or _is_label_studios(rows):
            raise AuxtagError(f"{self.name}: {_refusal(rows)}")
        return super().items()


def _sample(source: Source) -> list[Record]:
    return [row for row, _ in islice(SpanTable.found(source, peek=True), SAMPLE)]


def _has_tokens(rows: list[Record]) -> bool:
    """Tell whether a column has the labels of tokens, or they follow one another as tokens do."""
    columns = [{row[key] for row in rows} - {""} for key in rows[0]]
    if any(column and all(map(is_label, column)) for column in columns):
        return True
    starts = [first_number(row, keys.START) for row in rows[1:]]
    ends = [first_number(row, keys.END) for row in rows]
    gaps = sum((start or 0) > (end or 0) + 2 for start, end in zip(starts, ends, strict=False))
    return bool(named(rows[0], _OF_TOKENS)) and not gaps


def _is_label_studios(rows: list[Record]) -> bool:
    return bool(rows) and {"annotation_id", "annotator"} <= rows[0].keys()


def _refusal(rows: list[Record]) -> str:
    """Say why a table cannot be read, if it is Label Studio's, or if its offsets have no text."""
    if _is_label_studios(rows):
        return "is Label Studio's CSV; export JSON instead, which tells skipped tasks from others"
    kinds = keys.START, keys.END + keys.LENGTH
    has_offsets = any(all(first_number(row, kind) is not None for kind in kinds) for row in rows)
    if has_offsets and not _has_tokens(rows):
        return (
            "has offsets, but no text that they fit; add a column with each span's whole text, or "
            "a column 'file' that names a .txt file beside the table"
        )
    return ""
