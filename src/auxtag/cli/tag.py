"""`auxtag tag`."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Literal, TypedDict, Unpack

from cyclopts import Parameter

from auxtag.cli.options import ALLOW_STDIN, MODEL, Encoding, Int8, Repeated, says

_TOKENISER = Parameter(
    ("--tokeniser", "--language"),
    help="Split text at `spaces`, or by spaCy's rules for a language such as `de`. By default it "
    "is split as the training data was.",
)
_BIAS = Parameter(
    help="The outside label's bias, in place of the one that `train` chose and printed. Lower "
    "gives more recall, and higher more precision; try -1 to 1.",
    allow_leading_hyphen=True,
)


class Flags(TypedDict, total=False):
    """Declares the flags that go to `Tagger.tag_file` as they are."""

    text: Annotated[bool, says("FILE is running text; each token is written with its offsets.")]
    format: Annotated[
        Literal["jsonl", "prodigy", "doccano", "label-studio", "webanno", "brat"],
        says("Write spans and offsets: an object a sentence, or what an annotation tool imports."),
    ]
    confidence: Annotated[bool, says("Add each label's or span's chance of being right.")]
    column: Annotated[str, says("A table's column of texts, or the CoNLL-U column to fill.")]
    jobs: Annotated[int, says("The cores to use; by default 1.")]
    encoding: Encoding


def tag(
    model: Annotated[str, says(MODEL)],
    file: Annotated[str, ALLOW_STDIN, says("A file, or a folder of texts; `-` is stdin.")],
    /,
    *,
    task: Annotated[Repeated, says("A task, by default the main one. May be repeated.")] = (),
    all_tasks: Annotated[bool, says("Every task of the model, the main one first.")] = False,
    tokeniser: Annotated[str | None, _TOKENISER] = None,
    outside_bias: Annotated[float | None, _BIAS] = None,
    int8: Int8 = False,
    device: Annotated[str, says("`auto`, `cpu`, `cuda` or `mps`.")] = "auto",
    **flags: Unpack[Flags],
) -> None:
    """Write FILE with predictions, to standard output."""
    from auxtag.inference.tagger import Tagger

    tagger = Tagger.load(
        model, device=device, int8=int8, tokeniser=tokeniser, outside_bias=outside_bias
    )
    tasks = (*task, *tagger.tasks) if all_tasks else task
    with _hiding_pytorch(), _collecting_seldom():
        for piece in tagger.tag_file(file, tasks=tasks, **flags):
            sys.stdout.write(piece)
            sys.stdout.flush()


@contextmanager
def _hiding_pytorch() -> Iterator[None]:
    """Keep PyTorch from being imported, unless the model has needed it already.

    spaCy imports it wherever it is installed, which takes seconds.
    """
    sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
    try:
        yield
    finally:
        if sys.modules["torch"] is None:
            del sys.modules["torch"]


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Run the garbage collector seldom, since tagging makes many small objects and few cycles."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
