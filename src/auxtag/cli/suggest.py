"""`auxtag suggest`."""

import json
from typing import Annotated, Literal

from auxtag.cli.options import ALLOW_STDIN, MODEL, Encoding, says
from auxtag.cli.output import print_json


def suggest(
    model: Annotated[str, says(MODEL)],
    text: Annotated[str, ALLOW_STDIN, says("Running text, a folder of it, or any corpus.")],
    /,
    *,
    count: Annotated[int, says("How many sentences.")] = 100,
    format: Annotated[
        Literal["prodigy", "doccano", "label-studio"], says("The tool that is to import them.")
    ] = "prodigy",
    task: Annotated[str | None, says("The task, by default the main one.")] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Write the sentences to label next, already tagged, to standard output."""
    from auxtag.api import suggest as api

    records = api.suggest(model, text, count=count, format=format, task=task, encoding=encoding)
    if format == "label-studio":  # which imports one array, where the others take a line each
        print_json(records)
        return
    for record in records:
        print(json.dumps(record, ensure_ascii=False))
