"""Recognising dev and test sentences in other text, however that is tokenised or cut."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate

USUAL_REPEATS = 0.2
"""The most of a fair test split that training may share: corpora repeat lines like "Thanks"."""

_NOT_A_LETTER = re.compile(r"-[lr][rsc]b-|[^\w\0]|_")
_TRIVIAL, _TELLING = 7, 16
"""In letters: less than the first never counts as a part, and the second always does."""


class HeldOut:
    """Sentences to keep out of training, which `tokens in held_out` looks for.

    Tokens match if they are one of the sentences, hold one, or are a part of one. Only letters and
    digits are compared, in any case. The shorter text must begin at a token of the longer, and have
    16 letters, or at least 7 and a third of the longer's.
    """

    def __init__(self, sentences: Iterable[Sequence[str]]) -> None:
        self._whole: set[str] = set()
        self._opening: defaultdict[str, set[str]] = defaultdict(set)
        self._holding: defaultdict[str, set[str]] = defaultdict(set)
        for tokens in sentences:
            text, starts = _letters(tokens)
            self._whole.add(text or "".join(tokens))
            self._opening[text[:_TRIVIAL]].add(text)
            for start in starts:
                self._holding[text[start : start + _TRIVIAL]].add(text)

    def __contains__(self, tokens: Sequence[str]) -> bool:
        text, starts = _letters(tokens)
        if (text or "".join(tokens)) in self._whole:
            return True
        for start in starts:
            for held in self._opening.get(text[start : start + _TRIVIAL], ()):
                if text.startswith(held, start) and _tells(held, text):
                    return True
        holding = self._holding.get(text[:_TRIVIAL], ())
        return any(text in held and _tells(text, held) for held in holding)


def _letters(tokens: Sequence[str]) -> tuple[str, Iterable[int]]:
    """Join the tokens' letters and digits, and find where each token starts among them."""
    words = _NOT_A_LETTER.sub("", "\0".join(tokens).casefold()).split("\0")
    return "".join(words), accumulate(map(len, words), initial=0)


def _tells(part: str, whole: str) -> bool:
    """Tell whether a shared part is long enough to be no coincidence."""
    return len(part) >= min(_TELLING, max(_TRIVIAL, len(whole) / 3))
