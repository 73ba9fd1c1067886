"""CSV with commas, semicolons or bars, and tables with tabs whose sentences only IDs mark."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice, tee
from typing import NamedTuple

from auxtag.formats.plumbing.base import Tags, in_documents
from auxtag.formats.plumbing.lines import BLANKS, without_mark
from auxtag.formats.plumbing.passage import Passage
from auxtag.formats.plumbing.tables import EXCEL_NOTE, find_separator, split_rows, without_note
from auxtag.formats.plumbing.token_rows import NumberedRow, TableSentence
from auxtag.formats.rows.guessing import is_header, is_json, is_label
from auxtag.formats.source import Source
from auxtag.formats.tabular.table import SAMPLE_ROWS, TokenTable, find_header

_FORMULA = re.compile(r"[=+@].|-.*[(|]")
"""A spreadsheet would run such a label, unless an apostrophe goes before it."""


class _WrittenRow(NamedTuple):
    """A row's number and cells, with its text as the file has it."""

    number: int
    cells: Sequence[str]
    written: str


@dataclass(slots=True, kw_only=True)
class _WrittenSentence(TableSentence):
    rows: Sequence[_WrittenRow]
    """Its rows as in the file, after any that stand between it and the sentence before."""


class Delimited(TokenTable):
    """A text file with a token a row, whose rows are kept so as to be written back."""

    def __init__(self, source: Source) -> None:
        self.separator = _separator(source) or ","
        sample = islice(_written_rows(source.peek(), self.separator, source.name), SAMPLE_ROWS)
        super().__init__(source, [(number, cells) for number, cells, _ in sample])

    @staticmethod
    def claims(source: Source) -> bool:
        return _separator(source) is not None

    def read(self) -> Iterator[Passage]:
        return in_documents(self._passages())

    def _passages(self) -> Iterator[tuple[Passage, bool]]:
        held: deque[_WrittenRow] = deque()

        def rows() -> Iterator[NumberedRow]:
            for row in _written_rows(self.source.lines(), self.separator, self.name):
                row = self._mended(row)
                held.append(row)
                yield row.number, row.cells

        for found, opens in self.grouped(rows()):
            count = sum(row.number <= found.numbers[-1] for row in held)
            own = [held.popleft() for _ in range(count)]
            parts = found.tokens, found.layers, found.line
            yield _WrittenSentence(*parts, numbers=found.numbers, rows=own, id=found.id), opens
        yield _WrittenSentence((), rows=list(held)), False

    def _mended(self, row: _WrittenRow) -> _WrittenRow:
        """Restore an unquoted token: a space comes out as an empty cell, the separator as two."""
        cells = list(row.cells)
        at = self.token_field
        is_long = any(map(str.strip, cells[len(self.fields) :]))
        if is_long and self.separator != "\t" and cells[at : at + 2] == ["", ""]:
            cells[at : at + 2] = [self.separator]
        elif cells[at : at + 1] == [""] and row.written.split(self.separator)[at] == " ":
            cells[at] = " "
        return row._replace(cells=cells)

    def labels(self, passage: Passage, layer: str) -> Sequence[str | None]:
        """Give a column's labels, without the apostrophe that guards one that is a formula."""
        cells = passage.layers[layer]
        return [c[1:] if c[:1] == "'" and _FORMULA.match(c[1:]) else c for c in cells]

    def tagged(self, passage: Passage, tags: Tags, slot: str | None = None) -> str:
        """Write the file's own rows, each with a further cell for each of `tags`."""
        assert isinstance(passage, _WrittenSentence)
        added = dict(zip(passage.numbers, zip(*tags.values(), strict=True), strict=False))
        added[self.header.line] = tuple(f"predicted_{n}" if n in self.fields else n for n in tags)
        parts = []
        for number, cells, written in passage.rows:
            row = written.rstrip("\r\n")
            padding = [""] * (len(self.fields) - len(cells))
            new = [*padding, *map(self._cell, added[number])] if added.get(number) else []
            parts += [self.separator.join([row, *new]), written[len(row) :]]
        return "".join(parts)

    def _cell(self, label: str) -> str:
        cell = f"'{label}" if _FORMULA.match(label) else label
        return '"' + cell.replace('"', '""') + '"' if {self.separator, '"'} & set(cell) else cell


def _written_rows(lines: Iterable[str], separator: str, name: str) -> Iterator[_WrittenRow]:
    held: list[str] = []

    def cleaned() -> Iterator[str]:
        written, read = tee(lines)
        for line, text in zip(written, without_note(read), strict=True):
            held.append(line)
            yield text

    for number, cells in split_rows(cleaned(), separator, name):
        yield _WrittenRow(number, cells, "".join(held))
        held.clear()


def _separator(source: Source) -> str | None:
    """Find the separator, unless the file is a column file, running text or JSON."""
    lines = list(without_mark(islice(source.peek(), SAMPLE_ROWS)))
    stripped = (line.strip(BLANKS) for line in lines)
    texts = [text for text in stripped if text and not text.startswith("# ")]
    if not texts or is_json(texts):
        return None
    may_be_text = source.tokeniser is not None
    if may_be_text and 2 * sum(text.count(" ") > 2 for text in texts) > len(texts):
        return None
    note = EXCEL_NOTE.fullmatch(lines[0])
    if note:
        return note[1]
    sign = find_separator(texts)
    if sign == "\t":
        return sign if _has_ids_alone(lines) else None
    return sign if sign and _separates(sign, texts, may_be_text) else None


def _separates(sign: str, texts: Sequence[str], may_be_text: bool) -> bool:
    """Tell whether a sign parts cells, and does not stand in tokens, labels or running text."""
    if sum(sign in text for text in texts[1:] or texts) <= 0.8 * len(texts[1:] or texts):
        return False
    rows = [[cell.strip(' "') for cell in text.split(sign)] for text in texts]
    joined = [text.split()[0] for text in texts if sign in text.split(" ")[0]]
    if 2 * len(joined) > len(texts) and any(map(str.isalpha, "".join(joined))) and not may_be_text:
        return True
    are_labelled = 2 * sum(is_label(row[-1]) and " " not in row[-1] for row in rows) > len(rows)
    # In `Ana NNP|B-PER` the sign joins two labels, while `Sentence 1,Ana,B-PER` opens with an ID.
    openers = [row[0].split()[0] for row in rows if " " in row[0]]
    is_spaced = len(openers) > 0.8 * len(rows) and len(set(openers)) > 1
    return (are_labelled and not is_spaced) or any(is_header(row, ()) for row in rows[:3])


def _has_ids_alone(lines: Sequence[str]) -> bool:
    """Tell whether only its ID marks some sentence. Otherwise this is a column file."""
    rows = [line.rstrip("\r\n").split("\t") for line in lines if not line.startswith("# ")]
    header = find_header(list(enumerate(rows, 1)))
    at = header.sentence
    if at is None:
        return False
    paragraphs = groupby(rows[header.line :], lambda row: any(map(str.strip, row)))
    ids = ({row[at].strip() for row in part if row[max(at, 1) :]} for _, part in paragraphs)
    return any(len(each - {""}) > 1 for each in ids)
