"""The `derive` verb."""

from functools import partial

from auxtag.data.corpus import Corpus
from auxtag.data.respelling import standardised
from auxtag.exceptions import AuxtagError
from auxtag.formats.corpora import SourceLike, read_corpus, read_text
from auxtag.formats.source import Source, as_source
from auxtag.formats.unlabelled import read_unlabelled
from auxtag.signals.derived import DERIVED_TASKS, Derived
from auxtag.signals.functions import Function


def derive(
    task: str | Function,
    source: SourceLike,
    *,
    counts_from: SourceLike | None = None,
    encoding: str = "utf-8",
) -> Corpus:
    """Label the sentences of `source` with a derived task.

    Args:
        task: A derived task's name, such as `freqbin:skewed10`, or a function from a sentence's
            tokens to their labels.
        source: The sentences. For `pauses` and `sentence-labels`, it is the log or the table.
        counts_from: The source in whose training split words are counted, by default `source`.
            A single file or a list of sentences counts as a training split.
        encoding: The encoding of the files.
    """
    locate = partial(as_source, encoding=encoding)
    source = as_source(source, encoding)
    entry = DERIVED_TASKS.get(task.partition(":")[0]) if isinstance(task, str) else None
    if entry and not entry.fit:
        if counts_from is not None or not isinstance(source, Source):
            raise AuxtagError(f"{task} is made from one file alone; give its path, and no counts")
        return Derived.of(f"{task}:{source.path}", locate).own_corpus()
    derived = Derived.of(task, locate)
    if derived.task.needs_labels:
        if counts_from is not None:
            raise AuxtagError(f"{task} counts no words; leave out --counts-from")
        return derived.relabelled(standardised(read_corpus(source)))
    is_file = isinstance(source, Source) and not source.is_folder
    corpus = read_unlabelled(source) if derived.task.read and is_file else read_text(source)
    if derived.has_own_text:
        counts_from = derived.own_corpus()
    if counts_from is None:
        return derived.relabelled(corpus)
    counted = read_text(as_source(counts_from, encoding), splits=["train"])
    return derived.relabelled(corpus, like=counted)
