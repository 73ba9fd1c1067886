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
        `freqbin` (five bins of equal size), `freqbin:uniformK`, `freqbin:skewedB`,
        `freqbin:regression`, `next-word`, `previous-word`, `contains[:LABEL]`, `boundaries`,
        `coarse:MAPPING`, `sentence-labels`, `pauses`, `pauses:500ms` or `python:FILE.py:FUNCTION`.
    file
        The sentences to label, or the keystroke log or table; `-` is standard input.
    counts_from
        The training data in which to count words. By default FILE itself.
    """
    from auxtag.signals import derived

    corpus = derived.derive(task, file, counts_from=counts_from, encoding=encoding)
    of_sentences = derived.DERIVED_TASKS[task.partition(":")[0]].kind == "sentence"
    for sentence in corpus.sentences:
        labels = sentence.labels[:1] * len(sentence.tokens) if of_sentences else sentence.labels
        rows = ((t, label or "_") for t, label in zip(sentence.tokens, labels, strict=True))
        sys.stdout.write("".join(f"{token}\t{label}\n" for token, label in rows) + "\n")
