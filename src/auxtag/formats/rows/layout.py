"""What a file's first lines tell about its columns. The file's name plays no part."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import Literal
from weakref import WeakKeyDictionary

from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.base import DOCSTART
from auxtag.formats.plumbing.lines import Input, Paragraph, as_paragraphs

CONLLU_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")

SEPARATORS = {"\t": re.compile(r" *\t[ \t]*"), " ": re.compile(r"[ \t]+")}
WORD_ID = re.compile(r"[0-9]{1,9}([-.][0-9]+)?")
METADATA = re.compile(r"# ?[\w.-]+( \w+)? =( [^\t]*)?|# new(doc|par)")
QUOTED = re.compile(r'"((?:[^"]|"")+)"')

_SAMPLE_ROWS = 2000
_FOUND: "WeakKeyDictionary[Input, Layout]" = WeakKeyDictionary()
_TOKEN_HEADING = re.compile(r"(token|word|form|text)s?")
_OTHER_HEADING = re.compile(
    r"(\w+[ _-])?(label|tag|class|entity|ner|bio|iob|[ux]?pos|chunk|gold|pred(icted|iction)?)s?"
)
_SENTENCE_HEADING = re.compile(r"sent(ence)?[ _-]?(id|#|no|number|idx)?")
_JSON = re.compile(r'(\[ ?)?\{ ?"[^"]*" ?:|\[{1,2}"[^" ]')
_OTHER_SEPARATORS = {",": "commas", ";": "semicolons", "|": "bars"}


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The shape that all token rows of one file share."""

    path: str
    separator: str = "\t"
    width: int = 1
    token_column: int = 0
    numbered: bool = False
    """Rows open with a number, so a line that opens with `#` is a comment."""
    names: tuple[str, ...] = ()
    """The columns' names in lower case, from CoNLL-U or from a header row."""
    header_line: int | None = None
    quoting: Literal["none", "minimal", "all"] = "none"
    """Which cells a spreadsheet may have put in quotes."""
    known_labels: frozenset[str] = frozenset()
    """Values that the last column was seen to have."""
    one_paragraph: bool = False

    @property
    def is_conllu(self) -> bool:
        return self.numbered and self.names == CONLLU_COLUMNS


def find_layout(source: Input) -> Layout:
    """Worked out once, however many formats ask."""
    if source not in _FOUND:
        paragraphs = as_paragraphs(source.peek(), source.name)
        sample, rows = [], 0
        while rows < _SAMPLE_ROWS and (paragraph := next(paragraphs, None)):
            sample.append(paragraph)
            rows += sum(text[0] != "#" for text in paragraph.texts)
        _FOUND[source] = _layout(sample, source.name)
    return _FOUND[source]


def _layout(sample: Sequence[Paragraph], path: str) -> Layout:
    """The layout that most rows of the sample have, so that an odd row is the one blamed."""
    lines = {
        number: text
        for paragraph in sample
        for number, text in enumerate(paragraph.texts, paragraph.start)
        if not text.startswith(DOCSTART) and not METADATA.fullmatch(text)
    }
    # A line that opens with # may be a token or a comment, so it has a say only if all do.
    lines = {number: text for number, text in lines.items() if text[0] != "#"} or lines
    if not lines:
        return Layout(path=path)

    tabbed = sum("\t" in text for text in lines.values())
    spaced = sum("\t" not in text and " " in text for text in lines.values())
    separator = "\t" if tabbed >= max(spaced, 1) else " "
    rows = [SEPARATORS[separator].split(text) for text in lines.values()]
    first_line = next(iter(lines))
    if 2 * tabbed < len(rows):
        _refuse_other_separators(rows, f"{path}, line {first_line}")

    headings = tuple(cell.strip('"').lower() for cell in rows[0])
    has_header = _is_header(headings)
    if has_header and len(rows) > 1:
        rows = rows[1:]
    full_rows = [row for row in rows if len(row) > 1] if separator == "\t" else rows
    widths = Counter(map(len, full_rows or rows))
    width = max(widths, key=lambda width: (widths[width], width))
    numbered = width > 2 and _are_numbered(rows, width)

    names = headings if has_header and len(headings) == width else ()
    is_conllu = numbered and width == len(CONLLU_COLUMNS) and not names
    token_column = next(
        (i for i, name in enumerate(names) if _TOKEN_HEADING.fullmatch(name)),
        1 if is_conllu else _columns_of_ids(sample, rows, separator, width),
    )
    _refuse_sentence_column(names, sample, rows, f"{path}, line {first_line}")
    return Layout(
        path=path,
        separator=separator if width > 1 else "\t",
        width=width,
        token_column=token_column,
        numbered=numbered,
        names=CONLLU_COLUMNS if is_conllu else names,
        header_line=first_line if has_header else None,
        quoting=_quoting(rows, token_column, separator),
        known_labels=frozenset(row[-1] for row in rows if len(row) == width),
        one_paragraph=len(sample) == 1,
    )


def _is_header(cells: Sequence[str]) -> bool:
    return any(map(_TOKEN_HEADING.fullmatch, cells)) and any(map(_OTHER_HEADING.fullmatch, cells))


def _are_numbered(rows: Sequence[Sequence[str]], width: int) -> bool:
    """Whether the first column counts the rows, as against holding tokens that are numbers."""
    ids = [id_ for row in rows if WORD_ID.fullmatch(id_ := row[0].strip('"'))]
    if 2 * len(ids) <= len(rows):
        return False
    numbers = [int(id_) for id_ in ids if id_.isdecimal()]
    rises = sum(after == before + 1 for before, after in pairwise(numbers))
    breaks = sum(after not in (before + 1, 0, 1) for before, after in pairwise(numbers))
    return width == len(CONLLU_COLUMNS) or rises > 4 * breaks


def _columns_of_ids(
    sample: Sequence[Paragraph], rows: Sequence[Sequence[str]], separator: str, width: int
) -> int:
    """How many of the first columns count the rows, or hold one value a sentence."""
    split = ([SEPARATORS[separator].split(text) for text in part.texts] for part in sample)
    sentences = [[row for row in part if len(row) == width] for part in split]
    sentences = [sentence for sentence in sentences if len(sentence) > 2]

    def holds_ids(column: int) -> bool:
        constant = sum(len({row[column] for row in sentence}) == 1 for sentence in sentences)
        rest = [row[column:] for row in rows if len(row) > column]
        return constant > max(1, 0.8 * len(sentences)) or _are_numbered(rest, width - column)

    return len(list(takewhile(holds_ids, range(width - 2))))


def _quoting(
    rows: Sequence[Sequence[str]], token_column: int, separator: str
) -> Literal["none", "minimal", "all"]:
    tokens = [row[token_column] for row in rows if len(row) > token_column]
    if 2 * sum(QUOTED.fullmatch(token) is not None for token in tokens) > len(tokens):
        return "all"
    if any('"' in cell and not QUOTED.fullmatch(cell) for row in rows for cell in row):
        return "none"  # A spreadsheet would have doubled that quotation mark.
    return "minimal" if separator == "\t" else "none"


def _refuse_other_separators(rows: Sequence[Sequence[str]], place: str) -> None:
    texts = [" ".join(row) for row in rows[:4]]
    if _JSON.match(" ".join(texts)) or any(map(_JSON.match, texts)):
        raise AuxtagError(
            f"{place}: this is JSON, but not JSON Lines; write one object a line and nothing "
            'else, such as {"tokens": ["Hi"], "tags": ["O"]}'
        )
    for sign, name in _OTHER_SEPARATORS.items():
        joined = [row for row in rows if sign in row[0]]
        if 2 * len(joined) <= len(rows) or not any(c.isalpha() for r in joined for c in r[0]):
            continue
        if sum(sign in "".join(row) for row in rows) > 0.8 * len(rows):
            raise AuxtagError(
                f"{place}: the columns are separated by {name}; save the file with tabs instead"
            )


def _refuse_sentence_column(
    names: Sequence[str], sample: Sequence[Paragraph], rows: Sequence[Sequence[str]], place: str
) -> None:
    """A table that marks sentences by a column alone would be read as one long sentence."""
    for index, name in enumerate(names):
        if _SENTENCE_HEADING.fullmatch(name):
            sentences = {row[index] for row in rows if len(row) == len(names)}
            if len(sentences) > sum(bool(paragraph.texts) for paragraph in sample):
                raise AuxtagError(
                    f"{place}: sentences are marked only by the column {name!r}; "
                    "put a blank line after each sentence"
                )
