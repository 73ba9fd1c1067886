"""The table of derived tasks, and the `derive` verb.

A task is a function from its variant (the text after the colon, if any) to a function that takes
the training text and returns a labeller, which gives the labels of a sentence's tokens.
"""

from collections.abc import Callable, Iterable

from auxtag.corpus.data import Corpus, Sentence
from auxtag.corpus.sources import Source, read_text
from auxtag.errors import AuxtagError
from auxtag.signals.freqbin import Labeller, Tokens, freqbin

Task = Callable[[Iterable[Tokens]], Labeller]

DERIVED_TASKS: dict[str, Callable[[str | None], Task]] = {
    "freqbin": freqbin,
}


def is_derived(name: str) -> bool:
    """Whether `name` is a derived task, such as `freqbin` or `freqbin:skewed10`, and no path."""
    return name.partition(":")[0] in DERIVED_TASKS


def derive_corpus(name: str, main: Corpus) -> Corpus:
    """The main task's sentences in every split, labelled from what its training split shows."""
    return _labelled(name, _task(name), main, main.train)


def derive(
    task: str, source: Source, *, counts_from: Source | None = None, encoding: str = "utf-8"
) -> Corpus:
    """Label the sentences of `source` with a derived task, such as `freqbin:skewed10`.

    Word counts come from the training split of `counts_from`, by default of `source` itself.
    A single file or a list of sentences counts as a training split. Files need no labels.
    """
    fit = _task(task)
    corpus = read_text(source, encoding=encoding)
    if counts_from is None:
        return _labelled(task, fit, corpus, corpus.train)
    counted = read_text(counts_from, splits=["train"], encoding=encoding)
    return _labelled(task, fit, corpus, counted.train)


def _task(name: str) -> Task:
    if not is_derived(name):
        raise AuxtagError(f"no derived task is called {name!r}; give {', '.join(DERIVED_TASKS)}")
    task, colon, variant = name.partition(":")
    return DERIVED_TASKS[task](variant if colon else None)


def _labelled(name: str, fit: Task, corpus: Corpus, training: tuple[Sentence, ...]) -> Corpus:
    if not training:
        raise AuxtagError(
            f"{name} needs a training split to count words in, and there is none; "
            "give a file, or a folder in which one has train in its name"
        )
    label = fit(sentence.tokens for sentence in training)
    train, dev, test = (
        tuple(Sentence(s.tokens, tuple(label(s.tokens)), s.document) for s in split)
        for split in (corpus.train, corpus.dev, corpus.test)
    )
    return Corpus(name=name, train=train, dev=dev, test=test)
