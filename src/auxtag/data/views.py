"""Documents as sentences of labelled tokens, and back. No span is lost either way."""

import logging
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from operator import itemgetter

from auxtag.data.corpus import Origin, Sentence, Tokens
from auxtag.data.document import Document, covers, merged, touches
from auxtag.runtime.reading import as_seen
from auxtag.runtime.schemes import IOB2, spans
from auxtag.runtime.spans import Part, Span, Stretch, Stretches, outermost, part_of, spaced
from auxtag.runtime.tokeniser import ATOMS, BARE_ATOMS, Tokeniser, tokenise

logger = logging.getLogger(__name__)

_FEW_HIDDEN = 0.005
"""The share of spans that may be slips of the mouse."""


def sentences_in(
    document: Document,
    cuts: Sequence[Sequence[Stretch]],
    number: int | None = None,
    tokens: Sequence[Tokens] = (),
) -> list[Sentence]:
    """View a document as sentences, each of which keeps its `origin`.

    Args:
        document: Its outermost gold spans give the labels, in IOB2. A token whose label is not
            known gets `None`.
        cuts: The offsets of each sentence's tokens, in order. No sentence is empty.
        number: The sentences' `document`.
        tokens: Those of each sentence, if they are not the text at their offsets.
    """
    if not cuts:
        return []
    shares = list(pairwise([0, *(offsets[0][0] for offsets in cuts[1:]), len(document.text)]))
    tokens = tokens or [
        tuple(unicodedata.normalize("NFC", document.text[a:b]) for a, b in offsets)
        for offsets in cuts
    ]
    sentences = []
    rows = zip(shares, cuts, tokens, placed(document.gold, shares, cuts), strict=True)
    for share, offsets, own, (gold, parts) in rows:
        labels = _labels(document, offsets, parts)
        origin = Origin(document, share, offsets, gold, parts, labels)
        sentences.append(Sentence(own, labels, number, origin))
    return sentences


def placed(
    spans: Iterable[Span], shares: Sequence[Stretch], cuts: Sequence[Sequence[Stretch]]
) -> list[tuple[list[Span], list[Part]]]:
    """Share a document's spans out among some of its sentences.

    Args:
        spans: Those of the document.
        shares: Each sentence's share of the text, in order.
        cuts: The offsets of each sentence's tokens.

    Returns:
        For each sentence, the spans that begin in it and the parts that lie in it.
    """
    found: list[tuple[list[Span], list[Part]]] = [([], []) for _ in shares]
    for span in spans:
        # White space at a span's edge may lie in the sentence before or after it.
        core = span.text.strip() or span.text
        start = span.start + span.text.index(core)
        end = start + len(core)
        first = bisect_right(shares, start, key=itemgetter(1))
        places = range(first, bisect_left(shares, end, key=itemgetter(0)))
        touched = [(place, part_of(start, end, span.label, cuts[place])) for place in places]
        parts = [(place, part) for place, part in touched if part]
        opens = bool(places) and shares[first][0] <= start
        for place, part in parts:
            _, own_parts = found[place]
            offsets = cuts[place]
            is_first = place == parts[0][0]
            is_last = place == parts[-1][0]
            goes_on = not is_last or shares[places[-1]][1] < end
            # A span may take in markup around its tokens, which makes a negative head or tail.
            head = start - offsets[part.first][0] if is_first and opens else 0
            tail = 0 if goes_on else offsets[part.stop - 1][1] - end
            own_parts.append(part._replace(head=head, tail=tail, goes_on=goes_on))
        if opens:
            home = parts[0][0] if parts else first
            own_spans, _ = found[home]
            own_spans.append(span)
    return found


def _labels(
    document: Document, offsets: Sequence[Stretch], parts: Sequence[Part]
) -> tuple[str | None, ...]:
    """Label a sentence's tokens in IOB2, with `None` where nothing is known."""
    labels = IOB2.encode(outermost(parts), len(offsets))
    if document.reviewed is None:
        return tuple(labels)
    marked = {token for part in parts for token in range(part.first, part.stop)}
    return tuple(
        label if token in marked or covers(document.known, *offsets[token]) else None
        for token, label in enumerate(labels)
    )


def have_documents(sentences: Iterable[Sentence]) -> bool:
    """Tell whether there are sentences, and all of them are views of documents."""
    return {sentence.origin is not None for sentence in sentences} == {True}


def documents_of(sentences: Iterable[Sentence]) -> list[tuple[Document, int | None]]:
    """Find the documents that sentences are views of, each with its number.

    Where some of a document's sentences are missing, their text counts as not reviewed.
    """
    found = []
    viewed = ((s.origin, s.document) for s in sentences if s.origin)
    for (document, number), group in groupby(viewed, lambda pair: (pair[0].document, pair[1])):
        shares = merged(origin.share for origin, _ in group)
        if shares != [(0, len(document.text))]:
            overlaps = ((max(a, c), min(b, d)) for a, b in shares for c, d in document.known)
            document = replace(document, reviewed=merged((a, b) for a, b in overlaps if a < b))
        found.append((document, number))
    return found


def as_documents(sentences: Sequence[Sentence]) -> list[tuple[Document, int | None]]:
    """Find the sentences' documents, or else make one of each, with spaces between its tokens."""
    return documents_of(sentences) or [(_spaced(s), s.document) for s in sentences]


def _spaced(sentence: Sentence) -> Document:
    """Make a document of one sentence. Its unlabelled tokens count as not reviewed."""
    text, offsets = spaced(sentence.tokens)
    labelled = (own for own, label in zip(offsets, sentence.labels, strict=True) if label)
    known = merged((start, min(end + 1, len(text))) for start, end in labelled)
    extents = ((offsets[a][0], offsets[b - 1][1], type_) for a, b, type_ in spans(sentence.labels))
    return Document(text, reviewed=known if None in sentence.labels else None).with_spans(extents)


def atoms_for(sentences: Iterable[Sentence]) -> str:
    """Choose the bare atoms if the documents have spans on what a reader's view leaves out."""
    gold = [(d, span) for d, _ in documents_of(sentences) for span in d.gold]
    shown: dict[Document, list[Stretch]] = {}
    for document in dict.fromkeys(document for document, _ in gold):
        reading = as_seen(document.text)
        words = [word.span() for word in re.finditer(r"\S+", reading.text)]
        shown[document] = list(Stretches(reading.given(words)))
    hidden = [d for d, span in gold if not touches(shown[d], span.start, span.end)]
    if len(hidden) > _FEW_HIDDEN * len(gold):
        return BARE_ATOMS
    if hidden:
        logger.warning(
            "%s and %d more spans lie on markup or emoji alone, which the model does not read, so "
            "they count as misses",
            *(f"{hidden[0].name}: a span", len(hidden) - 1),
        )
    return ATOMS


def atom_sentences(
    document: Document, number: int | None = None, tokeniser: Tokeniser = ATOMS
) -> list[Sentence]:
    """View a document as a model reads it, cut by its bare text alone."""
    cuts = tokenise(document.text, tokeniser=tokeniser, place=document.name)
    offsets = [list(cut.offsets) for cut in cuts]
    return sentences_in(document, offsets, number, [cut.tokens for cut in cuts])


def in_atoms(sentences: Iterable[Sentence], tokeniser: Tokeniser) -> tuple[Sentence, ...]:
    """Cut the sentences' documents as a model does, and keep what has a known label."""
    recut = (atom_sentences(*numbered, tokeniser) for numbered in documents_of(sentences))
    return tuple(sentence for sentences in recut for sentence in sentences if any(sentence.labels))
