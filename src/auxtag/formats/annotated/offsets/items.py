"""A reader's draft of a document, with its offsets as the file counts them."""

import unicodedata
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, NamedTuple

from auxtag.data.document import Document, merged, touches
from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.offsets.words import stripped
from auxtag.runtime.spans import ScoredSpan, Span, Stretch

Record = dict[str, Any]
"""An object of JSON."""

REVIEWED = "reviewed"
DOCUMENT_IDS = ("doc_id", "document_id")
"""The keys that name the larger document of which a text is a part."""
REJECTED = "has spans that were rejected or not submitted, which are left out"


class Mark(NamedTuple):
    """A stretch of a text. One without a label is a token, or is not known to be any span."""

    start: int
    end: int
    label: str | None = None
    quote: str | None = None
    """What the file says stands there."""
    gaps: tuple[int, ...] = ()
    """The start and the end of each gap in a discontinuous span."""
    line: int = 0
    """The number of its line in the file, if it has one of its own."""

    @property
    def parts(self) -> list[Stretch]:
        """The stretches between its gaps, as the file lists them."""
        edges = (self.start, *self.gaps, self.end)
        return list(zip(edges[::2], edges[1::2], strict=True))

    def stretches(self, text: str) -> list[Stretch]:
        """Join the parts that only white space separates, as brat breaks a span at a line's end."""
        found: list[Stretch] = []
        for start, end in sorted(self.parts):
            if found and not text[found[-1][1] : start].strip():
                start, before = found.pop()
                end = max(end, before)
            found.append((start, end))
        return found


@dataclass(eq=False)
class Item:
    """What an annotator is shown at once: a sentence, a paragraph or a document."""

    text: str
    layers: Mapping[str, Sequence[Mark]] = field(default_factory=dict)
    _: KW_ONLY
    id: str | int | None = None
    place: str = ""
    number: int = 0
    """Its place among the items of its file, from 0."""
    tokens: Sequence[Mark] = ()
    starts: Collection[int] = ()
    """Its tokens and the offsets at which its sentences start, if the file has them."""
    is_joined: bool = False
    """Whether its file has only the tokens, of which the text was made."""
    meta: Record = field(default_factory=dict)
    reviewed: Sequence[Mark] | None = None
    """What `meta` says was reviewed, once that has been checked."""
    is_partial: bool = False
    """Whether nothing is known around its spans. With no spans, it is not annotated."""
    may_be_unseen: bool = False
    """Whether it has no span, in a tool that says the same of a text that nobody has opened."""
    left_out: str = ""
    """Why it is no part of a corpus, such as `rejected`."""
    doubt: str = ""
    """Why it counts as not reviewed, though it has a list of spans."""
    fault: str = ""
    """Why its text cannot be read. That is an error, unless a whole collection is being tagged."""
    key: Hashable = None
    """The same for all annotations of one text."""
    time: float = 0
    """When it was annotated, if its file says so."""
    question: str | None = None
    """What it answers, if it may be one of several passes over its text, which add up."""
    is_repeated: bool = False
    """Whether another annotation of its text was set aside."""
    unread: Collection[str] = ()
    """The kinds of annotation that it has besides spans, such as `relations`."""
    notices: Sequence[str] = ()
    """What its reader says about spans that it left out."""

    @property
    def name(self) -> str:
        """What a message calls it."""
        return self.place if self.id is None else f"{self.place}, document {self.id!r}"

    def document(self, layer: str | None) -> Document:
        """Make the document of one layer, or of none. Offsets must be in code points by now."""
        marks = self.layers.get(layer, ()) if layer else ()
        extents = [(*at, mark.label) for mark in marks for at in mark.stretches(self.text)]
        reviewed = None if self.reviewed is None else [(m.start, m.end) for m in self.reviewed]
        if self.is_partial:
            reviewed = merged([*(reviewed or ()), *((start, end) for start, end, _ in extents)])
        document = Document(
            self.text,
            id=self.id,
            reviewed=reviewed,
            tokens=self._words(),
            sentence_starts=sorted(self.starts),
            meta=self.meta,
            place=self.place,
        )
        filled = ((a, b, label) for a, b, label in extents if not is_blank(self.text, a, b))
        return marked(document, filled)

    def _words(self) -> list[Stretch]:
        """Give its tokens without blanks, of which spaCy makes tokens."""
        words: list[Stretch] = []
        for token in self.tokens:
            start, end = stripped(self.text, token.start, token.end)
            if start < end and words and start < words[-1][1]:
                raise AuxtagError(
                    f"{self.name}: the token {self.text[start:end][:40]!r} starts before the one "
                    "before it ends; put the tokens in order, or remove them all"
                )
            if start < end:
                words.append((start, end))
        return words


def marked(document: Document, extents: Iterable[tuple[int, int, str | None]]) -> Document:
    """Give a document these spans. One with no label makes its stretch unreviewed instead."""
    distinct = dict.fromkeys(extents)
    document = document.with_spans((start, end, label) for start, end, label in distinct if label)
    unknown = merged((start, end) for start, end, label in distinct if not label)
    if not unknown:
        return document
    edges = [0, *(edge for stretch in unknown for edge in stretch), len(document.text)]
    others = list(zip(edges[::2], edges[1::2], strict=True))
    kept = [(max(a, c), min(b, d)) for a, b in document.known for c, d in others]
    kept += [(s.start, s.end) for s in document.gold if touches(unknown, s.start, s.end)]
    return replace(document, reviewed=merged((start, end) for start, end in kept if start < end))


def confidence_in(span: Span, *keys: str) -> Record:
    """Give a span's confidence under each of these keys, if it has one."""
    has_one = isinstance(span, ScoredSpan) and span.confidence is not None
    return dict.fromkeys(keys, span.to_dict()["confidence"]) if has_one else {}


def is_blank(text: str, start: int, end: int) -> bool:
    """Tell whether a stretch of a text is empty, or has only blanks."""
    start, end = stripped(text, start, end)
    return start == end


def label_of(text: str) -> str | None:
    """Strip a label and put it in normal form C. A blank one becomes `None`."""
    return unicodedata.normalize("NFC", text.strip()) or None


def reviewed_in(item: Item) -> list[Mark] | None:
    """Read the stretches that an item's record lists as reviewed, if it has that key."""
    stretches = item.meta.get(REVIEWED)
    if stretches is None or stretches is True:
        return None
    if stretches is False:
        return []
    if not (isinstance(stretches, list | tuple) and all(map(_is_stretch, stretches))):
        raise AuxtagError(
            f"{item.name}: expected {REVIEWED!r} as a list of starts and ends, such as [[0, 26]], "
            f"but found {stretches!r:.40}; mend it, or give true if the whole text was reviewed"
        )
    return [Mark(int(start), int(end)) for start, end in stretches]


def _is_stretch(value: object) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2 and all(map(is_whole, value))


def is_whole(number: object) -> bool:
    """Tell whether a value is an offset. pandas writes one as `3.0`."""
    return type(number) is int or (isinstance(number, float) and number.is_integer())
