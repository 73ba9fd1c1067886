"""`auxtag embed`."""

import sys
from typing import Literal

from auxtag.cli.options import Encoding


def embed(
    text: str,
    /,
    *,
    method: Literal["lsa", "word2vec"] = "lsa",
    out: str | None = None,
    width: int = 64,
    window: int = 2,
    min_count: int = 2,
    seed: int = 1,
    encoding: Encoding = "utf-8",
) -> None:
    """Make word vectors for `--vectors` from unlabelled text.

    Parameters
    ----------
    text
        A file with one sentence a line, or any corpus.
    method
        A truncated SVD of co-occurrence counts, or skip-gram.
    out
        The file to write, in word2vec's text format. By default standard output.
    width
        The dimensions of a vector.
    window
        The words on each side that count as context.
    min_count
        Rarer words get no vector.
    seed
        The seed.
    """
    from auxtag.api import embed as verb

    vectors = verb.embed(
        text,
        method=method,
        out=out,
        width=width,
        window=window,
        min_count=min_count,
        seed=seed,
        encoding=encoding,
    )
    if out is None:
        sys.stdout.writelines(vectors.as_text())
