"""`auxtag derive`."""

import sys
from typing import Annotated

from auxtag.cli.options import ALLOW_STDIN, Encoding, says

_TASKS = (
    "`freqbin` (five bins of equal size), `freqbin:uniformK`, `freqbin:skewedB`, "
    "`freqbin:regression`, `next-word`, `previous-word`, `contains[:LABEL]`, `boundaries`, "
    "`coarse:MAPPING`, `sentence-labels`, `pauses`, `pauses:500ms` or `python:FILE.py:FUNCTION`."
)


def derive(
    task: Annotated[str, says(_TASKS)],
    file: Annotated[str, ALLOW_STDIN, says("Sentences, or a keystroke log; `-` is stdin.")],
    /,
    *,
    counts_from: Annotated[str | None, says("Where to count words; by default in FILE.")] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Write a derived task as a two-column file, to standard output."""
    from auxtag.api import derive as verb
    from auxtag.signals import derived

    corpus = verb.derive(task, file, counts_from=counts_from, encoding=encoding)
    name = task.partition(":")[0]
    of_sentences = derived.DERIVED_TASKS[name].traits.per_sentence
    for sentence in corpus.sentences:
        labels = sentence.labels[:1] * len(sentence.tokens) if of_sentences else sentence.labels
        rows = zip(sentence.tokens, labels, strict=True)
        sys.stdout.write("".join(f"{token}\t{label or '_'}\n" for token, label in rows) + "\n")
