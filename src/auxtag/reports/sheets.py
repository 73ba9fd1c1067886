"""Tables as data, and their forms as text. Whatever a cell holds stays text in each form."""

import csv
import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

Cell = str | float | tuple[float, float] | None

INTERVAL = "[{:+.2f}, {:+.2f}]"
SCORE, DIFFERENCE, COUNT = "{:.2f}", "{:+.2f}", "{:,}"
TEXT = None

_LATEX = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row, these would be read as options of the line break before it.
        "[": "{[}",
        "*": "{*}",
    }
)


@dataclass(frozen=True, kw_only=True)
class Sheet:
    name: str
    """The stem of its files."""
    title: str
    columns: dict[str, str | None]
    """Each column's heading and format."""
    rows: Sequence[Sequence[Cell]]

    @property
    def header(self) -> list[str]:
        return list(self.columns)

    @property
    def text_columns(self) -> list[int]:
        return [place for place, form in enumerate(self.columns.values()) if form is TEXT]

    def shown(self) -> list[list[str]]:
        return [list(map(_shown, row, self.columns.values())) for row in self.rows]

    def as_markdown(self) -> str:
        def line(cells: Sequence[str]) -> str:
            return "| " + " | ".join(cells) + " |\n"

        def escaped(text: str) -> str:
            return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text)

        rule = ["---" if form is TEXT else "---:" for form in self.columns.values()]
        header, *rows = (list(map(escaped, row)) for row in [self.header, *self.shown()])
        return f"{escaped(self.title)}\n\n" + "".join(map(line, [header, rule, *rows]))

    def as_latex(self) -> str:
        """A table environment that needs the package booktabs."""
        header, *rows = (
            " & ".join(cell.translate(_LATEX) for cell in row) + r" \\"
            for row in [self.header, *self.shown()]
        )
        alignment = "".join("l" if form is TEXT else "r" for form in self.columns.values())
        lines = [
            *(r"\begin{table}", r"\centering", rf"\begin{{tabular}}{{{alignment}}}"),
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"),
            *(rf"\caption{{{self.title.translate(_LATEX)}}}", r"\end{table}", ""),
        ]
        return "\n".join(lines)

    def as_csv(self) -> str:
        """Numbers are unrounded, and an interval takes two columns."""
        text = io.StringIO()
        writer, forms = csv.writer(text), self.columns.values()
        writer.writerow(
            heading
            for name, form in self.columns.items()
            for heading in ([f"{name}, low", f"{name}, high"] if form == INTERVAL else [name])
        )
        for row in self.rows:
            parts = (
                cell if isinstance(cell, tuple) else [cell] * (1 + (form == INTERVAL))
                for cell, form in zip(row, forms, strict=True)
            )
            writer.writerow(_in_csv(value) for part in parts for value in part)
        return text.getvalue()


def _is_blank(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def _shown(cell: Cell, form: str | None) -> str:
    if _is_blank(cell):
        return ""
    if form is None:
        return " ".join(str(cell).splitlines())
    return form.format(*cell) if isinstance(cell, tuple) else form.format(cell)


def _in_csv(cell: Cell) -> Cell:
    # A spreadsheet would take such text for a formula.
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + cell
    return None if _is_blank(cell) else cell
