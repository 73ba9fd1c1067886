"""`auxtag suggest`."""

import sys
from typing import Annotated, Literal

from auxtag.cli.options import ALLOW_STDIN, MODEL, Encoding, Repeated, says


def suggest(
    model: Annotated[str, says(MODEL)],
    text: Annotated[str, ALLOW_STDIN, says("Text, a folder or a table of it, or a corpus.")],
    /,
    *,
    count: Annotated[int, says("How many sentences.")] = 100,
    exclude: Annotated[Repeated, says("Labels whose text is skipped. May be repeated.")] = (),
    format: Annotated[
        Literal["prodigy", "doccano", "label-studio"], says("The tool that is to import them.")
    ] = "prodigy",
    task: Annotated[str | None, says("The task, by default the main one.")] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Write the sentences to label next, already tagged, to standard output."""
    from auxtag.api import suggest as api
    from auxtag.formats.annotated import TOOLS

    records = api.suggest(
        model, text, count=count, exclude=exclude, format=format, task=task, encoding=encoding
    )
    sys.stdout.writelines(TOOLS[format].as_text(records))
