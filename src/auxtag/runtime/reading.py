"""A text as its reader sees it, with the way back to the offsets of the text as it was given.

Each step blanks characters out and moves none. Only the last one closes the gaps.
"""

import html
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Indices
from .spans import Stretch
from .wrapping import unwrapped

_HIDDEN = "\0"
"""Stands for a character that is not shown."""
_ABSORBED = "\1"
"""Stands for a character that is shown as a part of the one before it."""

_PICTURES = "\u2300-\u23ff\u2600-\u263f\u2641\u2643-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff"
# The signs of the sexes carry meaning in notes, unless they are dressed as emoji.
_EMOJI = re.compile(rf" ?(?:[{_PICTURES}]|[^\w\s]\ufe0f|\u200d[\u2640\u2642])+(?P<joins>(?=\w))?")
_UNUSUAL = re.compile(r"[^\t-\r -~]")
_IGNORABLE = re.compile(
    "[\u034f\u115f\u1160\u180b-\u180f\u20e3\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
"""Fillers and selectors, which do not show although Unicode calls them letters or marks."""
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
PLAIN_SIGNS = {
    **dict.fromkeys(map(ord, "\u2018\u2019\u201a\u201b\u2032\u02bc"), "'"),
    **dict.fromkeys(map(ord, "\u201c\u201d\u201e\u201f\u2033\u00ab\u00bb"), '"'),
    **dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-"),
}

_TAG = re.compile(
    r"""
    <!-- (?:(?!<!--).)*? --> | <!\w[^<>]*> | <\?xml[^<>]*>
    | <(?P<code>script|style)\b[^<>]*> (?:(?!<(?P=code)).)*? </(?P=code)>
    | <(?P<closes>/)? (?P<name>[a-z][\w:-]{0,30})
      (?P<attributes>(?: \s+ [\w:@.-]+ (?: \s*=\s* (?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+) )? )*+)
      \s* (?P<empty>/)?>
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_BREAKING = frozenset(
    "address article aside blockquote body br caption dd div dl dt figcaption footer h1 h2 h3 h4 "  # noqa: SIM905
    "h5 h6 head header hr html li main nav ol option p pre section table td th title tr ul".split()
)
"""The elements of HTML that start a new line."""
_INLINE = frozenset({"b", "em", "font", "i", "mark", "span", "strong", "sub", "sup", "u"})
_ENTITY = re.compile(r"&(?:[a-zA-Z]\w{1,30}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")

# A mark opens only at the start of a word and closes only at its end, so HLA-B*27 and user_id stay.
# Two stars may do both inside a word, as they must in scripts without spaces.
_EMPHASIS = re.compile(
    r"""
    (?P<open>
        [*_`~=] (?<!\*\*) (?: (?<![^\W_].) | (?<=\*)(?=\*[^\W\d]) )
        (?: (?<=\*)\*{0,2} | (?<=_)_{0,2} | (?<=`)`? | (?<=~)~ | (?<==)= )
    )
    (?P<shown> \S (?: [^\n]{0,300}? \S )?? )
    (?P=open) (?: (?![^\W_]) | (?<=\*\*) )
    """,
    re.VERBOSE,
)
_LINK = re.compile(
    r"""
    (?P<open>!?\[) (?P<shown>[^\[\]\n]{1,300}) \]
    (?: \( (?=[^\s()]*[/.#:]) (?: [^\s()] | \([^\s()]*\) )++ (?: [ ]"[^"\n]*" )? \)
      | (?<=[^\W\d]{2}\]) \[\d+\] )
    """,
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(?=[*_])")
_LINE_MARK = re.compile(
    r"\n[ \t]*(?:#{1,6}[ ]+(?=[^\d\s])|(?:>[ ]?)+(?=[^\d\s=])|[-*+•][ ]+(?=\S))"
)
_MOST_NESTED = 3


class Reading(NamedTuple):
    """Holds a text as it is read, and the way back to the given one."""

    text: str
    places: Indices | None = None
    """Each character's start and end [characters, 2] in the given text, unless none has moved."""

    def given(self, stretches: Indices | Sequence[Stretch]) -> Indices:
        """Turn stretches [n, 2] of this text into those of the given one."""
        offsets = np.asarray(stretches, np.int64).reshape(-1, 2)
        if self.places is None:
            return offsets
        firsts = offsets[:, 0]
        lasts = offsets[:, 1] - 1
        return np.column_stack([self.places[firsts, 0], self.places[lasts, 1]])


def as_seen(text: str, *, plain_signs: bool = True) -> Reading:
    """Join wrapped lines, and leave out markup, emoji and the characters that do not show.

    Args:
        text: The text as it was given.
        plain_signs: Whether typographic quotation marks and dashes become those of a keyboard.
    """
    text = unwrapped(text)
    if _UNUSUAL.search(text):
        text = _TERMINAL_CODE.sub(lambda code: _HIDDEN * len(code[0]), text)
        text = _EMOJI.sub(_in_place_of_emoji, text)
        text = _UNUSUAL.sub(lambda found: _HIDDEN if _is_invisible(found[0]) else found[0], text)
    text = _without_markdown(_without_html(text))
    if plain_signs and not text.isascii():
        text = text.translate(PLAIN_SIGNS)
    if _HIDDEN not in text and _ABSORBED not in text:
        return Reading(text)
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    starts = np.flatnonzero(codes > ord(_ABSORBED))
    possible_ends = np.append(np.flatnonzero(codes != ord(_ABSORBED)), len(text))
    ends = possible_ends[possible_ends.searchsorted(starts, side="right")]
    shown = text.replace(_HIDDEN, "").replace(_ABSORBED, "")
    return Reading(shown, np.column_stack([starts, ends]))


def _is_invisible(character: str) -> bool:
    is_control = unicodedata.category(character) in ("Cc", "Cf") and not character.isspace()
    return is_control or bool(_IGNORABLE.match(character))


def _in_place_of_emoji(emoji: re.Match[str]) -> str:
    """Leave a space only if a word follows at once."""
    shown = "" if emoji["joins"] is None else " "
    return shown.ljust(len(emoji[0]), _HIDDEN)


def _without_html(text: str) -> str:
    if "<" in text:
        closed = {tag["name"].lower() for tag in _TAG.finditer(text) if tag["closes"]}
        text = _TAG.sub(lambda tag: _in_place_of_tag(tag, closed), text)
    return _ENTITY.sub(_in_place_of_entity, text) if "&" in text else text


def _in_place_of_tag(tag: re.Match[str], closed: set[str]) -> str:
    """Keep what only looks like a tag, as in `<unk>` or `a<b and c>d`."""
    name = (tag["name"] or "").lower()
    attributes = tag["attributes"]
    is_marked = tag["empty"] or (name and "=" in attributes)
    is_element = name in closed or name in _BREAKING or name in _INLINE
    is_formula = len(name) == 1 and attributes
    if name and not is_marked and (is_formula or not is_element):
        return tag[0]
    shown = "\n" if name in _BREAKING else ""
    return shown.ljust(len(tag[0]), _HIDDEN)


def _in_place_of_entity(entity: re.Match[str]) -> str:
    shown = html.unescape(entity[0])
    if len(shown) != 1:
        return entity[0]
    if _is_invisible(shown) or _EMOJI.match(shown):
        return _HIDDEN * len(entity[0])
    return shown.ljust(len(entity[0]), _ABSORBED)


def _without_markdown(text: str) -> str:
    text = _LINE_MARK.sub(lambda mark: "\n".ljust(len(mark[0])), f"\n{text}")[1:]
    if "](" in text or "][" in text:
        text = _LINK.sub(_shown_part, text)
    if any(sign in text for sign in "*_`~="):
        for _ in range(_MOST_NESTED):
            text, found = _EMPHASIS.subn(_shown_part, text)
            if not found:
                break
    return _ESCAPE.sub(_HIDDEN, text) if "\\" in text else text


def _shown_part(marked: re.Match[str]) -> str:
    if not any(map(str.isalnum, marked["shown"])):  # such as a ruled line, or a blank to fill in
        return marked[0]
    return (_HIDDEN * len(marked["open"]) + marked["shown"]).ljust(len(marked[0]), _HIDDEN)
