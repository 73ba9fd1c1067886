"""`auxtag label`."""

from typing import Annotated, TypedDict, Unpack

from auxtag.cli.options import ALLOW_STDIN, Encoding, Repeated, says
from auxtag.exceptions import AuxtagError


class Flags(TypedDict, total=False):
    """Declares the flags that go to the verb as they are."""

    llm: Annotated[str, says("A language model, by the name that its server gives it.")]
    base_url: Annotated[
        str, says("That OpenAI-compatible server. Any key is read from OPENAI_API_KEY.")
    ]
    types: Annotated[str, says("A file with `TYPE: description` a line. Other types are dropped.")]
    examples: Annotated[str, says("Gold labels; each request shows a few that resemble its text.")]
    max_tokens: Annotated[int, says("The longest reply; by default the server decides.")]
    jobs: Annotated[int, says("The requests to run side by side; by default 4.")]
    model: Annotated[
        str,
        says("A Hugging Face token classifier, a spaCy pipeline, or an auxtag model."),
    ]
    overwrite: Annotated[bool, says("Replace a file that auxtag did not write.")]
    encoding: Encoding


def label(
    text: Annotated[str, ALLOW_STDIN, says("Texts: a file, a folder, or a table as FILE:COLUMN.")],
    /,
    *,
    out: Annotated[str, says("The file of JSON Lines to write.")],
    rename: Annotated[Repeated, says("`OLD=NEW` for a type of --model. May be repeated.")] = (),
    **flags: Unpack[Flags],
) -> None:
    """Label texts with a language model, or with a model that is already trained."""
    from auxtag.api import label as api

    names = dict(map(_renaming, rename))
    api.label(text, out=out, rename=names or None, **flags)


def _renaming(given: str) -> tuple[str, str]:
    old, _, new = map(str.strip, given.partition("="))
    if not (old and new) or "=" in new:
        raise AuxtagError(
            f"expected --rename as OLD=NEW, but got {given!r}; give it once for each type, as in "
            "--rename PER=person"
        )
    return old, new
