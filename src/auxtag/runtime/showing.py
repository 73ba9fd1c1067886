"""Lists of spans that a notebook shows in their texts."""

import zlib
from collections.abc import Iterable
from html import escape
from itertools import pairwise

from .spans import Span

_MOST_TEXTS = 20
_MOST_CHARACTERS = 20_000


class Spans(list[Span]):
    """The spans of one text."""

    def __init__(self, spans: Iterable[Span] = (), text: str = "") -> None:
        super().__init__(spans)
        self.text = text

    def _repr_html_(self) -> str:
        """Colour each stretch by the shortest span that covers it, and name each where it ends."""
        text = self.text[:_MOST_CHARACTERS]
        spans = sorted((s for s in self if s.end <= len(text)), key=lambda s: s.end - s.start)
        edges = sorted({0, len(text), *(edge for s in spans for edge in (s.start, s.end))})
        written = []
        for start, end in pairwise(edges):
            around = [span for span in spans if span.start <= start and end <= span.end]
            shown = escape(text[start:end])
            written.append(_marked(shown, around[0].label) if around else shown)
            for label in (span.label for span in around if span.end == end):
                written.append(_marked(f"<sub><b> {escape(label)}</b></sub>", label))
        if text != self.text:
            written.append("…")
        # The classes keep a notebook from reading text between dollar signs as a formula.
        return (
            '<div class="tex2jax_ignore mathjax_ignore" style="white-space:pre-wrap;'
            f'line-height:1.9">{"".join(written)}</div>'
        )


class TaggedTexts(list[list[Span]]):
    """The spans of each of several texts."""

    def _repr_html_(self) -> str:
        shown = [own._repr_html_() for own in self[:_MOST_TEXTS] if isinstance(own, Spans)]
        if len(self) > len(shown):
            shown.append(f"<p>and {len(self) - len(shown):,} more texts</p>")
        return "<hr>".join(shown)


def _marked(html: str, label: str) -> str:
    hue = zlib.crc32(label.encode(errors="replace")) % 360
    return f'<mark style="background:hsl({hue},80%,85%);color:black">{html}</mark>'
