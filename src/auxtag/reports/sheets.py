"""Tables as data, and their forms as text. Whatever a cell holds stays text in each form."""

import csv
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass

from auxtag.reports.templates import TEMPLATES

Cell = str | float | tuple[float, float] | None

INTERVAL = "[{:+.2f}, {:+.2f}]"
SCORE = "{:.2f}"
DIFFERENCE = "{:+.2f}"
COUNT = "{:,}"
TEXT = None


@dataclass(frozen=True, kw_only=True)
class Sheet:
    """A table with a title, which can be shown as text, Markdown, LaTeX or CSV."""

    name: str
    """The stem of its files."""
    title: str
    columns: dict[str, str | None]
    """Each column's heading and format."""
    rows: Sequence[Sequence[Cell]]

    @property
    def header(self) -> list[str]:
        """The headings of the columns."""
        return list(self.columns)

    @property
    def text_columns(self) -> list[int]:
        """The places of the columns that hold text and not numbers."""
        return [place for place, form in enumerate(self.columns.values()) if form is TEXT]

    def shown(self) -> list[list[str]]:
        """Format each cell as its column says. A missing value is left blank."""
        return [list(map(_shown, row, self.columns.values())) for row in self.rows]

    def as_markdown(self) -> str:
        """Write the title, and a table as GitHub shows them."""
        return TEMPLATES.get_template("table.md.jinja").render(sheet=self)

    def as_latex(self) -> str:
        """Write a table environment that needs the package booktabs."""
        return TEMPLATES.get_template("table.tex.jinja").render(sheet=self)

    def as_csv(self) -> str:
        """Write CSV, in which numbers are unrounded and an interval takes two columns."""
        text = io.StringIO()
        writer = csv.writer(text)
        headings: list[str] = []
        for name, form in self.columns.items():
            headings += [f"{name}, low", f"{name}, high"] if form == INTERVAL else [name]
        writer.writerow(headings)
        for row in self.rows:
            values: list[Cell] = []
            for cell, form in zip(row, self.columns.values(), strict=True):
                if isinstance(cell, tuple):
                    values.extend(cell)
                elif form == INTERVAL:
                    values.extend([cell, cell])
                else:
                    values.append(cell)
            writer.writerow(map(_in_csv, values))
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
