"""Documents from sentences that have labels or predictions, and one document from many."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import repeat

from auxtag.data.document import Document
from auxtag.formats.annotated.offsets.items import marked
from auxtag.formats.annotated.offsets.words import with_cuts, written_cuts
from auxtag.formats.plumbing.passage import Passage
from auxtag.runtime.spans import Part, Span, Stretch, shifted, spans_in


def document_key(passage: Passage) -> Hashable:
    """Give what the passages of one document share. Where none is marked, each is a document."""
    if passage.origin:
        return passage.origin
    return object() if passage.document is None else passage.document


def document_of(
    passages: Sequence[Passage],
    parts: Iterable[Sequence[Part]],
    *,
    keep_tokens: bool = True,
    scored: bool = False,
) -> Document:
    """Make the document of some sentences, which are its lines unless they were cut from a text.

    Args:
        passages: All the sentences that share a `document_key`.
        parts: The spans of each. One whose label is empty marks what is not known.
        keep_tokens: Whether a text that has no tokens of its own takes those of the passages.
        scored: Whether the parts are predictions whose confidences are kept.
    """
    document = passages[0].origin
    if document:
        cuts = [shifted(passage.offsets, -passage.start) for passage in passages]
    else:
        lines, cuts = [], []
        start = 0
        for line in map(Passage.alone, passages):
            lines.append(line.text)
            cuts.append(shifted(line.offsets, start))
            start += len(line.text) + 1
        document = Document("\n".join(lines), id=passages[0].id)
        keep_tokens = True
    if keep_tokens and not document.tokens:
        document = with_cuts(document, list(filter(None, cuts)))
    spans = spans_in(document.text, zip(cuts, parts, strict=True), scored=scored)
    if scored or all(span.label for span in spans):
        return replace(document, spans=spans)
    return marked(document, ((span.start, span.end, span.label) for span in spans))


def joined(documents: Iterable[Document], starts: Iterable[int] = repeat(0)) -> Document:
    """Put documents in one text. Each begins at its offset in `starts`, or else on a new line."""
    texts: list[str] = []
    cuts: list[Sequence[Stretch]] = []
    spans: list[Span] = []
    end = 0
    for document, start in zip(documents, starts, strict=False):
        earliest = end + 1 if texts else end
        start = max(start, earliest)
        texts += ["\n" * (start - end), document.text]
        cuts += (shifted(offsets, start) for offsets in written_cuts(document))
        spans += (replace(s, start=start + s.start, end=start + s.end) for s in document.spans)
        end = start + len(document.text)
    return with_cuts(Document("".join(texts), spans), cuts)
