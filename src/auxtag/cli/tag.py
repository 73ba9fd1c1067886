"""`auxtag tag`."""

import sys
from typing import Annotated, Literal, TypedDict, Unpack

from auxtag.cli.options import ALLOW_STDIN, Encoding, Repeated, says


class Flags(TypedDict, total=False):
    text: Annotated[bool, says("FILE is running text; each token is written with its offsets.")]
    language: Annotated[str, says("Whose rules split text: `en` (the default), or `xx` for any.")]
    format: Annotated[Literal["jsonl"], says("Write an object a sentence, with spans and offsets.")]
    confidence: Annotated[bool, says("Put each label's probability after it.")]
    column: Annotated[str, says("The CoNLL-U column to fill; by default the one trained on.")]
    encoding: Encoding


def tag(
    model: Annotated[str, says("The folder that `train` wrote, or a study's `best` folder.")],
    file: Annotated[str, ALLOW_STDIN, says("Columns, CoNLL-U or JSON Lines; `-` is stdin.")],
    /,
    *,
    task: Annotated[Repeated, says("A task, by default the main one. May be repeated.")] = (),
    all_tasks: Annotated[bool, says("Every task of the model, the main one first.")] = False,
    device: Annotated[str, says("`auto`, `cpu`, `cuda` or `mps`.")] = "auto",
    **flags: Unpack[Flags],
) -> None:
    """Write FILE with predictions, to standard output."""
    from auxtag.runtime.tagger import Tagger

    tagger = Tagger.load(model, device=device)
    tasks = (*task, *tagger.tasks) if all_tasks else task
    for piece in tagger.tag_file(file, tasks=tasks, **flags):
        sys.stdout.write(piece)
        sys.stdout.flush()
