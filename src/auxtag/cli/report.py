"""`auxtag report`."""

from typing import TYPE_CHECKING

from auxtag.cli.options import Json
from auxtag.cli.output import print_json, print_table

if TYPE_CHECKING:
    from auxtag.studies.results.result import StudyResult


def report(folder: str, /, *, json: Json = False) -> None:
    """Write a study's report and tables again, also while it is unfinished.

    Parameters
    ----------
    folder
        The study's `--out`.
    """
    from auxtag.reports import page as api

    print_study(api.report(folder), json=json)


def print_study(result: "StudyResult", *, json: bool = False) -> None:
    from auxtag.reports.verdict_tables import verdict_tables

    if json:
        print_json(result.to_dict())
        return
    for sheet in verdict_tables(result):
        print(f"{sheet.title}\n")
        print_table([sheet.header, *sheet.shown()], left=sheet.text_columns)
        print()
    if result.caveats:
        print(*result.caveats, sep="\n")
    print(f"The report is {result.report}")
    if result.winner and not result.pending and result.best.is_dir():
        print(f"The best model is in {result.best}")
    print(f"\n{result.advice}")
