"""`auxtag tag`."""

import sys
from typing import Annotated, Literal

from auxtag.cli.options import ALLOW_STDIN, Encoding, Repeated


def tag(
    model: str,
    file: Annotated[str, ALLOW_STDIN],
    /,
    *,
    text: bool = False,
    language: str = "en",
    format: Literal["jsonl"] | None = None,
    task: Repeated = (),
    all_tasks: bool = False,
    confidence: bool = False,
    column: str | None = None,
    encoding: Encoding = "utf-8",
    device: str = "auto",
) -> None:
    """Write FILE with predictions, to standard output.

    Parameters
    ----------
    model
        The folder that `train` wrote, or a study's `best` folder.
    file
        One token a line with any other columns, CoNLL-U or JSON Lines; `-` is standard input.
    text
        FILE is running text. Each token is written with its start, its end and its label.
    language
        Whose rules split running text, such as `de`; `xx` is for any language with spaces.
    format
        Write one JSON object a sentence, with its spans and their character offsets.
    task
        The task to tag for, by default the main one. May be repeated.
    all_tasks
        Tag for every task of the model, the main one first.
    confidence
        Put each label's probability after it.
    column
        In CoNLL-U, the column to fill. By default the one that the task was trained on.
    device
        `auto`, `cpu`, `cuda` or `mps`.
    """
    from auxtag.runtime.tagger import Tagger

    tagger = Tagger.load(model, device=device)
    tasks = (*task, *tagger.tasks) if all_tasks else task
    for piece in tagger.tag_file(
        file,
        tasks=tasks,
        confidence=confidence,
        column=column,
        text=text,
        language=language,
        format=format,
        encoding=encoding,
    ):
        sys.stdout.write(piece)
        sys.stdout.flush()
