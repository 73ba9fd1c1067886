"""The shape that the rows of a column file share, and how it splits a line into cells."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from auxtag.formats.plumbing.lines import BLANKS, BOM
from auxtag.formats.rows.guessing import is_label, with_spaced_types
from auxtag.runtime.spellings import has_spans

CONLLU_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")

SEPARATORS = {"\t": re.compile(r" *\t[ \t]*"), " ": re.compile(r"[ \t]+")}
METADATA = re.compile(r"# ?[\w.-]+( \w+)? =( [^\t]*)?|# new(doc|par)")
REMARK = re.compile(r"#+ |#(begin|end) document|#[\w.-]+[=:]|#{2,}$")
"""How a comment opens, as against a token such as `#oslo` or `##iz`."""
QUOTED = re.compile(r'"((?:[^"]|"")+)"')


@dataclass(frozen=True, kw_only=True)
class Layout:
    """How a column file's lines split into cells, and what its columns hold."""

    path: str
    separator: str = "\t"
    width: int = 1
    token_column: int = 0
    labels_first: bool = False
    numbered: bool = False
    """Rows open with a number, so a line that opens with `#` is a comment."""
    commented: bool = False
    """Most sentences open with a comment of their own."""
    names: tuple[str, ...] = ()
    """The columns' names in lower case, from CoNLL-U or from a header row."""
    is_declared: bool = False
    """Whether the names come from the first line of CoNLL-U Plus."""
    header: str | None = None
    header_line: int | None = None
    grid: tuple[int, ...] = ()
    """Where some cells are empty, each tab counts. These are then the places that hold columns."""
    ragged: bool = False
    """Before its last column, a sentence has one for each predicate. Those are not read."""
    quoting: Literal["none", "minimal", "all"] = "none"
    """Which cells a spreadsheet may have put in quotes."""
    known_labels: frozenset[str] = frozenset()
    """Values that the last column was seen to have."""
    one_paragraph: bool = False

    @property
    def is_conllu(self) -> bool:
        """Whether the rows are numbered and have the ten columns of CoNLL-U."""
        return self.numbered and self.names == CONLLU_COLUMNS

    def split(self, text: str, line: str) -> list[str]:
        """Cut a line into cells, which may not fit `width`. `text` is the line stripped."""
        row = SEPARATORS[self.separator if self.width > 1 else " "].split(text)
        if len(row) == self.width:
            return row
        if self.grid:
            cells = [cell.strip(BLANKS) for cell in between_tabs(line)]
            if sum(bool(cells[at]) for at in self.grid if at < len(cells)) == len(row):
                return [cells[at] if at < len(cells) else "" for at in self.grid]
        if self.ragged and len(row) > self.width:
            return [*row[: self.width - 1], row[-1]]
        if self.separator == " ":
            joined = with_spaced_types(row, self.width)
            return joined if len(joined) == self.width else row
        # Spaces among tabs separate columns only if a label follows: "New York" lacks its label.
        spaced = SEPARATORS[" "].split(text)
        return spaced if len(spaced) == self.width and self._is_label(spaced[-1]) else row

    def has_blank_token(self, text: str, line: str) -> bool:
        """Tell whether a row's token is a space, as in a file that has a character a row."""
        if self.separator == " ":
            row = SEPARATORS[" "].split(text)
            is_short = len(row) == self.width - 1 and not self.token_column
            return is_short and line[0] == " " and self._is_label(row[-1])
        cells = between_tabs(line)
        is_full = len(cells) >= self.width > len(SEPARATORS["\t"].split(text))
        return is_full and not self.is_conllu and set(cells[self.token_column]) == {" "}

    def is_comment(self, text: str) -> bool:
        """Tell whether a line before a sentence's first token is a comment.

        A line that could be a token's row is taken as one.
        """
        if self.numbered or text[0] != "#":
            return self.numbered and text.startswith(("#", '"#'))
        if METADATA.fullmatch(text):
            return True
        row = SEPARATORS[self.separator].split(text)
        words = SEPARATORS[" "].split(text)
        if self.width == 1:
            return len(words) > 1 and REMARK.match(text) is not None
        fits = len(row) == self.width
        ends_in_label = len(words) > 1 and self._is_label(words[-1])
        is_labelled = ends_in_label or any(map(is_label, row[1:]))
        if is_labelled and (fits or len(words) <= self.width):
            return False
        if not REMARK.match(text):
            is_prose = len(words) > self.width and not any(map(self._is_label, words[1:]))
            return is_prose and "\t" not in text
        return not fits or " " in row[0] or self.commented or self._has_spans

    def _is_label(self, cell: str) -> bool:
        return cell in self.known_labels or is_label(cell)

    @cached_property
    def _has_spans(self) -> bool:
        return has_spans(self.known_labels)


def between_tabs(line: str) -> list[str]:
    """Cut a line at every tab. The cells keep their blanks, and the empty ones stay."""
    return line.rstrip("\r\n").removeprefix(BOM).split("\t")
