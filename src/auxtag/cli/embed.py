"""`auxtag embed`."""

import sys
from typing import Annotated, Literal, TypedDict, Unpack

from auxtag.cli.options import Encoding, says


class Flags(TypedDict, total=False):
    """Declares the flags that go to the verb as they are."""

    method: Annotated[Literal["lsa", "word2vec"], says("An SVD (the default), or skip-gram.")]
    out: Annotated[str, says("The file, in word2vec's text format. By default standard output.")]
    width: Annotated[int, says("The dimensions of a vector, by default 64.")]
    window: Annotated[int, says("The words on each side that count as context, by default 2.")]
    min_count: Annotated[int, says("Rarer words get no vector. By default 2.")]
    seed: Annotated[int, says("The seed, by default 1.")]
    encoding: Encoding
    overwrite: Annotated[bool, says("Replace a file that `embed` did not write.")]


def embed(
    text: Annotated[str, says("A file with one sentence a line, or any corpus.")],
    /,
    **flags: Unpack[Flags],
) -> None:
    """Make word vectors for `--vectors` from unlabelled text."""
    from auxtag.api import embed as verb

    vectors = verb.embed(text, **flags)
    if "out" not in flags:
        sys.stdout.writelines(vectors.as_text())
