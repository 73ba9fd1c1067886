"""What CSV files and workbooks share: rows, whose first few show what each column holds."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, takewhile

from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.base import Format
from auxtag.formats.plumbing.token_rows import (
    SENTENCE_HEADING,
    Header,
    NumberedRow,
    TableSentence,
    field_names,
    group_rows,
)
from auxtag.formats.rows.guessing import are_numbered, is_header, is_label
from auxtag.formats.source import Source
from auxtag.runtime.spellings import has_spans

logger = logging.getLogger(__name__)

SAMPLE_ROWS = 500
_TITLE_ROWS = 10


class TokenTable(Format):
    """A table with a token a row. A subclass gives a sample of its rows, and defines `read`."""

    by_position = True
    wanted = "labels; add a column with a label for each token"

    def __init__(self, source: Source, sample: Sequence[NumberedRow]) -> None:
        super().__init__(source)
        self.header = find_header(sample)
        self.fields = self.header.fields
        self.token_field = self.header.token
        self.named = bool(self.header.line)
        below = (cells[self.token_field :] for line, cells in sample if line > self.header.line)
        tokens = [cells[0].strip() for cells in below if any(cells[:1])]
        if 2 * sum(token.count(" ") > 1 or token[:2] == "['" for token in tokens) > len(tokens):
            raise AuxtagError(
                f"{self.name}: has a sentence a row; write one token a row, with a column of "
                "sentence IDs or a blank row after each sentence"
            )
        if SENTENCE_HEADING.fullmatch(self.fields[self.token_field]):
            raise AuxtagError(
                f"{self.name}, line {self.header.line}: has sentence IDs, but no column of words; "
                "add one, and head it with the name word"
            )
        if self.named:
            logger.info("%s: line %d is read as a header row", self.name, self.header.line)
        elif self.token_field:
            logger.info("%s: tokens come from column %d", self.name, self.token_field + 1)

    def layers(self) -> list[str]:
        return self.header.layers

    def grouped(self, rows: Iterable[NumberedRow]) -> Iterator[tuple[TableSentence, bool]]:
        """Group the rows below the header into sentences, as `group_rows` does."""
        below = (
            (number, cells)
            for number, cells in rows
            if number > self.header.line and not self._is_header(cells)
        )
        return group_rows(below, self.header, self.name)

    def _is_header(self, cells: Sequence[str]) -> bool:
        """Tell whether a row repeats the header, as in tables that were joined end to end."""
        names = [cell.strip().lower() for cell in cells[: len(self.fields)]]
        return self.named and len(names) > 1 and field_names(names) == self.fields


def find_header(sample: Sequence[NumberedRow]) -> Header:
    """Find what each column holds, from a table's first rows.

    A title may stand above a header. Without a header, the columns' contents decide.
    """
    filled = [(line, [cell.strip() for cell in cells]) for line, cells in sample]
    filled = [(line, cells) for line, cells in filled if any(cells)] or [(0, [""])]
    rows = [cells for _, cells in filled]
    ((usual, _),) = Counter(map(len, rows)).most_common(1)
    width = max(
        max(at + 1 for at, cell in enumerate(row) if cell or not at)
        for row in rows
        if len(row) == usual
    )
    rows = [row[:width] + [""] * (width - len(row)) for row in rows]
    for at, (line, cells) in enumerate(filled[:_TITLE_ROWS]):
        names = [name.lower() for name in rows[at]]
        below = rows[at + 1 :]
        if is_header(rows[at], below) or (width == 1 and Header.of(names) and not at):
            names += filter(None, map(str.lower, cells[width:]))
            return replace(_with_ids(Header.of(names), names, below), line=line)
        if sum(map(bool, cells)) == width:
            break
    return _with_ids(None, [""] * width, rows)


def _with_ids(header: Header | None, names: Sequence[str], rows: Sequence[Sequence[str]]) -> Header:
    """Fill in what the names leave open: columns before the tokens hold IDs, or count the rows."""
    columns = list(zip(*rows, strict=True))
    if header is None:
        ids = takewhile(lambda c: _are_ids(c) or are_numbered(c) or not any(c), columns[:-2])
        token = len(list(ids))
        token = 0 if token and all(map(is_label, columns[token])) else token
        header = Header(field_names(names), token, counters=tuple(range(token)))
    if header.sentence is None:
        places = sorted({*range(header.token), *header.counters} - {header.document})
        found = [at for at in places if at < len(columns) and _are_ids(columns[at])]
        if found:
            document = found[-2] if len(found) > 1 and header.document is None else header.document
            return replace(header, sentence=found[-1], document=document)
    return header


def _are_ids(cells: Sequence[str]) -> bool:
    """Tell whether cells are IDs: in runs, and only numbers recur, as in a new document."""
    runs = [value for value, _ in groupby(filter(None, cells))]
    are_new = len(set(runs)) == len(runs) or (all(map(str.isdecimal, runs)) and len(set(runs)) > 2)
    return bool(cells[0]) and 3 * len(runs) <= 2 * len(cells) and are_new and not has_spans(runs)
