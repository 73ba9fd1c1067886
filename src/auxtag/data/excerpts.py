"""Excerpts: stretches of a document that were labelled by themselves, as suggestions are.

An excerpt has its document's `id`, and its `start` in that document among its other keys.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from auxtag.data.document import Document, covers, merged

START = "start"


def start_of(document: Document) -> int | None:
    """Give an excerpt's offset in its document, or `None` if it is no excerpt."""
    start = str(document.meta.get(START)).removesuffix(".0")  # as a table may write it
    return int(start) if start.isdecimal() and document.id is not None else None


def put_back(labelled: Sequence[Document], texts: Iterable[Document]) -> list[Document]:
    """Make each excerpt a reviewed stretch of its document. One that has none stays as it is.

    Args:
        labelled: Excerpts and whole documents. Of two that label one stretch, the later counts.
        texts: More documents, with no labels. They are read only if an excerpt needs one.
    """
    waiting: dict[str, list[Document]] = {}
    for document in labelled:
        if start_of(document) is not None:
            waiting.setdefault(str(document.id), []).append(document)
    homes: dict[Document, Document] = {}

    def take_in(whole: Document) -> None:
        excerpts = waiting.pop(str(whole.id), [])
        homes.update((excerpt, whole) for excerpt in excerpts if _holds(whole, excerpt))
        others = [excerpt for excerpt in excerpts if excerpt not in homes]
        if others:
            waiting[str(whole.id)] = others

    for document in labelled:
        if start_of(document) is None:
            take_in(document)
    for document in texts if waiting else ():
        take_in(replace(document, reviewed=[]))
        if not waiting:
            break
    found: dict[Document, Document] = {}
    for document in labelled:
        home = homes.get(document, document)
        found[home] = overlaid(found.get(home, home), document)
    return list(found.values())


def overlaid(whole: Document, part: Document) -> Document:
    """Give a document the labels of an excerpt or a copy of it, wherever those are known."""
    if part is whole:
        return whole
    shift = _shift(whole, part)
    known = [(start + shift, end + shift) for start, end in part.known]
    extents = [(s.start, s.end, s.label) for s in whole.gold if not covers(known, s.start, s.end)]
    extents += [(span.start + shift, span.end + shift, span.label) for span in part.gold]
    reviewed = merged([*whole.known, *known])
    is_all = reviewed == [(0, len(whole.text))]
    return replace(whole, reviewed=None if is_all else reviewed).with_spans(sorted(extents))


def _holds(whole: Document, excerpt: Document) -> bool:
    shift = _shift(whole, excerpt)
    return shift >= 0 and whole.text.startswith(excerpt.text, shift)


def _shift(whole: Document, part: Document) -> int:
    """Find where a part begins in a text, which may itself be an excerpt."""
    return 0 if part.text == whole.text else (start_of(part) or 0) - (start_of(whole) or 0)
