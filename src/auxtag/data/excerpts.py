"""Excerpts: stretches of a document that were labelled by themselves, as suggestions are.

An excerpt has its document's `id`, and its `start` in that document among its other keys.
"""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from auxtag.data.document import Document, merged, touches

logger = logging.getLogger(__name__)

START = "start"


def start_of(document: Document) -> int | None:
    """Give an excerpt's offset in its document, or `None` if it is no excerpt."""
    start = str(document.meta.get(START)).removesuffix(".0")  # as a table may write it
    return int(start) if start.isdecimal() and document.id is not None else None


def put_back(sources: Iterable[Sequence[Document]], texts: Iterable[Document]) -> list[Document]:
    """Make each excerpt a reviewed stretch of its document. One that has none stays as it is.

    Args:
        sources: Each one's excerpts and whole documents. Of two that label one stretch, the later
            counts. So does a later source's copy of a text.
        texts: More documents, with no labels. They are read only if an excerpt needs one.
    """
    labelled: list[Document] = []
    homes: dict[Document, Document] = {}
    by_text: dict[str, Document] = {}
    for documents in sources:
        labelled += documents
        homes |= {each: by_text[each.text] for each in documents if each.text in by_text}
        by_text = {document.text: document for document in documents} | by_text
    placed = _places(labelled, texts)
    for excerpt, (whole, _) in placed.items():
        homes[excerpt] = by_text.setdefault(whole.text, whole)
    found: dict[Document, Document] = {}
    for document in labelled:
        home = homes.get(document, document)
        shift = placed[document][1] if document in placed else 0
        found[home] = _overlaid(found.get(home, home), document, shift)
    return list(found.values())


def _places(
    labelled: Sequence[Document], texts: Iterable[Document]
) -> dict[Document, tuple[Document, int]]:
    """Find the text that holds each excerpt, which may be a longer one, and its offset there."""
    waiting: dict[str, list[Document]] = {}
    for document in labelled:
        if start_of(document) is not None:
            waiting.setdefault(str(document.id), []).append(document)
    places: dict[Document, tuple[Document, int]] = {}
    if not waiting:
        return places
    wholes = (document for document in labelled if start_of(document) is None)
    for whole in chain(wholes, (replace(text, reviewed=[]) for text in texts)):
        for excerpt in waiting.pop(str(whole.id), []):
            shift = (start_of(excerpt) or 0) - (start_of(whole) or 0)
            if shift >= 0 and whole.text.startswith(excerpt.text, shift):
                places[excerpt] = whole, shift
            else:
                waiting.setdefault(str(whole.id), []).append(excerpt)
        if not waiting:
            return places
    alone = f"{sum(map(len, waiting.values())):,}"
    logger.info("%s excerpts are learnt by themselves, since their documents were not found", alone)
    return places


def _overlaid(whole: Document, part: Document, shift: int) -> Document:
    """Give a document the labels of a part that begins at `shift`, wherever those are known.

    An earlier span that reaches out of the part goes, and the rest of its text is then unknown.
    """
    if part is whole:
        return whole
    known = [(start + shift, end + shift) for start, end in part.known]
    gone = {span for span in whole.gold if touches(known, span.start, span.end)}
    extents = [(s.start, s.end, s.label) for s in whole.gold if s not in gone]
    extents += [(span.start + shift, span.end + shift, span.label) for span in part.gold]
    edges = [0, *chain(*merged((span.start, span.end) for span in gone)), len(whole.text)]
    between = list(zip(edges[::2], edges[1::2], strict=True))
    kept = [(max(a, c), min(b, d)) for a, b in whole.known for c, d in between]
    reviewed = merged([*(stretch for stretch in kept if stretch[0] < stretch[1]), *known])
    is_all = reviewed == [(0, len(whole.text))]
    return replace(whole, reviewed=None if is_all else reviewed).with_spans(sorted(extents))
