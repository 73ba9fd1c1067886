"""Rules that split a line into sentences and tokens, in linear time and with Python alone.

Stored models hold such rules, so what the fields mean must not change.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, TypeAlias

from .errors import AuxtagError
from .keys import as_keys, key_of

Offsets: TypeAlias = list[tuple[int, int]]

LONGEST_WORD, LONGEST_CLITIC = 20, 7
"""Words and clitics of more characters have no effect in the rules."""

Words: TypeAlias = frozenset[str | int]
"""Words, or their keys. Only the keys are stored."""

_OF_WORDS = ("words", "prefixes", "suffixes", "abbreviations")
_LONG_SENTENCE = 100
_JOINTS = frozenset(
    {f"{left}{sign}{right}" for left in "a0" for sign in "-_@" for right in "a0"}
    | {"a'a", "0'a", "a.a", "a&a", "0.0", "0,0", "0:0", "0/0", " @a", " #a"}
)
_ABBREVIATIONS = frozenset(
    "Mr Mrs Ms Dr Prof St Mt Jr Sr Gen Gov Sen Rep Rev Lt Col Capt Sgt Inc Corp Co Ltd Bros Ph.D "  # noqa: SIM905
    "Jan Feb Aug Sept Oct Nov Dec etc vs pp al".split()
)
_EMOTICONS = frozenset({":)", ":(", ";)", ":-)", ":-(", ";-)", ":D", ":P", "<3"})
_UNSPACED = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
_URL = re.compile(r"(?:https?://|www\.)[!-~]*[0-9A-Za-z/=_]")
_INITIALS = re.compile(r"(?:[^\W\d_]\.)+")
_CLITIC_SIGN = re.compile("['\u2019]|-[^\\W\\d]")
_ONE_SIGN = re.compile(r"['-]\w+|\w[\w.-]*[.-]")
_ENDS = tuple("!?。！？।؟۔።")  # noqa: RUF001
_BEFORE = {"a": "(?<=[am.])", "0": "(?<=0)", " ": "(?<![a0m])"}
_AFTER = {"a": "(?=a)", "0": "(?=0)", " ": "(?![a0m])"}


@dataclass(frozen=True)
class Rules:
    """A way of splitting text. The defaults suit English and most languages with spaces.

    White space always ends a token. Between spaces, a token is a run of letters, digits and
    combining marks, or else one character, unless a field allows a longer one. A line whose last
    full stop stands alone is likely made of tokens, so there `No.`, `non-` and `'em` stay whole.
    """

    joints: frozenset[str] = _JOINTS
    """Signs that stay in a word, between `a` for a letter, `0` for a digit or a space for neither.

    So `a-a` keeps `long-term` whole, and `0% ` keeps `5%`.
    """
    runs: frozenset[str] = frozenset(".-!?*_=+~<>`'")
    """Signs whose repeats are one token."""
    words: Words = _EMOTICONS | {f"{word}." for word in _ABBREVIATIONS}
    """Tokens that are kept whole, of which the longest that fits is taken."""
    prefixes: Words = frozenset()
    suffixes: Words = frozenset({"n't", "'s", "'re", "'ve", "'ll", "'d", "'m"})
    """Clitics in lower case, with an apostrophe or hyphen, cut off a word's start and end."""
    initials: bool = True
    """Whether `J.` and `e.g.` keep their full stops."""
    urls: bool = True
    """Whether a web address is one token."""
    only_spaces: bool = False
    """Whether nothing but white space ends a token."""
    characters: bool = False
    """Whether each character is a token."""
    abbreviations: Words = _ABBREVIATIONS
    """Words after which a full stop ends no sentence, even where it is a token of its own."""
    uncut: int = 0
    """A line of up to so many tokens is one sentence."""
    lower_case: bool = False
    """Whether any word may open a sentence. If not, only a capital does, or follows a long one."""
    as_seen: bool = False
    """Whether they are applied to the text that a reader sees, with wrapped lines joined."""
    plain_signs: bool = False
    """Whether typographic quotation marks and dashes in that text become those of a keyboard."""

    def to_json(self) -> dict[str, Any]:
        """Give the fields as JSON values, with keys in place of words."""
        values = asdict(self) | self._keys
        return {k: sorted(v) if isinstance(v, frozenset) else v for k, v in values.items()}

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> "Rules":
        """Read what `to_json` gave, and refuse a field that is unknown or of the wrong form."""
        defaults = cls().to_json()
        for name, value in values.items():
            fits = name in defaults and type(value) is type(defaults[name])
            if fits and name in _OF_WORDS:
                fits = all(isinstance(item, str | int) for item in value)
            elif fits and isinstance(value, list):
                form = "[a0 ].[a0 ]" if name == "joints" else "."
                fits = all(isinstance(item, str) and re.fullmatch(form, item) for item in value)
            if not fits:
                raise AuxtagError(
                    f"the rules of splitting cannot have {name!r} as {value!r:.60}; give them as "
                    "they were saved, or upgrade auxtag if a newer one saved them"
                )
        given: dict[str, Any] = {k: frozenset(v) for k, v in values.items() if isinstance(v, list)}
        return cls(**{**values, **given})

    def split(self, line: str) -> list[Offsets]:
        """Find the start and the end of each token, for each sentence of a line."""
        offsets: Offsets = []
        is_spaced = line.rstrip().endswith(" .") and not self.characters
        for chunk in re.finditer(r"\S+", line):
            if is_spaced and _ONE_SIGN.fullmatch(chunk[0]):
                offsets.append(chunk.span())
                continue
            start = chunk.start()
            for token in self.tokens(chunk[0]):
                end = start + len(token)
                offsets.append((start, end))
                start = end
        if len(offsets) <= self.uncut:
            return [offsets] if offsets else []
        starts = [0, *self._sentence_starts(line, offsets)]
        return [offsets[first:stop] for first, stop in pairwise([*starts, len(offsets)])]

    def tokens(self, chunk: str) -> Iterator[str]:
        """Cut a stretch of text that has no white space into tokens."""
        if self.characters:
            yield from chunk
            return
        if self.only_spaces or (chunk.isascii() and chunk.isalnum()):
            yield chunk
            return
        shape = shape_of(chunk)
        start = 0
        token, rest = self._patterns
        while start < len(chunk):
            url = _URL.match(chunk, start) if self.urls else None
            if url:
                end = url.end()
                yield url[0]
            else:
                least = _end(token, shape, start)
                end = self._longer(chunk, shape, start, least)
                if end > least and shape[start] in "a0":
                    end = _end(rest, shape, end)  # As in "U.S.-based".
                yield from self._without_clitics(chunk[start:end])
            start = end

    @cached_property
    def _keys(self) -> dict[str, frozenset[int]]:
        return {name: frozenset(as_keys(getattr(self, name))) for name in _OF_WORDS}

    def _has(self, field: str, word: str) -> bool:
        return key_of(word) in self._keys[field]

    @cached_property
    def _patterns(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        """The patterns for the shape of a token, and for that of what joints add to a word."""
        joints = [_BEFORE[j[0]] + re.escape(j[1]) + _AFTER[j[2]] for j in sorted(self.joints)]
        joint = "|".join(joints) or "(?!)"
        runs = "".join(f"{re.escape(sign)}{{2,}}m*|" for sign in sorted(self.runs))
        token = f"{runs}(?:[a0m]+|{joint})+|.m*"
        return re.compile(token), re.compile(f"(?:(?:{joint})[a0m]*)*")

    def _longer(self, chunk: str, shape: str, start: int, least: int) -> int:
        """Find the end of the longest known word or initials at `start`, or else give `least`."""
        found = _INITIALS.match(chunk, start) if self.initials else None
        if found and (len(found[0]) > 2 or (found[0].isupper() and found[0] != "I.")):
            least = max(least, found.end())
        for end in range(min(len(chunk), start + LONGEST_WORD), least, -1):
            after = shape[end : end + 1] or " "
            if after == "m" or (after in "a0" and shape[end - 1] in "a0"):
                continue
            word = plain(chunk[start:end])
            is_clitic = self._has("suffixes", word.lower()) or self._has("prefixes", word.lower())
            if is_clitic or self._has("words", word):
                return end
        return least

    def _without_clitics(self, token: str) -> Iterator[str]:
        if _CLITIC_SIGN.search(token) and not self._has("words", plain(token)):
            sizes = range(min(len(token) - 1, LONGEST_CLITIC), 1, -1)
            size = next((n for n in sizes if self._has("prefixes", plain(token[:n]).lower())), 0)
            if size:
                yield token[:size]
                token = token[size:]
            size = next((n for n in sizes if self._has("suffixes", plain(token[-n:]).lower())), 0)
            if size:
                yield from filter(None, (token[:-size], token[-size:]))
                return
        yield token

    def _sentence_starts(self, line: str, offsets: Offsets) -> Iterator[int]:
        """Find the tokens that open a sentence after a final sign and its closing ones."""
        first = 0  # The first token of the current sentence.
        start = 0  # Where the next one may start, or 0 unless a final sign has just been met.
        before = ""
        quoted = False
        for index, (left, right) in enumerate(offsets):
            token = line[left:right]
            is_attached = index and offsets[index - 1][1] == left
            if start:
                kind = unicodedata.category(token[0])
                closes = kind in ("Pe", "Pf") or token == "''" or (token == '"' and quoted)
                if start == index and (closes or (is_attached and token in ('"', "'", "“"))):
                    start += 1
                elif token[0].isalnum() or token in (",", ";", ":"):
                    end = offsets[start - 1][1]
                    is_apart = end < offsets[start][0] or not line[end - 1].isascii()
                    is_free = self.lower_case or start - first > _LONG_SENTENCE
                    is_capital = token[0].isalpha() and not token[0].islower()
                    if is_apart and (is_capital or (is_free and token[0].isalnum())):
                        first = start
                        yield start
                    start = 0
            if self._is_final(token, before):
                start = index + 1
            before = token
            quoted ^= token == '"'

    def _is_final(self, token: str, before: str) -> bool:
        """Tell whether a token may end a sentence, given the token before it."""
        if self.only_spaces and len(token) > 1:
            word = token.rstrip("\"')]”»")
            before, token = word[:-1], word[-1:]
        if token != ".":
            return token.endswith(_ENDS) and not token[0].isalnum()
        is_initial = before[-1:].isupper() and before[-2:-1] in ("", ".") and before != "I"
        return not is_initial and not self._has("abbreviations", plain(before))


def plain(word: str) -> str:
    """Write a word as it is looked up, in normal form C and with straight apostrophes."""
    return word if word.isascii() else unicodedata.normalize("NFC", word).replace("\u2019", "'")


def shape_of(word: str) -> str:
    """Write letters as `a`, or `c` in scripts without spaces, digits as `0`, and marks as `m`."""
    return word.translate(_ASCII) if word.isascii() else "".join(map(_kind, word))


@lru_cache(maxsize=20_000)
def _kind(character: str) -> str:
    category = unicodedata.category(character)
    name = unicodedata.name(character, "")
    if category[0] == "M" or category == "Cf" or name.startswith("EMOJI MODIFIER"):
        return "m"
    if category[0] == "L":
        return "c" if name.startswith(_UNSPACED) else "a"
    return "0" if category[0] == "N" else character.replace("\u2019", "'")


_ASCII = "".join(map(_kind, map(chr, range(128))))


def _end(pattern: re.Pattern[str], shape: str, start: int) -> int:
    found = pattern.match(shape, start)
    return found.end() if found else start
