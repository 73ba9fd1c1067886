"""Objects of JSON: one a line, or one array of them."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.lines import BLANKS, BOM

_OPENING = re.compile(r'[\s\ufeff]*[\[{][\s{[]*"')
_PAIR = re.compile(r'\[\s*".*[]}]\s*\]\s*$')
_UNFINISHED = re.compile(r"([{[]|[^}],)\s*$")
_NEXT_ITEM = re.compile(r"[^\s,]|\Z")


FAULT = "\0fault"
"""The one key of the record that stands for a line that cannot be read."""


class JsonError(AuxtagError):
    """A fault in a file's JSON, as against one in its bytes."""


class JsonObject(NamedTuple):
    """An object, with where and how its file has it."""

    record: dict[str, Any]
    line: int
    """The number of the line on which it starts, from 1."""
    place: str
    """File and line, and in an array the item's number, for messages."""
    written: str
    """Its line as in the file, or in an array its own text."""


def opens_as_json(lines: Iterable[str]) -> bool:
    """Tell whether a file starts as an object does, or as an array of objects or strings."""
    return _OPENING.match("".join(islice(filter(str.strip, lines), 4))) is not None


def read_objects(
    lines: Iterable[str],
    name: str,
    *,
    blanks: bool = False,
    fault_in: Callable[[str], str] | None = None,
) -> Iterator[JsonObject]:
    """Parse a file's objects as they are needed.

    Args:
        lines: The file's lines, with their ends.
        name: What messages call the file.
        blanks: Whether a blank line gives an empty object, so that it can be written back.
        fault_in: Says why a line is no text. With it, a bad line gives a record with a `FAULT`.
    """
    rest = iter(lines)
    is_first = True
    for number, line in enumerate(rest, 1):
        text = line.lstrip(BLANKS + BOM)
        place = f"{name}, line {number}"
        if is_first and text.startswith("[") and not _PAIR.match(text):
            yield from _array(text + "".join(rest), number, name)
        elif is_first and not blanks and _UNFINISHED.search(text[-80:]):  # Indented objects.
            yield from _array("[" + text + "".join(rest) + "]", number, name)
        elif text:
            fault = fault_in(text) if fault_in else ""
            try:
                record, end = _decode(text, 0, number, name)
                if text[end:].strip(BLANKS + ","):
                    raise _not_json(place, "it goes on after its object")
            except JsonError as error:
                if fault_in is None:
                    raise
                fault = fault or str(error).removeprefix(f"{place}: ")
            if fault:
                record = {FAULT: fault}
            is_first = False
            yield JsonObject(record, number, place, line)
        elif blanks:
            yield JsonObject({}, number, place, line)


def as_object(value: Any) -> Any:
    """Make a record of spaCy's pair of a text and its entities. Any other value stays as it is."""
    match value:
        case [text, dict(others)] if not isinstance(text, dict | list):
            renamed = {"spans" if key == "entities" else key: each for key, each in others.items()}
            return renamed | {"text": text}
        case [str(text), list(spans)]:
            return {"text": text, "spans": spans}
    return value


def _array(text: str, first: int, name: str) -> Iterator[JsonObject]:
    """Parse the items of an array that opens on the line `first`."""
    line = first
    previous = 0
    end = 1
    number = 0
    while True:
        start = next(_NEXT_ITEM.finditer(text, end)).start()
        line += text.count("\n", previous, start)
        if text.startswith("]", start):
            break
        record, end = _decode(text, start, first, name)
        previous = start
        number += 1
        yield JsonObject(record, line, f"{name}, line {line}, item {number}", text[start:end])
    if text[start + 1 :].strip(BLANKS):
        raise _not_json(f"{name}, line {line}", "it goes on after its array")


def _decode(text: str, start: int, first: int, name: str) -> tuple[dict[str, Any], int]:
    """Parse the object at `start` and find its end, in a text that begins on the line `first`."""
    try:
        record, end = _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        cause = f"{error.msg}: column {error.colno}"
        start = error.pos
    except (ValueError, RecursionError) as error:
        cause = str(error)
    else:
        if isinstance(as_object(record), dict):
            return as_object(record), end
        cause = f"expected an object, but found {text[start:end]:.40}"
    line = first + text.rstrip().count("\n", 0, start)
    raise _not_json(f"{name}, line {line}", cause)


def _not_json(place: str, cause: str) -> JsonError:
    return JsonError(
        f"{place}: is not JSON Lines ({cause}); write one whole object a line, or export it again"
    )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"{key!r} comes twice")
    return record


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)
