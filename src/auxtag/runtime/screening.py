"""Keeping one bad text of a collection from failing the others."""

import logging
import re
from collections.abc import Iterable, Mapping
from numbers import Number
from typing import Any

from . import limits
from .errors import AuxtagError, TextError
from .tokeniser import Cut, Tokeniser, tokenise

logger = logging.getLogger(__name__)

MOST_NAMED = 20

_EMPTY = "has no text"
_ENCODED = re.compile(r"(?<![\w+/=-])(?:[\w+/=-]{60,}\r?\n?)+", re.ASCII)
"""Base64 or the like, also where it is wrapped."""


class Screen:
    """Reads the texts of one collection in turn, and names the bad ones."""

    def __init__(self) -> None:
        self._faults = 0
        self._is_any_read = False
        self._first_fault = ""

    def readable(self, text: object, name: str, fault: str = "") -> str:
        """Give what is worth reading of a text. The arguments are those of `cuts`."""
        kept = ""
        if not fault:
            kept, fault = _readable(text)
        self._count(name, fault, is_read=bool(kept))
        return kept

    def cuts(
        self, text: object, tokeniser: Tokeniser, name: str, fault: str = ""
    ) -> tuple[list[Cut], str]:
        """Cut a text, as `screened` does.

        Args:
            text: A string, or what a table has in its place.
            tokeniser: How to cut it.
            name: What a notice calls it.
            fault: Why it is left out, if the caller knows that already.

        Returns:
            The text's sentences, and what is wrong with it, if anything.
        """
        cuts: list[Cut] = []
        if not fault:
            cuts, fault = screened(text, tokeniser)
        self._count(name, fault, is_read=bool(cuts))
        return cuts, fault

    def end(self, *, may_fail: bool = True) -> None:
        """Count the texts that were not named. A collection of bad texts alone is an error."""
        if may_fail and self._first_fault and not self._is_any_read:
            raise AuxtagError(f"no text could be read; {self._first_fault}")
        if self._faults > MOST_NAMED:
            more = f"{self._faults - MOST_NAMED:,}"
            logger.warning("%s more texts are empty, or left out wholly or in part", more)

    def _count(self, name: str, fault: str, *, is_read: bool) -> None:
        self._is_any_read |= is_read
        if fault:
            self._faults += 1
            if self._faults <= MOST_NAMED:
                logger.warning("%s: %s", name, fault)
            if fault != _EMPTY and not self._first_fault:
                self._first_fault = f"{name}: {fault}"


def screened(text: object, tokeniser: Tokeniser) -> tuple[list[Cut], str]:
    """Cut what can be tagged of a text, and say what cannot, if anything."""
    kept, fault = _readable(text)
    try:
        return tokenise(kept, tokeniser=tokeniser), fault
    except TextError as error:
        return [], f"is left out, since {error}"


def check_collection(texts: Iterable[Any]) -> None:
    """Refuse what would give its characters, keys or headings in place of texts."""
    if isinstance(texts, str | bytes):
        raise AuxtagError("expected a list of texts; `tag` takes one text")
    if isinstance(texts, Mapping) or hasattr(texts, "columns"):
        raise AuxtagError(
            f"expected a list of texts; got a {type(texts).__name__}. Give one column, as in "
            'table["text"], or the values() of a dict'
        )


def is_cell(item: object) -> bool:
    """Tell whether an item is a text, or what a column of texts may hold in place of one."""
    return isinstance(item, str | Number | None) or type(item).__name__ == "NAType"  # of pandas


def _readable(text: object) -> tuple[str, str]:
    """Blank out encoded data, which leaves all offsets as they are."""
    if str(text).strip() in ("", "nan", "NaN"):
        return "", _EMPTY
    if not isinstance(text, str):
        is_missing = is_cell(text) and not isinstance(text, Number)
        return "", _EMPTY if is_missing else f"has {text!r:.40} in place of a text"
    if len(text) <= limits.TOKEN_CHARACTERS:
        return text, ""

    def blank(run: re.Match[str]) -> str:
        return "\n\n".ljust(len(run[0])) if len(run[0]) > limits.TOKEN_CHARACTERS else run[0]

    kept = _ENCODED.sub(blank, text)
    return kept, "" if kept == text else "has a long run of encoded data, which is left out"
