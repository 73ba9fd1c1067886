"""A piece of a file, which can be written back with predictions and otherwise unchanged."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from auxtag.errors import AuxtagError
from auxtag.formats.layout import CONLLU_COLUMNS, SEPARATORS, Layout
from auxtag.formats.lines import BLANKS

_KEEPING_SEPARATORS = {
    separator: re.compile(f"({pattern.pattern})") for separator, pattern in SEPARATORS.items()
}


@dataclass(slots=True)
class Block:
    """A sentence with its comments and the blank line after it, or lines that hold no token."""

    layout: Layout
    start: int
    """The number of the first line, from 1."""
    lines: list[str]
    """As in the file, with their ends."""
    cells: Sequence[str] = ()
    """Row after row: the tokens' rows, or the one row of a header or `-DOCSTART-`."""
    positions: Sequence[int] = ()
    """Where in `lines` each row is."""
    tokens: tuple[str, ...] = ()
    """In Unicode's normal form C."""
    kind: Literal["sentence", "docstart", "header"] = "sentence"

    @property
    def is_conllu(self) -> bool:
        return self.layout.is_conllu

    def opens_document(self, previous: "Block | None") -> bool:
        """Whether a document starts here, given the last block that had tokens."""
        for line in self.lines:
            if not line.startswith(("#", "\ufeff#")):
                break
            if line.split()[1:2] == ["newdoc"]:
                return True
        return self.kind == "docstart"

    def line_of(self, token: int) -> int:
        """The number of a token's line; past the sentence's end, of the line after it."""
        at_end = token >= len(self.tokens)
        return self.start + (self.positions[-1] + 1 if at_end else self.positions[token])

    def column(self, index: int) -> Sequence[str | None]:
        """Each token's cell in one column, counting from 0."""
        return self.cells[index :: self.layout.width]

    def attribute(self, name: str) -> Sequence[str | None]:
        """Each token's value for a key of CoNLL-U's MISC."""
        misc = self.cells[len(CONLLU_COLUMNS) - 1 :: self.layout.width]
        found = map(re.compile(rf"(?:^|\|){re.escape(name)}=([^|]+)").search, misc)
        return [match[1].replace(r"\p", "|") if match else None for match in found]

    def render(self, columns: Mapping[str, Sequence[str]], *, into: str | None = None) -> str:
        """The block's text with `columns` added, each of which has one value a token.

        A column file gets them as further columns. In CoNLL-U the first replaces the column
        or the key of MISC named `into`, and the others (all, if `into` is `None` or `misc`) join
        MISC as `Name=value`.
        """
        if not self.cells or not columns:
            return "".join(self.lines)
        if self.kind == "header":
            return self._append([[name.replace(" ", "_")] for name in columns])
        if self.kind == "docstart":
            missing = max(self.layout.width - len(self.cells), 0)
            return self._append([["O"]] * (missing + len(columns)))
        if self.is_conllu:
            return self._fill(columns, into)
        return self._append(list(columns.values()))

    def _append(self, columns: Sequence[Sequence[str]]) -> str:
        self._refuse_spaces(columns)
        separator = self.layout.separator
        cells = columns[0] if len(columns) == 1 else map(separator.join, zip(*columns, strict=True))
        lines = self.lines.copy()
        for position, cell in zip(self.positions, cells, strict=True):
            line = lines[position]
            row = line.rstrip(BLANKS)
            lines[position] = f"{row}{separator}{cell}{line[len(row) :]}"
        return "".join(lines)

    def _fill(self, columns: Mapping[str, Sequence[str]], into: str | None) -> str:
        self._refuse_spaces(list(columns.values()))
        attributes = list(columns.items())
        target, labels = 0, None
        if into is not None and into not in CONLLU_COLUMNS:
            attributes[0] = into, attributes[0][1]
        elif into is not None and into != "misc":
            target, labels = CONLLU_COLUMNS.index(into), attributes.pop(0)[1]

        lines = self.lines.copy()
        for index, position in enumerate(self.positions):
            line = lines[position]
            row = line.strip(BLANKS)
            parts, step, glue = row.split("\t"), 1, "\t"
            if len(parts) != len(CONLLU_COLUMNS):  # Keep its odd separators, between the cells.
                separator = "\t" if len(parts) > len(CONLLU_COLUMNS) else " "
                parts, step, glue = _KEEPING_SEPARATORS[separator].split(row), 2, ""
            if labels is not None:
                parts[target * step] = labels[index]
            for name, values in attributes:
                parts[-1] = with_attribute(parts[-1], name, values[index])
            lines[position] = line.replace(row, glue.join(parts), 1)
        return "".join(lines)

    def _refuse_spaces(self, columns: Sequence[Sequence[str]]) -> None:
        if self.layout.separator == " " and any(" " in "".join(column) for column in columns):
            raise AuxtagError(
                f"{self.layout.path}, line {self.start}: a predicted label holds a space, which "
                "separates this file's columns; save the file with tabs instead"
            )


def with_attribute(misc: str, name: str, value: str) -> str:
    """MISC with `name=value` in place of any earlier value; a bar is escaped as UD does it."""
    attribute = name + "=" + value.replace("|", r"\p")
    if misc == "_":
        return attribute
    others = [item for item in misc.split("|") if not item.startswith(name + "=")]
    return "|".join([*others, attribute])
