"""`auxtag report`."""

from typing import Annotated

from auxtag.cli.options import Json, says
from auxtag.cli.output import print_study


def report(folder: Annotated[str, says("The study's `--out`.")], /, *, json: Json = False) -> None:
    """Write a study's report and tables again, also while it is unfinished."""
    from auxtag.api import report as api

    print_study(api.report(folder), json=json)
