"""Keystroke logs: reading them, and replaying them into the text that was typed."""

import logging
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import median
from typing import NamedTuple

from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.tables import from_header, read_table
from auxtag.formats.source import Source

logger = logging.getLogger(__name__)

_RESTART = 30_000
_COLUMNS = ("keyname", "timepress", "timerelease")
_SYNONYMS = {"sessionid": "session"} | {
    f"{name}{suffix}": "user"
    for name in ("user", "subject", "participant", "typist")
    for suffix in ("", "id", "name")
}
_NAMED = {
    "space": " ", "tab": " ", "enter": "\n", "return": "\n", "period": ".", "comma": ",",
    "quote": "'", "slash": "/", "dash": "-", "minus": "-", "semicolon": ";", "equals": "=",
    "backslash": "\\", "openbracket": "[", "closebracket": "]", "backquote": "`",
    **{f"numpad{digit}": str(digit) for digit in range(10)},
}  # fmt: skip
_SHIFTED = dict(zip("`1234567890-=[]\\;',./", '~!@#$%^&*()_+{}|:"<>?', strict=True))  # US layout


class Key(NamedTuple):
    """One keystroke, with its times in milliseconds."""

    press: float
    release: float
    name: str


class Typed(NamedTuple):
    """A character of the final text."""

    char: str
    pause: float | None
    """Milliseconds before its first key; `None` if that is the session's first."""


def read_log(source: Source) -> dict[str, list[list[Typed]]]:
    """Read a log, and give the text of each typist's sessions."""
    typists: dict[str, list[list[Typed]]] = {}
    skipped: Counter[str] = Counter()
    for (user, _), keys in _sessions(source).items():
        in_order = sorted(keys, key=lambda key: key.press)
        typists.setdefault(user, []).append(replay(in_order, skipped))
    if skipped:
        names = [name for name, _ in skipped.most_common(5)]
        logger.info(
            "%s: %d keys type nothing, such as %s", source.name, skipped.total(), ", ".join(names)
        )
    return typists


def _sessions(source: Source) -> dict[tuple[str, str], list[Key]]:
    """Read a log's keys, by user and session."""
    table = read_table(source)
    rows = from_header(table, lambda cells: set(_COLUMNS) <= set(_names(cells)))
    if not rows:
        raise AuxtagError(f"{table[0].place}: expected a header with {', '.join(_COLUMNS)}")
    names = _names(rows[0].cells)
    sessions: defaultdict[tuple[str, str], list[Key]] = defaultdict(list)
    for place, cells in rows[1:]:
        if len(cells) != len(names):
            raise AuxtagError(f"{place}: expected {len(names)} columns; got {len(cells)}")
        row = dict(zip(names, cells, strict=True))
        press, release = (_time(row[name], place) for name in _COLUMNS[1:])
        key = Key(press, release, _plain(row["keyname"]) or "space")
        if "" in (row.get("user"), row.get("session")):
            raise AuxtagError(f"{place}: the user or the session is empty; give it in every row")
        keys = sessions[row.get("user", ""), row.get("session", "")]
        # Rows may be in order of release, but a clock that starts again marks another session.
        if keys and keys[-1].press - press > _RESTART and keys[0].press + _RESTART > press:
            raise AuxtagError(
                f"{place}: the time starts again; tell sessions apart with columns named user and "
                "session, and keep each one's rows in order"
            )
        keys.append(key)
    held = median([key.release - key.press for keys in sessions.values() for key in keys] or [0])
    if held and not 1 <= held <= 10_000:
        raise AuxtagError(
            f"{source.name}: a key is usually held for {held:.3g}, so its times are not "
            "milliseconds since one start; convert them, and write no point between thousands"
        )
    return sessions


def replay(keys: Iterable[Key], skipped: Counter[str]) -> list[Typed]:
    """Replay keys into the text that they leave.

    Shift counts as a character's first key, since its pause comes before that.

    Args:
        keys: One session's, in the order in which they were pressed.
        skipped: Gains a count for each key that types nothing.
    """
    text: list[Typed] = []
    cursor = 0
    caps = False
    previous: Key | None = None
    pause: float | None = None
    held = {"shift": float("-inf"), "ctrl": float("-inf")}
    for key in keys:
        name = re.sub("^(left|right|l|r)(?=shift|ctrl|control)", "", key.name)
        name = "ctrl" if name == "control" else name
        char = _NAMED.get(name, name)
        shifted = key.press <= held["shift"]
        if not (shifted and previous and previous.name.endswith("shift")):
            pause = None if previous is None else max(0.0, key.press - previous.release)
        previous = key
        if name in held:
            held[name] = max(held[name], key.release)
        elif name == "capslock":
            caps = not caps
        elif name in ("backspace", "left"):
            if name == "backspace" and cursor:
                del text[cursor - 1]
            cursor = max(0, cursor - 1)
        elif name == "right":
            cursor = min(len(text), cursor + 1)
        elif name == "delete":
            del text[cursor : cursor + 1]
        elif len(char) == 1 and key.press > held["ctrl"]:
            if char.isalpha():
                char = char.upper() if shifted != caps else char
            elif shifted:
                char = _SHIFTED.get(char, char)
            text.insert(cursor, Typed(char[0], pause))
            cursor += 1
        else:
            skipped[name] += 1
    return text


def _names(header: list[str]) -> list[str]:
    return [_SYNONYMS.get(name, name) for name in map(_plain, header)]


def _plain(name: str) -> str:
    """Normalise a name, so that `Caps Lock` and `caps_lock` are the same."""
    name = unicodedata.normalize("NFKC", name)
    return name.lower() if len(name) == 1 else re.sub("[ _-]", "", name.lower())


def _time(text: str, place: str) -> float:
    # 1.30443E+12 is what a spreadsheet leaves of a time, and 1,234 could be either of two numbers.
    if not re.fullmatch(r"-?\d+(\.\d*|,(\d\d?|\d{4,}))?", text):
        raise AuxtagError(
            f"{place}: expected a time in milliseconds, in plain digits such as 1304433167859; "
            f"got {text!r}"
        )
    return float(text.replace(",", "."))
