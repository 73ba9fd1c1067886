"""A document: a text with its spans, and with what of it was reviewed."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from operator import itemgetter
from typing import Any

from auxtag.exceptions import AuxtagError
from auxtag.runtime.schemes import Extent
from auxtag.runtime.spans import Span, Stretch


@dataclass(frozen=True, eq=False)
class Document:
    """A text with its spans.

    Offsets count code points of `text`. Spans may nest or cross, and end anywhere.
    """

    text: str
    spans: Sequence[Span] = ()
    _: KW_ONLY
    id: str | int | None = None
    reviewed: Sequence[Stretch] | None = None
    """The stretches that someone has labelled, or `None` for the whole text."""
    tokens: Sequence[Stretch] = ()
    sentence_starts: Sequence[int] = ()
    """Tokens and sentences are its file's, if any. They serve other files; no model reads them."""
    meta: Mapping[str, Any] = field(default_factory=dict)
    """What else its file says of it, which is written back."""
    place: str = ""
    """Where it was read, such as `notes.jsonl, line 3`."""

    def __post_init__(self) -> None:
        stretches = [("span", span.start, span.end) for span in self.spans]
        stretches += [("reviewed stretch", start, end) for start, end in self.reviewed or ()]
        for what, start, end in stretches:
            if not 0 <= start <= end <= len(self.text):
                raise AuxtagError(
                    f"{self.name}: the {what} from {start} to {end} is not within the text, which "
                    f"has {len(self.text):,} characters; correct the offsets"
                )

    @property
    def name(self) -> str:
        """What a message calls it."""
        if self.id is None:
            return self.place or f"the document {self.text[:30]!r}"
        return ", ".join(filter(None, [self.place, f"document {self.id!r}"]))

    @cached_property
    def gold(self) -> list[Span]:
        """The distinct spans that touch a reviewed stretch, by their start."""
        spans = sorted(set(self.spans), key=lambda span: (span.start, -span.end, span.label))
        if self.reviewed is None:
            return spans
        reviewed = merged(self.reviewed)
        return [span for span in spans if touches(reviewed, span.start, span.end)]

    @cached_property
    def known(self) -> list[Stretch]:
        """Where its labels are known, in order: what was reviewed, and each gold span whole."""
        if self.reviewed is None:
            return [(0, len(self.text))]
        return merged([*self.reviewed, *((span.start, span.end) for span in self.gold)])

    def with_spans(self, extents: Iterable[Extent]) -> "Document":
        """Put other spans in place of its own, each given as start, end and label."""
        spans = [Span(start, end, label, self.text[start:end]) for start, end, label in extents]
        return replace(self, spans=spans)


def merged(stretches: Iterable[Stretch]) -> list[Stretch]:
    """Sort stretches, join those that meet, and leave out the empty ones."""
    found: list[Stretch] = []
    for start, end in sorted(stretches, key=itemgetter(0)):
        if found and start <= found[-1][1]:
            last_start, last_end = found[-1]
            found[-1] = last_start, max(end, last_end)
        elif start < end:
            found.append((start, end))
    return found


def touches(stretches: Sequence[Stretch], start: int, end: int) -> bool:
    """Tell whether any of some merged stretches shares a character with this one."""
    place = bisect_right(stretches, start, key=itemgetter(1))
    return place < len(stretches) and stretches[place][0] < end


def covers(stretches: Sequence[Stretch], start: int, end: int) -> bool:
    """Tell whether one of some merged stretches holds all of this one."""
    place = bisect_right(stretches, start, key=itemgetter(1))
    return place < len(stretches) and stretches[place][0] <= start and end <= stretches[place][1]
