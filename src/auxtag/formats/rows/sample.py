"""What a file's first lines tell about its columns. The file's name plays no part."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby, takewhile
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.base import DOCSTART
from auxtag.formats.plumbing.lines import Paragraph, as_paragraphs
from auxtag.formats.plumbing.token_rows import Header
from auxtag.formats.rows.guessing import (
    CellRows,
    are_numbered,
    are_word_ids,
    is_header,
    is_json,
    is_label,
    with_spaced_types,
)
from auxtag.formats.rows.layout import (
    CONLLU_COLUMNS,
    METADATA,
    QUOTED,
    REMARK,
    SEPARATORS,
    Layout,
    between_tabs,
)
from auxtag.formats.source import Source
from auxtag.runtime.schemes import split_label
from auxtag.runtime.spellings import find_spelling

_SAMPLE_ROWS = 2000
_FOUND: "WeakKeyDictionary[Source, Layout]" = WeakKeyDictionary()
_DECLARATION = re.compile(r"# ?global\.columns ?=(.+)")


class _Line(NamedTuple):
    paragraph: int
    number: int
    text: str
    written: str


def find_layout(source: Source) -> Layout:
    """Work out a source's layout from its first rows, only once however many formats ask."""
    if source not in _FOUND:
        paragraphs = as_paragraphs(source.peek(), source.name)
        sample = []
        rows = 0
        while rows < _SAMPLE_ROWS:
            paragraph = next(paragraphs, None)
            if paragraph is None:
                break
            if paragraph.texts:
                sample.append(paragraph)
            rows += sum(text[0] != "#" for text in paragraph.texts)
        _FOUND[source] = _layout(sample, source.name)
    return _FOUND[source]


def _layout(sample: Sequence[Paragraph], path: str) -> Layout:
    """Find the layout that most rows of the sample have, so that an odd row is the one blamed."""
    lines = [
        _Line(start, start + i, text, written[i])
        for start, written, texts in sample
        for i, text in enumerate(texts)
        if not text.startswith(DOCSTART) and not METADATA.fullmatch(text)
    ]
    # A line that opens with # may be a token or a comment, so it has a say only if all do.
    lines = [line for line in lines if line.text[0] != "#"] or lines
    if not lines:
        return Layout(path=path)

    first = lines[0]
    shape = _shape(lines, path)
    declared = _DECLARATION.fullmatch(sample[0].texts[0])
    heading, *rows = (shape.split(line.text, line.written) for line in lines)
    if is_header(heading, rows):
        lines = lines[1:] or lines
        names = tuple(cell.strip('"').lower() for cell in heading)
        shape = shape if shape.grid else _shape(lines, path)
        shape = replace(shape, names=names, header=first.text, header_line=first.number)
    elif declared:
        shape = replace(shape, names=tuple(declared[1].lower().split()), is_declared=True)
    if len(shape.names) != shape.width:
        shape = replace(shape, names=(), is_declared=False)

    groups = groupby(lines, lambda line: line.paragraph)
    sentences = [[shape.split(line.text, line.written) for line in group] for _, group in groups]
    layout = _with_columns(shape, sentences, f"{path}, line {first.number}")
    remarks = {part.texts[0].split()[-1] for part in sample if REMARK.match(part.texts[0])}
    commented = len(remarks) > max(1, len(sample) / 2)
    return replace(layout, commented=commented, one_paragraph=len(sample) == 1)


def _shape(lines: Sequence[_Line], path: str) -> Layout:
    """Find how the lines split into cells."""
    tabbed = sum("\t" in line.text for line in lines)
    spaced = sum("\t" not in line.text and " " in line.text for line in lines)
    separator = "\t" if tabbed >= max(spaced, 1) else " "
    rows = [SEPARATORS[separator].split(line.text) for line in lines]
    if 2 * tabbed < len(rows) and is_json([line.text for line in lines[:4]]):
        raise AuxtagError(
            f"{path}, line {lines[0].number}: this is JSON, but not JSON Lines; write one object "
            'a line and nothing else, such as {"tokens": ["Hi"], "tags": ["O"]}'
        )
    grid = _grid(lines, rows) if tabbed else ()
    if grid:
        return Layout(path=path, width=len(grid), grid=grid)
    width = _ragged_width(lines, rows)
    if width:
        return Layout(path=path, separator=separator, width=width, ragged=True)
    width = _width([row for row in rows if len(row) > 1 or separator == " "], separator)
    return Layout(path=path, separator=separator if width > 1 else "\t", width=width)


def _width(rows: CellRows, separator: str) -> int:
    """Find the width of most rows, unless their labels show a cell too many or too few."""
    width = _commonest(map(len, rows))
    if separator == " " and any(len(row) != width for row in rows):
        narrow = min((len(with_spaced_types(r, 0)) for r in rows if "O" in r[1:]), default=0)
        if all(len(with_spaced_types(row, narrow)) == narrow for row in rows):
            return narrow
    longer = [row[-1] for row in rows if len(row) == width + 1]
    has_labels = any(is_label(row[-1]) for row in rows if len(row) == width)
    lack_labels = bool(longer) and not has_labels and all(map(is_label, longer))
    return width + 1 if lack_labels else width


def _grid(lines: Sequence[_Line], rows: CellRows) -> tuple[int, ...]:
    """Find the places between tabs that hold columns, if one is empty on some rows only.

    Tabs that merely align the columns give none.
    """
    cells = [between_tabs(line.written) for line in lines]
    width = _commonest(map(len, cells))
    even = [row for row in cells if len(row) == width]
    if len(even) < len(cells) * (1 if len(set(map(len, rows))) == 1 else 0.8):
        return ()
    used = {at: c for at, c in enumerate(zip(*even, strict=True)) if any(map(str.strip, c))}
    return tuple(used) if any("" in column for column in used.values()) else ()


def _ragged_width(lines: Sequence[_Line], rows: CellRows) -> int:
    """Count the columns that are read if sentences differ in width, or else give 0.

    As in CoNLL-2005 and -2012, they go up to the first of flat brackets, and then comes the last.
    """
    widths = {(line.paragraph, len(row)) for line, row in zip(lines, rows, strict=True)}
    if len(dict(widths)) < len(widths) or len(set(dict(widths).values())) == 1:
        return 0
    for at, column in enumerate(map(set, zip(*rows, strict=False))):
        if find_spelling(column).has_brackets and all(cell.count("(") < 2 for cell in column):
            return at + 2
    return 0


def _with_columns(shape: Layout, sentences: Sequence[CellRows], place: str) -> Layout:
    """Add to a layout what its columns hold."""
    width = shape.width
    rows = [row for sentence in sentences for row in sentence]
    ids = [row[0].strip('"') for row in rows]
    has_ten = width == len(CONLLU_COLUMNS) and are_word_ids(ids)
    numbered = has_ten or (width > 2 and are_numbered(ids))
    numbered = shape.names[0] == "id" if shape.is_declared else numbered
    names = shape.names or (CONLLU_COLUMNS if has_ten else ())
    header = Header.of(names)
    token_column = header.token if header else _columns_of_ids(sentences, width)
    full = [row for row in rows if len(row) == width]
    labels_first = not names and width > 1 and _are_labels_first(full)
    token_column = 1 if labels_first else token_column
    at = header.sentence if header else None
    if at is not None and len({row[at] for row in full} - {""}) > len(sentences):
        raise AuxtagError(
            f"{place}: sentences are marked only by the column {names[at]!r}; put a blank line "
            "after each sentence, or tabs between the columns"
        )
    return replace(
        shape,
        token_column=token_column,
        labels_first=labels_first,
        numbered=numbered,
        names=names,
        quoting=_quoting(rows, token_column, shape.separator),
        known_labels=frozenset(row[0 if labels_first else -1] for row in full),
    )


def _are_labels_first(rows: CellRows) -> bool:
    """Tell whether the first column holds labels of spans, and the second does not."""
    first, second = ({row[at] for row in rows} for at in (0, 1))
    has_types = any(label[:1].isupper() and split_label(label)[1] for label in first)
    is_varied = len(first) > 1
    return has_types and is_varied and all(map(is_label, first)) and not all(map(is_label, second))


def _columns_of_ids(sentences: Sequence[CellRows], width: int) -> int:
    """Count the first columns that number the rows, or hold one value a sentence."""
    full = [[row for row in sentence if len(row) == width] for sentence in sentences]
    long = [sentence for sentence in full if len(sentence) > 2]

    def holds_ids(at: int) -> bool:
        constant = sum(len({row[at] for row in sentence} - {""}) == 1 for sentence in long)
        cells = [row[at].strip('"') for sentence in sentences for row in sentence if row[at:]]
        return constant > max(1, 0.8 * len(long)) or are_numbered(cells)

    return len(list(takewhile(holds_ids, range(width - 2))))


def _quoting(
    rows: CellRows, token_column: int, separator: str
) -> Literal["none", "minimal", "all"]:
    tokens = [row[token_column] for row in rows if len(row) > token_column]
    if 2 * sum(QUOTED.fullmatch(token) is not None for token in tokens) > len(tokens):
        return "all"
    if any('"' in cell and not QUOTED.fullmatch(cell) for row in rows for cell in row):
        return "none"  # A spreadsheet would have doubled that quotation mark.
    return "minimal" if separator == "\t" else "none"


def _commonest(widths: Iterable[int]) -> int:
    """Find the commonest width. The larger wins a tie."""
    counts = Counter(widths)
    return max(counts, key=lambda width: (counts[width], width), default=1)
