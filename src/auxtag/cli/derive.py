"""`auxtag derive`."""

import sys
from typing import Annotated

from auxtag.cli.options import ALLOW_STDIN, Encoding


def derive(
    task: str,
    file: Annotated[str, ALLOW_STDIN],
    /,
    *,
    counts_from: str | None = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Write a derived task as a two-column file, to standard output.

    Parameters
    ----------
    task
        `freqbin` (five bins of equal size), `freqbin:uniformK` or `freqbin:skewedB`.
    file
        The sentences to label, which need no labels of their own; `-` is standard input.
    counts_from
        The training data in which to count words. By default FILE itself.
    """
    from auxtag.signals import derived

    corpus = derived.derive(task, file, counts_from=counts_from, encoding=encoding)
    for sentence in corpus.sentences:
        rows = zip(sentence.tokens, sentence.labels, strict=True)
        sys.stdout.write("".join(f"{token}\t{label}\n" for token, label in rows) + "\n")
