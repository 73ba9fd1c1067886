"""The table of derived tasks, and the `derive` verb.

A task is a function from its variant (the text after the colon, if any) to a function that takes
the training text and returns a labeller, which gives the labels of a sentence's tokens.
"""

from collections.abc import Callable, Iterable
from pathlib import Path

from auxtag.corpus.data import SPLITS, Corpus, Sentence
from auxtag.corpus.files import read_file
from auxtag.corpus.paths import Location
from auxtag.corpus.sources import Source, as_sentences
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
    corpus = _read_text(source, SPLITS, encoding)
    counted = corpus if counts_from is None else _read_text(counts_from, ["train"], encoding)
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


def _read_text(source: Source, splits: Iterable[str], encoding: str) -> Corpus:
    """The sentences of a source, whose files may have tokens alone."""
    if isinstance(source, Corpus):
        return source
    if not isinstance(source, str | Path):
        return Corpus(name="sentences", train=as_sentences(source))
    location = Location.parse(source)
    paths = location.split_files(splits) if location.is_folder else {"train": location.path}
    read = {split: read_file(path, encoding=encoding).unlabelled() for split, path in paths.items()}
    train, dev, test = (read.get(split, ()) for split in SPLITS)
    return Corpus(name=location.name, train=train, dev=dev, test=test)
