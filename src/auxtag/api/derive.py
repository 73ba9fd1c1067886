"""The `derive` verb."""

from pathlib import Path

from auxtag.data.corpus import Corpus
from auxtag.data.respelling import standardised
from auxtag.exceptions import AuxtagError
from auxtag.formats.paths import Location
from auxtag.formats.sources import Source, read_corpus, read_text, read_unlabelled
from auxtag.signals.derived import DERIVED_TASKS, Derived
from auxtag.signals.functions import Function


def derive(
    task: str | Function,
    source: Source,
    *,
    counts_from: Source | None = None,
    encoding: str = "utf-8",
) -> Corpus:
    """Label the sentences of `source` with a derived task, such as `freqbin:skewed10`.

    Word counts come from the training split of `counts_from`, by default of `source` itself.
    A single file or a list of sentences counts as a training split. For `pauses` and
    `sentence-labels`, `source` is the log or the table.
    """
    entry = DERIVED_TASKS.get(task.partition(":")[0]) if isinstance(task, str) else None
    if entry and not entry.fit:
        if counts_from is not None or not isinstance(source, str | Path):
            raise AuxtagError(f"{task} is made from one file alone; give its path, and no counts")
        return Derived.of(f"{task}:{Location.parse(source).path}", encoding=encoding).own_corpus()
    derived = Derived.of(task, encoding=encoding)
    if derived.task.needs_labels:
        if counts_from is not None:
            raise AuxtagError(f"{task} counts no words; leave out --counts-from")
        return derived.relabelled(standardised(read_corpus(source, encoding=encoding)))
    is_file = isinstance(source, str | Path) and not Location.parse(source).is_folder
    read = read_unlabelled if derived.task.read and is_file else read_text
    corpus = read(source, encoding=encoding)
    if derived.has_own_text:
        counts_from = derived.own_corpus()
    if counts_from is None:
        return derived.relabelled(corpus)
    return derived.relabelled(
        corpus, like=read_text(counts_from, splits=["train"], encoding=encoding)
    )
