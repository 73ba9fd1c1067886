"""Spans for strings that come without offsets, as a language model lists them."""

import re
import unicodedata
from collections.abc import Iterable

from auxtag.runtime.reading import PLAIN_SIGNS
from auxtag.runtime.spans import Span, Stretch

_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af]")
"""Scripts in which a name may end at any character."""


def find_strings(
    text: str, strings: Iterable[tuple[str, str]]
) -> tuple[list[Span], list[tuple[str, str]]]:
    """Give each string one of its occurrences in a text.

    A string takes the next occurrence after the string before it, or else the first that is free.
    It lies inside or on another string only if it stands nowhere by itself.

    Args:
        text: Where to look.
        strings: Each string with its label, best in the order of the text.

    Returns:
        The spans in the order of the text, and the pairs for which no occurrence was left.
    """
    pairs = list(strings)
    places = {string: occurrences(text, string) for string, _ in pairs}
    everywhere = {place for found in places.values() for place in found}
    taken: dict[Stretch, list[str]] = {}
    missing = []
    cursor = 0

    def rank(place: Stretch) -> tuple[bool, bool, bool]:
        start, end = place
        is_inside = any(a <= start and end <= b for a, b in everywhere - {place})
        return place in taken, is_inside, start < cursor

    for string, label in pairs:
        free = [place for place in places[string] if label not in taken.get(place, ())]
        if free:
            place = min(free, key=rank)
            taken.setdefault(place, []).append(label)
            cursor = place[1]
        else:
            missing.append((string, label))
    spans = [Span(a, b, label, text[a:b]) for a, b in sorted(taken) for label in taken[a, b]]
    return spans, missing


def occurrences(text: str, string: str) -> list[Stretch]:
    """Find a string as whole words, and failing that in any letter case.

    All white space is alike, and so are straight and typographic quotation marks and dashes.
    """
    text, string = text.translate(PLAIN_SIGNS), string.translate(PLAIN_SIGNS)
    forms = dict.fromkeys([string, *(unicodedata.normalize(f, string) for f in ("NFC", "NFD"))])
    pattern = "|".join(r"\s+".join(map(re.escape, form.split())) for form in forms)
    for flags in (re.NOFLAG, re.IGNORECASE) if string.strip() else ():
        found = [match.span() for match in re.finditer(pattern, text, flags)]
        found = [(a, b) for a, b in found if not (cuts_word(text, a) or cuts_word(text, b))]
        if found:
            return found
    return []


def cuts_word(text: str, edge: int) -> bool:
    """Tell whether an offset lies between two letters or two digits."""
    pair = text[max(edge - 1, 0) : edge + 1]
    return len(pair) == 2 and (pair.isalpha() or pair.isdecimal()) and not _UNSPACED.search(pair)
