"""Whole corpora from one spelling or scheme of spans into another."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import get_args

from auxtag.data.corpus import Corpus, Sentence
from auxtag.data.labels import count_labels, find_outside
from auxtag.data.views import have_documents
from auxtag.exceptions import AuxtagError
from auxtag.runtime.schemes import Scheme, SchemeName, detect_scheme, rewrite, spans, split_label
from auxtag.runtime.spellings import IO, STANDARD, Spelling, find_spelling, has_spans

logger = logging.getLogger(__name__)

Labels = Sequence[str | None]

SCHEMES: dict[str, tuple[SchemeName, Spelling]] = {
    **{name: (name, STANDARD) for name in get_args(SchemeName)},
    "BIO": ("IOB2", STANDARD),
    "IOBES": ("BIOES", STANDARD),
    "BILUO": ("BILOU", STANDARD),
    "BMES": ("BIOES", Spelling(letters="BMES")),
    "IO": ("IOB1", IO),
}
"""The schemes that a corpus can be written in, by their names in upper case."""


def is_io(scheme: str | None) -> bool:
    """Tell whether `--scheme` asks for labels to be read as IO. Any other scheme is an error."""
    if scheme is not None and scheme.upper() != "IO":
        raise AuxtagError(
            f"--scheme takes only IO here, not {scheme!r}; leave it out, since the labels "
            "themselves show any other scheme"
        )
    return scheme is not None


def standardised(corpus: Corpus, *, as_io: bool = False, like: Spelling = STANDARD) -> Corpus:
    """Rewrite a corpus's spans in the standard spelling, and keep the former as its `spelling`.

    Args:
        corpus: Its labels are as the source wrote them.
        as_io: Whether each run of one type is a span.
        like: The spelling to assume if the labels are too few to show their own.
    """
    labels = count_labels(corpus.sentences)
    outside = corpus.outside
    found = find_spelling(labels)
    spelling = like if found == STANDARD and not has_spans(labels) else found
    if spelling != STANDARD:
        corpus = corpus.relabelled(lambda labels: spelling.read(labels, outside))
        corpus = replace(corpus, spelling=spelling, outside="O" if outside == "*" else outside)
    if not as_io or corpus.spelling == IO or have_documents(corpus.sentences):
        return corpus
    if has_spans(labels):
        corpus = corpus.relabelled(lambda labels: [split_label(a)[1] or a for a in labels])
    return replace(corpus.relabelled(lambda labels: IO.read(labels, corpus.outside)), spelling=IO)


def respelt(
    sentences: Sequence[Sentence], scheme: str, name: str, *, is_task: bool = True
) -> tuple[Sentence, ...] | None:
    """Write the same spans in another scheme.

    Args:
        sentences: Their spans may be in any scheme and spelling.
        scheme: A key of `SCHEMES`, in any case.
        name: What messages call the sentences.
        is_task: Whether the labels are those of the task. Plain ones are then read as IO, if they
            have an outside label.

    Returns:
        The sentences with their new labels, or `None` if the labels are plain.
    """
    counts = count_labels(sentences)
    scheme_name, spelling = SCHEMES[scheme.upper()]
    corpus = Corpus(name=name, train=tuple(sentences), outside=find_outside(counts))
    as_io = is_task and corpus.outside is not None and not has_spans(counts)
    corpus = standardised(corpus, as_io=as_io)
    old = detect_scheme((s.labels for s in corpus.train), corpus.outside)
    if not old:
        return corpus.train if as_io else None  # Every token is outside.
    if as_io and spelling != IO:
        logger.info("%s: the labels are read as IO, so each run of one label is a span", name)
    new = Scheme(scheme_name, old.outside, old.lower)
    if corpus.spelling.form == "B" and spelling != IO:  # Untyped spans stay so.
        spelling = replace(spelling, form="B")
    if spelling == IO:
        joined = sum(_neighbours(s.labels) for s in corpus.train)
        if joined:
            logger.warning("%s: IO joins %d spans to a neighbour of the same type", name, joined)
    return corpus.relabelled(_writer(new, spelling)).train


def _writer(scheme: Scheme, spelling: Spelling) -> Callable[[Labels], Labels]:
    return lambda labels: [label and spelling.write(label) for label in rewrite(labels, scheme)]


def _neighbours(labels: Labels) -> int:
    """Count the spans that begin just where one of the same type ends."""
    found = spans(labels)
    starts = {(start, type_) for start, _, type_ in found}
    ends = {(end, type_) for _, end, type_ in found}
    return len(starts & ends)
