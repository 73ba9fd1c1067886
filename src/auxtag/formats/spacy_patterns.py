"""spaCy's patterns as regular expressions, so that a model needs no spaCy to match them.

A token is a run of letters and digits, a number such as `3.5`, or one sign. An attribute that
spells its token out, such as `LOWER` or `LIKE_EMAIL`, may take in several of those.
"""

import re
from collections.abc import Mapping
from itertools import groupby
from typing import Any

from auxtag.exceptions import AuxtagError

_EDGE = r"(?!(?<=\w)\w|(?<=\d)[.,:]\d|(?<=\d[.,:])\d)"
_INSIDE = rf"(?:(?!{_EDGE})\S)"
_TOKEN = rf"\S{_INSIDE}*+"
_GAP = r"[^\S\r\n]{0,3}"

_NUMERALS = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|"
    "sixteen|seventeen|eighteen|nineteen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|"
    "hundred|thousand|million|billion|trillion"
)
_FLAGS = {
    "LIKE_EMAIL": r"[\w.+-]++@[\w-]++(?:\.[\w-]++)+",
    "LIKE_URL": r"(?:https?://|www\.)\S*[\w/]",
    "LIKE_NUM": rf"\d+(?:[.,/]\d+)*(?:st|nd|rd|th)?|(?i:{_NUMERALS})",
    "IS_ALPHA": r"\p{L}+",
    "IS_DIGIT": r"\d+",
    "IS_LOWER": r"\d*\p{Ll}[\p{Ll}\d]*",
    "IS_UPPER": r"\d*\p{Lu}[\p{Lu}\d]*",
    "IS_TITLE": r"\p{Lu}\p{Ll}*\d*",
    "IS_PUNCT": r"\p{P}",
    "IS_CURRENCY": r"\p{Sc}",
}
_SPELLINGS = ("ORTH", "TEXT", "LOWER", "SHAPE")
_SHAPES = {"X": r"\p{Lu}", "x": r"\p{Ll}", "d": r"\d"}
_LENGTHS = {"==": "{0}", ">=": "{0},", ">": "{1},", "<=": "0,{0}", "<": "0,{2}"}
_REPEAT = re.compile(r"[?+*]|\{\d*,?\d*\}|")
_ANCHOR = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]])*\]|([$^])")


def as_regex(pattern: object) -> tuple[str, str]:
    """Translate a phrase, or a list of tokens' attributes.

    Returns:
        The expression, and a word in folded case that every match holds, or else `""`.
    """
    if isinstance(pattern, str):
        pattern = [{"TEXT": word} for word in pattern.split()]
    if not (pattern and isinstance(pattern, list) and all(isinstance(t, dict) for t in pattern)):
        raise AuxtagError("expected a phrase or a list of tokens as its pattern")
    tokens = [{key.upper(): value for key, value in token.items()} for token in pattern]
    spelt = (t.get(key) for t in tokens if "OP" not in t for key in ("ORTH", "TEXT", "LOWER"))
    words = [word for word in spelt if isinstance(word, str)]
    return "".join(map(_token, tokens)), max(words, key=len, default="").casefold()


def _token(attributes: dict[str, Any]) -> str:
    """Translate one token's attributes, with the gap before it and its operator."""
    operator = attributes.get("OP", "")
    wanted: list[str] = []
    unwanted: list[str] = []
    sizes = ""
    for key, value in attributes.items():
        if key in _FLAGS and isinstance(value, bool):
            (wanted if value else unwanted).append(_FLAGS[key])
        elif key in _SPELLINGS:
            tests = value if isinstance(value, Mapping) else {"IN": [value]}
            for test, argument in tests.items():
                spelling = _spelling(key, test.upper(), argument)
                (unwanted if test.upper() == "NOT_IN" else wanted).insert(0, spelling)
        elif key == "LENGTH":
            sizes = _length(value)
        elif key != "OP":
            known = ", ".join([*_SPELLINGS, *_FLAGS, "LENGTH"])
            raise AuxtagError(f"{key}: {value!r} cannot be matched without spaCy; use {known}")
    first, *others = wanted or [_TOKEN]
    checks = [f"(?=(?:{each}){_EDGE})" for each in others]
    checks += [f"(?!(?:{each}){_EDGE})" for each in unwanted]
    token = f"{sizes}{''.join(checks)}(?:{first}){_EDGE}"
    if operator == "!":
        token, operator = f"(?!{token}){_TOKEN}", ""
    if not (isinstance(operator, str) and _REPEAT.fullmatch(operator)):
        raise AuxtagError(f"OP: {operator!r} is none of spaCy's operators")
    return f"(?:{_GAP}{_EDGE}{token}){operator}"


def _spelling(key: str, test: str, argument: object) -> str:
    """Translate a test, such as `IN` or `REGEX`, of an attribute that spells a token out."""
    are_strings = isinstance(argument, list) and all(isinstance(each, str) for each in argument)
    if test == "REGEX" and isinstance(argument, str) and key != "SHAPE":
        # spaCy searches within the token, so an anchor stands for the token's edge.
        anchored = _ANCHOR.sub(lambda found: _EDGE if found[1] else found[0], argument)
        spelling = rf"\w*?(?:{anchored}){_INSIDE}*"
    elif test in ("IN", "NOT_IN") and isinstance(argument, list) and are_strings:
        longest_first = sorted(argument, key=len)[::-1]
        written = [_shape(each) if key == "SHAPE" else re.escape(each) for each in longest_first]
        spelling = "|".join(written) or "(?!)"
    else:
        raise AuxtagError(f"{key}: expected a string, or IN, NOT_IN or REGEX; got {argument!r}")
    return f"(?i:{spelling})" if key == "LOWER" else spelling


def _shape(shape: str) -> str:
    """Translate a shape such as `Xxxxx`, in which spaCy writes at most four of a kind in a row."""
    runs = ((sign, len(list(run))) for sign, run in groupby(shape))
    return "".join(
        _SHAPES.get(sign, re.escape(sign)) + ("{4,}" if size == 4 else f"{{{size}}}")
        for sign, size in runs
    )


def _length(value: object) -> str:
    """Translate `LENGTH` into lookaheads."""
    checks = ""
    for test, size in value.items() if isinstance(value, Mapping) else [("==", value)]:
        least = 2 if test == "<" else 1
        if test not in _LENGTHS or not isinstance(size, int) or size < least:
            raise AuxtagError(f"LENGTH: expected a number of characters; got {value!r}")
        repeats = _LENGTHS[test].format(size - 1, size, size - 2)
        checks += rf"(?=\S{_INSIDE}{{{repeats}}}{_EDGE})"
    return checks
