"""A document's words and sentences, for `read_corpus` and for the formats that need tokens.

They are its file's own, or else found by rule. Tokens are then cut at each span's edges, and no
sentence ends inside a span, so that labels can spell the spans. No model reads this view.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from operator import itemgetter

from auxtag.data.document import Document, merged, touches
from auxtag.formats.plumbing.lines import BLANKS
from auxtag.runtime import limits
from auxtag.runtime.errors import TextError
from auxtag.runtime.rules import Rules
from auxtag.runtime.spans import Stretch
from auxtag.runtime.tokeniser import tokenise

Cuts = Sequence[Sequence[Stretch]]
"""The offsets of each sentence's tokens."""

_RULES = Rules(joints=Rules().joints - {"a-a", "0-a"})
"""People mark the `Oslo` of `Oslo-based`, so a hyphen before a letter is a token."""
_WORD = re.compile(f"[^{BLANKS}]+")


def cuts_of(document: Document) -> Cuts:
    """Cut a document into sentences of words that fit its spans."""
    text = document.text
    tokens = list(document.tokens)
    starts = document.sentence_starts
    if not (tokens and starts):
        found = [cut.offsets for cut in tokenise(text, tokeniser=_RULES, place=document.name)]
        tokens = tokens or list(chain.from_iterable(found))
        starts = starts or [offsets[0][0] for offsets in found]
    spans = [stripped(text, span.start, span.end) for span in document.spans]
    missed = merged(span for span in spans if not touches(tokens, *span))
    if missed:
        tokens = sorted(tokens + [w.span() for at in missed for w in _WORD.finditer(text, *at)])
    for edge in chain.from_iterable(spans):
        _cut_at(edge, tokens, text)
    inside = merged((start + 1, end) for start, end in spans)
    cuts = _grouped(tokens, (start for start in starts if not touches(inside, start, start + 1)))
    if document.tokens or spans:
        _check_limits(document, cuts)
    return cuts


def written_cuts(document: Document) -> Cuts:
    """Cut a document that is to be written. One that is past a limit is cut at blanks alone."""
    try:
        return cuts_of(document)
    except TextError:
        return [[word.span() for word in _WORD.finditer(document.text)]]


def with_cuts(document: Document, cuts: Cuts) -> Document:
    """Give a document these tokens and sentences as its own."""
    starts = [offsets[0][0] for offsets in cuts]
    return replace(document, tokens=list(chain.from_iterable(cuts)), sentence_starts=starts)


def stripped(text: str, start: int, end: int) -> Stretch:
    """Leave out the blanks at a stretch's edges. One of blanks alone becomes empty."""
    written = text[start:end]
    start += len(written) - len(written.lstrip(BLANKS))
    return start, start + len(written.strip(BLANKS))


def _cut_at(edge: int, tokens: list[Stretch], text: str) -> None:
    """Split in two the token, if any, that an offset lies inside."""
    place = bisect_right(tokens, edge, key=itemgetter(1))
    if place < len(tokens) and tokens[place][0] < edge:
        start, end = tokens[place]
        tokens[place : place + 1] = stripped(text, start, edge), stripped(text, edge, end)


def _grouped(tokens: Sequence[Stretch], starts: Iterable[int]) -> Cuts:
    """Open a sentence at each token that begins at one of `starts`."""
    firsts = {0, len(tokens)}
    for start in starts:
        place = bisect_left(tokens, (start, 0))
        if place < len(tokens) and tokens[place][0] == start:
            firsts.add(place)
    return [tokens[first:stop] for first, stop in pairwise(sorted(firsts))]


def _check_limits(document: Document, cuts: Cuts) -> None:
    for offsets in cuts:
        if offsets[-1][1] - offsets[0][0] > limits.TOKEN_CHARACTERS:  # The lower limit.
            limits.check_tokens([document.text[a:b] for a, b in offsets], document.name)
