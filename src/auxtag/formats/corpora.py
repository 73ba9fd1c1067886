"""A corpus from whatever the user has: files, a folder, or documents or sentences in memory."""

import logging
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any, TypeAlias, cast

from auxtag.data.corpus import SPLITS, Corpus, Sentence
from auxtag.data.labels import case_mapping, count_labels, find_outside
from auxtag.data.odd_labels import checked
from auxtag.data.respelling import is_io
from auxtag.data.views import documents_of, have_documents, sentences_in
from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.held import open_records
from auxtag.formats.layers import Layer, corpus_of, read_layers
from auxtag.formats.paths import split_files
from auxtag.formats.plumbing.base import Format
from auxtag.formats.registry import read_file
from auxtag.formats.source import Source, as_source
from auxtag.runtime import limits
from auxtag.runtime.schemes import IOB2, split_label

logger = logging.getLogger(__name__)

InMemory: TypeAlias = Iterable[
    Sentence
    | tuple[Sequence[str], Sequence[str | None]]
    | Mapping[str, Any]
    | tuple[str, Mapping[str, Any]]
]
SourceLike: TypeAlias = str | Path | Source | Corpus | InMemory
"""`PATH[:COLUMN]` for a file or a folder of splits, a corpus, or a list.

A list holds `(tokens, labels)` pairs, or else records and spaCy's `(text, {"entities": ...})`.
"""


def read_corpus(
    source: SourceLike,
    *,
    dev: SourceLike | None = None,
    test: SourceLike | None = None,
    outside: str | None = None,
    encoding: str = "utf-8",
    keep_docstart: bool = False,
    scheme: str | None = None,
) -> Corpus:
    """Read a task's data. Its labels stay as they are written.

    Args:
        source: A file, a folder of splits, a corpus or a list. A single file or a list becomes the
            training split.
        dev: A source that replaces the dev split. Unless it names a column, it reads the same one.
        test: A source that replaces the test split, and finds its column as `dev` does.
        outside: The label that marks nothing, or `"none"`. By default it is found from the labels.
        encoding: The encoding of the files.
        keep_docstart: Whether each `-DOCSTART-` row counts as a sentence.
        scheme: `"IO"` says that labels with no prefix mark spans.
    """
    given = {"train": source, "dev": dev, "test": test}
    corpus = Corpus(name="", train=())
    first = None
    for split, each in given.items():
        part = as_source(each, encoding)
        if part is None:
            continue
        splits = [s for s in SPLITS if s == split or (split == "train" and given[s] is None)]
        if isinstance(part, Source):
            layers = read_layers(replace(part, keep_docstart=keep_docstart), splits, like=first)
            first = first or next(iter(layers.values()), None)
            read = corpus_of(part.title, layers)
        else:
            read = _in_memory(part, is_training=split == "train")
        corpus = read if split == "train" else _with_split(corpus, split, read)
    corpus = replace(
        corpus, dev=_in_case_of_train(corpus, "dev"), test=_in_case_of_train(corpus, "test")
    )

    counts = count_labels(corpus.sentences)
    if not counts:
        raise AuxtagError(f"{corpus.name}: no token has a label; give labelled sentences")
    if outside is None and have_documents(corpus.train or corpus.sentences):
        corpus = replace(corpus, outside=IOB2.outside)  # Also where only spans are known.
    elif outside is not None or corpus.outside is None:
        corpus = replace(corpus, outside=find_outside(counts, outside))
    return checked(corpus, as_io=is_io(scheme))


def read_noisy(source: SourceLike, *, outside: str | None, scheme: str | None) -> Corpus:
    """Read a source's training split, whose labels may also be a model's."""
    if isinstance(source, Source):
        corpus = corpus_of(source.title, read_layers(source, ["train"], takes_predictions=True))
    else:
        corpus = _in_memory(cast(InMemory, source), takes_predictions=True)
    return read_corpus(replace(corpus, dev=(), test=()), outside=outside, scheme=scheme)


def read_labelled(source: SourceLike) -> tuple[Sentence, ...]:
    """Read the sentences of all splits that have been before an annotator or a model."""
    if not isinstance(source, Source):
        return _in_memory(cast(InMemory, source), takes_predictions=True).sentences
    layers = read_layers(source, needs_labels=False, takes_predictions=True)
    return corpus_of(source.title, layers).sentences


def read_text(source: SourceLike, *, splits: Sequence[str] = SPLITS) -> Corpus:
    """Read a source for its tokens, so that its files need no labels."""
    source = as_source(source)
    if not isinstance(source, Source):
        return _in_memory(source, needs_labels=False)
    files = split_files(source, splits)
    sentences = {split: read_file(file).sentences(None) for split, file in files.items()}
    return Corpus.of(source.title, sentences)


def read_scored(source: SourceLike, slot: str | None = None) -> Layer:
    """Read gold labels: of a folder or a corpus, the test split. `slot` is CoNLL-U's column."""
    source = as_source(source)
    if isinstance(source, Corpus):
        return Layer(source.test or source.train)
    if not isinstance(source, Source):
        return Layer(as_sentences(source))
    file = scored_file(source)
    return scored_layer(file, file.layer(source.column or (slot if file.slots else None)))


def scored_file(source: Source) -> Format:
    """Read a file, or a folder's test split."""
    (part,) = split_files(source, ["test"]).values()
    return read_file(part)


def scored_layer(file: Format, name: str) -> Layer:
    """Read a layer that has sentences, though perhaps no label."""
    layer = Layer.of(file, name, needs_labels=False)
    return layer if layer.sentences else Layer.of(file, name)


def name_of(source: SourceLike) -> str:
    """Give what messages call a source."""
    source = as_source(source)
    if isinstance(source, Source):
        return source.title
    return source.name if isinstance(source, Corpus) else "sentences"


def as_sentences(items: InMemory) -> tuple[Sentence, ...]:
    """Read the sentences of a list, which may hold documents."""
    return _in_memory(items).train


def _checked_sentences(items: Iterable[object]) -> tuple[Sentence, ...]:
    """Check sentences held in memory, and normalise their tokens as a file's would be."""
    sentences = []
    for number, item in enumerate(items, 1):
        try:
            if isinstance(item, Sentence):
                sentence = item
            elif isinstance(item, tuple | list) and len(item) == 2:
                sentence = Sentence(item[0], item[1])
            else:
                raise AuxtagError(f"expected a (tokens, labels) pair or a record; got {item!r:.60}")
            limits.check_tokens(sentence.tokens)
        except AuxtagError as error:
            raise AuxtagError(f"sentence {number}: {error}") from None
        if not unicodedata.is_normalized("NFC", " ".join(sentence.tokens)):
            tokens = tuple(unicodedata.normalize("NFC", token) for token in sentence.tokens)
            sentence = replace(sentence, tokens=tokens)
        sentences.append(sentence)
    return tuple(sentences)


def _in_memory(
    source: Corpus | InMemory,
    *,
    needs_labels: bool = True,
    is_training: bool = False,
    takes_predictions: bool = False,
) -> Corpus:
    if isinstance(source, Corpus):
        train, dev, test = (_checked_sentences(getattr(source, split)) for split in SPLITS)
        return replace(source, train=train, dev=dev, test=test)
    items = list(source)
    name = name_of(source)
    file = open_records(items)
    if file is None:
        return Corpus(name=name, train=_checked_sentences(items))
    if not needs_labels:
        return Corpus(name=name, train=file.sentences(None))
    if takes_predictions:
        file.take_as_predictions()
    if is_training:
        file.take_as_training()
    return corpus_of(name, {"train": Layer.of(file, file.layer(None))})


def _with_split(corpus: Corpus, split: str, read: Corpus) -> Corpus:
    """Replace the dev or test split by that of `read`, or by all of it if it has no splits."""
    sentences = getattr(read, split) if read.dev or read.test else read.train
    if not sentences:
        raise AuxtagError(f"{read.name}: has no {split} sentences; give at least one")
    return replace(corpus, dev=sentences) if split == "dev" else replace(corpus, test=sentences)


def in_case_of(first: Corpus, other: Corpus) -> Corpus:
    """Respell a corpus's labels, if they differ from those of the first only in letter case."""
    train, dev, test = (
        _in_case_of_train(replace(first, name=other.name, dev=sentences), "dev", "its")
        for sentences in (other.train, other.dev, other.test)
    )
    return replace(other, train=train, dev=dev, test=test)


def _in_case_of_train(corpus: Corpus, split: str, whose: str = "") -> tuple[Sentence, ...]:
    """Give a split's sentences, with their labels in the letter case of the training split's."""
    sentences: tuple[Sentence, ...] = getattr(corpus, split)
    mapping = case_mapping(_labels_in(sentences), _labels_in(corpus.train))
    if not mapping:
        return sentences
    written, respelt = min(mapping.items())
    logger.warning(
        "%s: %s labels differ from the training labels in case, so %s is read as %s",
        *(corpus.name, whose or f"the {split}", written, respelt),
    )
    if have_documents(sentences) and all(old[0] == new[0] for old, new in mapping.items()):
        return _with_types(sentences, mapping)
    return tuple(
        replace(s, labels=tuple(label and mapping.get(label, label) for label in s.labels))
        for s in sentences
    )


def _labels_in(sentences: Sequence[Sentence]) -> set[str]:
    """Find the labels, and those that spans inside others would have."""
    spans = (span for sentence in sentences if sentence.origin for span in sentence.origin.spans)
    return {*count_labels(sentences), *(f"B-{span.label}" for span in spans)}


def _with_types(sentences: Sequence[Sentence], mapping: Mapping[str, str]) -> tuple[Sentence, ...]:
    """Respell the spans of the sentences' documents, as `mapping` does their labels."""
    types = {split_label(old)[1]: split_label(new)[1] for old, new in mapping.items()}
    origins = (sentence.origin for sentence in sentences if sentence.origin)
    groups = groupby(origins, lambda origin: origin.document)
    found: list[Sentence] = []
    for (document, number), (_, group) in zip(documents_of(sentences), groups, strict=True):
        extents = ((s.start, s.end, types.get(s.label, s.label)) for s in document.spans)
        found += sentences_in(document.with_spans(extents), [o.offsets for o in group], number)
    return tuple(found)
