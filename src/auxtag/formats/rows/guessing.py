"""What the cells of some rows show: which row is a header, and which column counts the rows."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from auxtag.formats.plumbing.token_rows import SENTENCE_HEADING, TOKEN_HEADING
from auxtag.runtime.schemes import split_label
from auxtag.runtime.spellings import has_spans

CellRows = Sequence[Sequence[str]]
"""Rows that have been split into cells."""

WORD_ID = re.compile(r"[0-9]{1,9}([-.][0-9]+)?")

_LABEL_HEADING = re.compile(
    r"(\w+[ _-])?(label|tag|class|entit(y|ie)|ner?|bio|iob2?|[ux]?pos|chunk|gold|target|"
    r"annotation|pred(icted|iction)?)s?([ _-]\w+)*"
)
_WORDS = re.compile(r"[^\W\d][\w #.-]{2,}")
_JSON = re.compile(r'(\[ ?)?\{ ?"[^"]*" ?:|\[{1,2}"[^" ]')


def is_header(row: Sequence[str], below: CellRows) -> bool:
    """Tell whether a row is a header, by its names or because it is unlike the rows below."""
    names = [cell.strip('"').lower() for cell in row]
    names_tokens = any(map(TOKEN_HEADING.fullmatch, names))
    if names_tokens and any(_LABEL_HEADING.fullmatch(n) or _names_ids(n) for n in names):
        return True
    others = [other for other in below if len(other) == len(row) and other != row]
    columns = [set(column) for column in zip(*others, strict=True)]
    if len(columns) < 2 or row[-1] in columns[-1] or not _WORDS.fullmatch(names[-1]):
        return False
    if names_tokens and len(others) > 10 * len(columns[-1]):
        return True
    over_spans = [(cell, c) for cell, c in zip(row, columns, strict=True) if has_spans(c - {""})]
    return bool(over_spans) and all(_is_heading(cell, column) for cell, column in over_spans)


@lru_cache(maxsize=1 << 12)
def is_label(cell: str) -> bool:
    """Tell whether a cell is the label of a span, or `O`."""
    return cell == "O" or has_spans([cell])


def are_numbered(cells: Sequence[str]) -> bool:
    """Tell whether a column counts the rows, as against holding tokens that are numbers."""
    if not are_word_ids(cells):
        return False
    numbers = [int(cell) for cell in cells if cell.isdecimal() and WORD_ID.fullmatch(cell)]
    rises = sum(after == before + 1 for before, after in pairwise(numbers))
    breaks = sum(after not in (before + 1, 0, 1) for before, after in pairwise(numbers))
    return rises > 4 * breaks


def are_word_ids(cells: Sequence[str]) -> bool:
    """Tell whether most cells are IDs of words, such as `3`, `3-4` or `3.1`."""
    return 2 * sum(WORD_ID.fullmatch(cell) is not None for cell in cells) > len(cells)


def is_json(texts: Sequence[str]) -> bool:
    """Tell whether a file's first lines, given without their indentation, look like JSON."""
    return any(map(_JSON.match, [" ".join(texts[:4]), *texts[:4]]))


def with_spaced_types(words: Sequence[str], width: int) -> list[str]:
    """Rejoin types such as `B-First Name` in a row that was split at spaces, to fit `width`."""
    row = list(words)
    for start in range(len(row) - 2, 0, -1):
        while len(row) > max(width, start + 1) and _goes_on(row[start], row[start + 1]):
            row[start : start + 2] = [f"{row[start]} {row[start + 1]}"]
    return row


def _goes_on(label: str, word: str) -> bool:
    return bool(split_label(label)[1]) and not is_label(word) and not re.match(r"\d\.\d", word)


def _names_ids(name: str) -> bool:
    return SENTENCE_HEADING.fullmatch(name) is not None


def _is_heading(cell: str, labels: set[str]) -> bool:
    """Tell whether a cell heads these labels. A type without its prefix is more likely a slip."""
    types = {split_label(label)[1].lower() for label in labels}
    is_new = cell not in labels and cell.lower() not in types
    return is_new and not is_label(cell) and _WORDS.fullmatch(cell.strip('"')) is not None
