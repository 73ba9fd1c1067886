"""A text with its tokens and sentences as a `Doc` of spaCy."""

from collections.abc import Iterable, Sequence
from typing import Any

from auxtag.runtime.spans import Stretch

ALL_SPANS = "sc"
"""The group that holds every span, also those that `doc.ents` cannot. spaCy's own use it too."""


def spacy_doc(vocab: Any, text: str, cuts: Iterable[Sequence[Stretch]]) -> Any:
    """Build a `Doc` of exactly this text, from the offsets of each sentence's tokens."""
    from spacy.tokens import Doc

    words: list[str] = []
    spaces: list[bool] = []
    starts: list[bool | int | None] = []

    def add(word: str, *, gap: str, opens: bool) -> None:
        if gap.startswith(" ") and words:  # Any other white space is a token.
            spaces[-1] = True
            gap = gap[1:]
        for each, is_first in ((gap, False), (word, opens)):
            if each:
                starts.append(is_first or not words)
                words.append(each)
                spaces.append(False)

    done = 0
    for offsets in cuts:
        for place, (start, end) in enumerate(offsets):
            add(text[start:end], gap=text[done:start], opens=bool(done) and not place)
            done = end
    add("", gap=text[done:], opens=False)
    return Doc(vocab, words=words, spaces=spaces, sent_starts=starts)
