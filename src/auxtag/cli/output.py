"""What commands print: results on standard output, notices and warnings on standard error."""

import json
import logging
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

from rich.cells import cell_len

if TYPE_CHECKING:
    from auxtag.measures.scores import Scores
    from auxtag.reports.sheets import Sheet
    from auxtag.studies.results.result import StudyResult

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
"""Control characters, and the marks that make a terminal turn the rest of a line round."""


def print_json(value: object) -> None:
    """Print strict JSON, which has escapes of its own for control characters."""
    lines = json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False).split("\n")
    print("\n".join(_CONTROL.sub(_json_escape, line) for line in lines))


def _json_escape(control: re.Match[str]) -> str:
    return json.dumps(control[0])[1:-1]


def say(*lines: str, file: TextIO | None = None) -> None:
    """Print lines for a person to read, which may hold labels, tokens and the names of files."""
    print(*map(as_text, "\n".join(lines).split("\n")), sep="\n", file=file)


def as_text(text: str) -> str:
    """Spell out control characters, so that the terminal does not obey them."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def print_sheet(sheet: "Sheet") -> None:
    """Print a report's table under its title."""
    print(f"{as_text(sheet.title)}\n")
    print_table([sheet.header, *sheet.shown()], left=sheet.text_columns)
    print()


def print_table(rows: Iterable[Sequence[str]], *, left: Iterable[int] = (0,)) -> None:
    """Print aligned columns, flush right but for those in `left`. Cells are never cut or styled."""
    rows = [list(map(as_text, row)) for row in rows]
    left = set(left)
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = []
        for index, (cell, width) in enumerate(zip(row, widths, strict=True)):
            padding = " " * (width - cell_len(cell))
            cells.append(cell + padding if index in left else padding + cell)
        print("  ".join(cells).rstrip())


def print_scores(scores: "Scores") -> None:
    """Print the overall scores, without the tables by label."""
    rows: list[Sequence[str]] = [("", "precision", "recall", "F1")]
    if scores.span_f1 is not None:
        rows.append(("spans", *decimals(scores.span_precision, scores.span_recall, scores.span_f1)))
    if scores.outside is not None:
        tokens = decimals(scores.token_precision, scores.token_recall, scores.token_f1)
        rows.append((f"tokens without {scores.outside}", *tokens))
    if scores.outside_precision is not None:
        rows.append(
            (f"outside label {scores.outside}", *decimals(scores.outside_precision), "", "")
        )
    if len(rows) > 1:
        print_table(rows)
        print()

    print(f"Accuracy {scores.accuracy:.2f} on {scores.tokens:,} tokens")
    for name, part in (("seen", scores.seen), ("unseen", scores.unseen)):
        if part is not None:
            f1 = "" if scores.outside is None else f", token F1 {part.token_f1:.2f}"
            print(f"  {name} words ({part.tokens:,} tokens): accuracy {part.accuracy:.2f}{f1}")
    if scores.invalid_transitions is not None:
        print(f"Invalid {scores.scheme} transitions: {scores.invalid_transitions:,}")
    if scores.outside is None:
        print("Outside label: none")


def print_study(result: "StudyResult", *, json: bool = False) -> None:
    """Print a study's verdicts, where its files are, and its advice, or all of that as JSON."""
    from auxtag.reports.verdict_tables import verdict_tables

    if json:
        print_json(result.to_dict())
        return
    for sheet in verdict_tables(result):
        print_sheet(sheet)
    if result.caveats:
        say(*result.caveats)
    say(f"The report is {result.report}")
    if result.winner and not result.pending and result.best.is_dir():
        say(f"The best model is in {result.best}")
    say("", result.advice)


def decimals(*values: float | None) -> list[str]:
    """Write each value to two decimals, or a dash for `None`."""
    return ["-" if value is None else f"{value:.2f}" for value in values]


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        # Looked up each time, since a progress display swaps in its own standard error.
        say(prefix + record.getMessage(), file=sys.stderr)


@contextmanager
def logging_to_stderr() -> Iterator[None]:
    """Show auxtag's notices and warnings while a command runs."""
    logger = logging.getLogger("auxtag")
    handler = _StderrHandler()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
