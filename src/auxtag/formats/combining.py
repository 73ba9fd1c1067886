"""One corpus from several sources of the main task's labels."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, cast

from auxtag.data.corpus import Corpus, Sentence
from auxtag.data.document import Document
from auxtag.data.excerpts import put_back, start_of
from auxtag.data.labels import count_kinds
from auxtag.data.views import as_documents, documents_of, have_documents, sentences_in
from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.offsets.words import cuts_of
from auxtag.formats.corpora import in_case_of
from auxtag.formats.source import Source
from auxtag.runtime.schemes import IOB2, Scheme, detect_scheme, rewrite, split_label

logger = logging.getLogger(__name__)


def as_sources(given: object) -> list[Any]:
    """List the sources that were given. One may itself be a list of sentences or records."""
    are_several = isinstance(given, list | tuple) and given and all(map(_is_source, given))
    return list(cast(Iterable[Any], given)) if are_several else [given]


def _is_source(item: object) -> bool:
    match item:
        case str() | Path() | Source() | Corpus() | Iterator() | [] | [Sentence() | {}, *_]:
            return True
        case [[_, labels], *_]:
            return not isinstance(labels, str)
    return False


def combined(corpora: Sequence[Corpus], texts: Iterable[Document] = ()) -> Corpus:
    """Join corpora split by split, under the name and in the spelling of the first.

    Args:
        corpora: Corpora in the standard spelling. If any has documents, all become documents, and
            a later one corrects an earlier one where both label a text.
        texts: Unlabelled documents, to which labelled excerpts may belong.
    """
    first, *others = corpora
    documents = [document for document, _ in documents_of(first.train)]
    if not others and all(start_of(document) is None for document in documents):
        return first
    scheme = _scheme_of(first)
    others = [_like(first, other, scheme) for other in others]
    corpora = [first, *others]
    dev = _joined([corpus.dev for corpus in corpora], scheme)
    test = _joined([corpus.test for corpus in corpora], scheme)
    if not any(have_documents(corpus.train) for corpus in corpora):
        train = _joined([corpus.train for corpus in corpora], scheme)
        return replace(first, train=train, dev=dev, test=test)
    sources = ([*corpus.unreviewed, *_documents_in(corpus.train)] for corpus in corpora)
    documents = put_back(sources, texts)
    return replace(
        first,
        train=_viewed(documents),
        dev=dev,
        test=test,
        outside=IOB2.outside,
        unreviewed=tuple(document for document in documents if not document.known),
        project=next(filter(None, (corpus.project for corpus in corpora)), ()),
    )


def _scheme_of(corpus: Corpus) -> Scheme | None:
    if have_documents(corpus.train):
        return IOB2
    return detect_scheme((sentence.labels for sentence in corpus.train), corpus.outside)


def _like(first: Corpus, other: Corpus, scheme: Scheme | None) -> Corpus:
    """Bring a corpus to the letter case of the first, and check that it is of the same task."""
    if scheme is None and have_documents(other.train):
        other = _as_tags(other, first.outside)
    other = in_case_of(first, other)
    has_spans = scheme is not None
    own, theirs = (
        count_kinds(corpus.train, has_spans=has_spans).keys() - {corpus.outside}
        for corpus in (first, other)
    )
    is_plain = _scheme_of(other) is None
    is_marked = bool(count_kinds(other.train, has_spans=False).keys() - {other.outside})
    if (is_marked and is_plain == has_spans) or (own and theirs and own.isdisjoint(theirs)):
        raise AuxtagError(
            f"{other.name}: its labels are not those of {first.name}; name another column, as in "
            "FILE:COLUMN, or give it with --aux if it is another task"
        )
    if theirs - own:
        logger.warning(
            "%s: has %s, which %s never marks; if its text has any, label them there too",
            *(other.name, ", ".join(sorted(theirs - own)[:10]), first.name),
        )
    return other


def _as_tags(corpus: Corpus, outside: str | None) -> Corpus:
    """Read spans as the plain labels of their tokens, which is how a tool gets and gives those."""

    def tags(labels: Sequence[str | None]) -> list[str | None]:
        return [label and (split_label(label)[1] or outside) for label in labels]

    return replace(corpus.relabelled(tags), outside=outside, unreviewed=())


def _joined(parts: Sequence[Sequence[Sentence]], scheme: Scheme | None) -> tuple[Sentence, ...]:
    """Join one split of several sources: as documents if any has them, or else in one scheme."""
    if any(map(have_documents, parts)):
        return _viewed(put_back(map(_documents_in, parts), ()))
    numbers: dict[tuple[int, int], int] = {}
    joined = []
    for place, part in enumerate(parts):
        for sentence in part:
            number = sentence.document
            if number is not None:
                number = numbers.setdefault((place, number), len(numbers))
            labels = tuple(rewrite(sentence.labels, scheme))
            joined.append(Sentence(sentence.tokens, labels, number))
    return tuple(joined)


def _documents_in(sentences: Sequence[Sentence]) -> list[Document]:
    return [document for document, _ in as_documents(sentences)]


def _viewed(documents: Iterable[Document]) -> tuple[Sentence, ...]:
    """Give the sentences of the documents in which some label is known."""
    known = (document for document in documents if document.known)
    viewed = (
        sentences_in(document, cuts_of(document), number) for number, document in enumerate(known)
    )
    return tuple(chain.from_iterable(viewed))
