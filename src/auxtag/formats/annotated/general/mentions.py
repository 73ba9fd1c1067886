"""The spans anywhere in a record, told by the kinds of their values and the names of their keys."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from typing import Any, NamedTuple

from auxtag.formats.annotated.general import keys
from auxtag.formats.annotated.general.keys import is_named, named
from auxtag.formats.annotated.offsets.items import Record, is_whole
from auxtag.formats.annotated.strings import occurrences

ROW = "row"
"""The layer of a span that is a whole record."""

_NUMBER = re.compile(r"\s*-?\d{1,12}(\.\d+)?([eE]\+?0?\d)?\s*")
_RANGES = re.compile(r"\d{1,12}[-~,: ]+\d{1,12}([;,] ?\d{1,12}[-~,: ]+\d{1,12})*")
_NESTED = re.compile(r"\s*(```\w*\s*)?([\[{].*[\]}])\s*(```\s*)?", re.DOTALL)
_DEEPEST = 12
_STRINGS = ("mentions|entities|values|texts|strings|spans",)
_NO_LABEL = (
    ".*(entities|annot|labels|spans|mentions).*|(named)?(entit|label|span|mention).*",
    "ents|ner|tags|values?|items|offsets?|tokens",
    *keys.CHILDREN,
)


class Mention(NamedTuple):
    """A span as a file has it.

    While a record is searched, one also carries what is known of the spans further down.
    """

    path: tuple[str, ...] = ()
    """The keys that lead to it."""
    listing: tuple[str, ...] = ()
    """The keys that lead to the list that holds it."""
    label: str | int | None = None
    quote: str | None = None
    edges: tuple[int, ...] = ()
    """The start and the end of each part. A string has none."""
    is_sized: bool = False
    """Whether its end comes from a length."""
    annotator: str = ""
    stray: str = ""
    """What stands in a list and is no span. That is a fault, if the list is one of spans."""
    aside: str = ""
    """For a stray, the key whose spans are not read."""
    is_rejected: bool = False
    is_field: bool = False
    """Whether its key names a part of the span above it, and so no type."""

    @property
    def layer(self) -> str:
        """The key of the record under which it stands."""
        return self.path[0]

    @property
    def is_announced(self) -> bool:
        """Whether a key above it says that it holds spans."""
        return any(is_named(key, keys.SPANS) for key in self.path)


def mentions_in(record: Record, text: str) -> list[Mention]:
    """Find the spans of a text in the rest of its record, or else the span that the record is."""
    found: list[Mention] = []
    for key, value in record.items():
        is_type = key.isupper() and not is_named(key, keys.SPANS) and isinstance(value, list)
        own = _walk(value, Mention(("entities", key) if is_type else (key,)), text)
        found += _set_aside(own, key, text) if _is_aside(key) else own
    if any(mention.label is not None for mention in found):
        return found
    row = _described(record, Mention((ROW,), is_rejected=bool(keys.rejection_in(record))), text)
    is_string = row.quote and named(record, keys.MENTION)
    spans = _placed(record, row) or ([row] if is_string else [])
    return spans if row.label is not None and spans else found


def number_in(value: object) -> int | None:
    """Read an offset, which a table or XML has as text."""
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        value = float(value)
    return int(value) if isinstance(value, int | float) and is_whole(value) else None


def first_number(record: Record, kind: tuple[str, ...]) -> int | None:
    """Read the number under the likeliest key of a kind."""
    numbers = (number_in(record[key]) for key in named(record, kind))
    return next((number for number in numbers if number is not None), None)


def parsed(value: Any) -> Any:
    """Open a string that holds JSON or a literal of Python, as a cell or a model's answer may."""
    match = _NESTED.fullmatch(value) if isinstance(value, str) else None
    if not match:
        return value
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return json.loads(json.dumps(parse(match[2])))
    return value


def _walk(value: Any, above: Mention, text: str, depth: int = 0) -> list[Mention]:
    """Find the spans in a value."""
    value = parsed(value)
    if depth > _DEEPEST:
        return []
    if isinstance(value, dict):
        return _in_object(value, above, text, depth)
    if isinstance(value, list):
        return _in_list(value, above, text, depth)
    label = _key_label(above)
    if not (isinstance(value, str) and value.strip()):
        return []
    if above.label is not None:
        is_listed = above.listing == above.path and is_named(above.path[-1], _STRINGS)
        return [above._replace(quote=value)] if is_listed else []
    if not label:
        is_lost = len(above.path) > 1 and above.is_announced and above.listing == above.path
        is_lost = is_lost and _is_in(value, text) and not is_named(above.path[-1], keys.UNITS)
        return [above._replace(stray=value, aside=above.path[-1])] if is_lost else []
    if label in text and value not in text:
        return [above._replace(label=value, quote=label)]
    return [above._replace(label=label, quote=value)]


def _in_object(value: Record, above: Mention, text: str, depth: int) -> list[Mention]:
    """Find the spans in an object: the one that it is, or else those under its keys."""
    columns = [column for column in value.values() if isinstance(column, list)]
    if named(value, keys.START) and len(columns) == len(value) and len({*map(len, columns)}) == 1:
        rows = [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]
        return _in_list(rows, above, text, depth)
    if not above.is_rejected and (keys.rejection_in(value) or keys.is_pending(value)):
        rejected = above._replace(is_rejected=True)
        return _in_object(value, rejected, text, depth) or [rejected._replace(stray="{}")]
    is_element = above.listing == above.path
    is_by_type = not is_element and all(isinstance(v, list | dict | None) for v in value.values())
    own = above if is_by_type else _described(value, above, text)
    spans = [] if is_by_type else _placed(value, own) or _by_content(value, own, text)
    if spans:
        label = _key_label(above) if spans[0].label is None else spans[0].label
        lists = (value[key] for key in named(value, keys.LABEL)[:1])
        several = next((each for each in lists if _are_strings(each)), [label])
        is_span = label is not None or above.is_announced
        spans = [span._replace(label=each) for span in spans for each in several if is_span]
        for key in named(value, keys.CHILDREN):
            inner = own._replace(path=(*above.path, key), label=None, quote=None)
            spans += _walk(value[key], inner, text, depth + 1)
        return spans
    is_span = own.label is not None and own.quote is not None
    if not (is_span or is_element or named(value, keys.LABEL)):
        own = above._replace(annotator=own.annotator)  # Its keys, such as `name`, may be labels.
    has_fields = is_element and any(isinstance(child, str) for child in value.values())
    by_key = {}
    for key, child in value.items():
        is_field = has_fields and isinstance(child, dict) and not key.isupper()
        if isinstance(parsed(child), dict | list) or not is_element:
            inner = own._replace(path=(*above.path, key), is_field=is_field)
            by_key[key] = _walk(child, inner, text, depth + 1)
    found = _joined(by_key, text)
    if any(not mention.stray for mention in found) or own.quote is None:
        return found
    label = _key_label(above) if own.label is None else own.label
    return [own._replace(label=label)] if label is not None and above.is_announced else found


def _joined(by_key: dict[str, list[Mention]], text: str) -> list[Mention]:
    """Gather what an object's keys hold. They may be types, annotators or parts of a layout."""
    spans = {key: [m for m in own if not m.stray] for key, own in by_key.items()}
    placed = [key for key in spans if any(span.edges for span in spans[key])]
    types = [key for key in spans if all(_has_type(span, key) for span in spans[key])]
    parts = [key for key in spans if key not in types and not _is_aside(key)]
    places = [at for key in parts for at in {span.edges for span in spans[key]} if at]
    are_annotators = len(set(places)) < len(places) or len(named(parts, keys.ANNOTATOR)) > 1
    found = []
    for key, own in by_key.items():
        is_type = key.isupper() or (key in types and not places and not is_named(key, keys.UNITS))
        is_listed = all(span.listing == span.path for span in spans[key])
        is_loose = key not in placed and not all(map(_is_aside, placed))
        is_unlabelled = any(span.label is None for span in spans[key])
        if _is_aside(key) and (is_unlabelled or not is_type):
            own = _set_aside(own, key, text)
        elif is_loose and not (is_type and is_listed):  # Such as a project's name.
            own = [mention for mention in own if mention.stray] + _set_aside(own, key, text)
        elif are_annotators and key in parts:
            own = [mention._replace(annotator=key) for mention in own]
        found += own
    return found


def _has_type(span: Mention, key: str) -> bool:
    """Tell whether a key above a span is its type, or it has none."""
    return key.isupper() or span.label is None or str(span.label).lower() == key.lower()


def _is_aside(key: str) -> bool:
    return is_named(key, keys.ASIDE) and not key.isupper()


def _set_aside(mentions: list[Mention], key: str, text: str) -> list[Mention]:
    """Leave only a trace of what a key holds, and only if that may be spans of the text."""
    spans = [m for m in mentions if m.label is not None and not m.stray]
    strings = [m for m in spans if m.quote != text and (m.listing == m.path or m.label == key)]
    spans = [m for m in spans if m.edges] + [m for m in strings if _is_in(m.quote, text)]
    return [Mention(span.path, stray=key, aside=key) for span in spans[:1]]


def _in_list(value: list[Any], above: Mention, text: str, depth: int) -> list[Mention]:
    """Find the spans in a list: the one that it is, or else those of its elements."""
    is_element = above.listing == above.path
    span = _tuple(value, above, text) if is_element or len(above.path) > 1 else None
    if span:
        return [span]
    inside = above._replace(listing=above.path)
    found = []
    for element in value:
        spans = _walk(element, inside, text, depth + 1)
        if all(span.stray and not span.is_rejected for span in spans):
            spans.append(inside._replace(stray=json.dumps(element, ensure_ascii=False)[:60]))
        found += spans
    return found


def _tuple(value: list[Any], above: Mention, text: str) -> Mention | None:
    """Read a span such as `[0, 3, "PER"]`, `["PER", [0, 3]]`, `[0, 3]` or `["Ana", "PER"]`."""
    cells = [cell for each in value for cell in (each if _is_pair(each) else [each])]
    if len(cells) > 6 or sum(map(_is_pair, value)) > 1 or (len(value) < 2 and cells != value):
        return None
    if any(isinstance(cell, dict | list) for cell in cells):
        return None
    numbers = [number for number in map(number_in, cells) if number is not None]
    strings = [cell for cell in cells if isinstance(cell, str)]
    if sum(map(is_whole, cells)) > 1:
        numbers = [int(cell) for cell in cells if is_whole(cell)]
    elif len(numbers) > 1:
        strings = [string for string in strings if number_in(string) is None]
    edges = tuple(numbers[:2]) if len(numbers) > 1 else ()
    if len(strings) > 1 and (edges or (above.listing == above.path and above.is_announced)):
        size = edges[1] - edges[0] if edges else 0

        def unlikeliness_as_quote(string: str) -> tuple[bool, bool]:
            return string not in text, len(string) != size

        quote, label = sorted(strings[:2], key=unlikeliness_as_quote)
        if edges and quote not in text:
            return above._replace(label=strings[0], edges=edges)
        return above._replace(label=label, quote=quote, edges=edges)
    if edges and strings:
        return above._replace(label=strings[0], edges=edges)
    if not (edges and above.is_announced):
        return None
    if len(numbers) > 2:
        return above._replace(label=numbers[2], edges=edges)
    outer = above._replace(path=above.path[:-1])
    if above.label is None and _key_label(outer):
        return above._replace(label=_key_label(outer), quote=above.path[-1], edges=edges)
    return above._replace(label=above.label or _key_label(above), edges=edges)


def _described(value: Record, above: Mention, text: str) -> Mention:
    """Add an object's label, quoted text and annotator to what is known above it."""
    strings = {key: _only(each) for key, each in value.items() if isinstance(_only(each), str)}
    label = _label_in(value)
    quotes = [strings[key] for key in named(strings, keys.QUOTE)]
    loose = [strings[key] for key in named(strings, keys.LOOSE_QUOTE)]
    if label is None:
        names = [strings[key] for key in named(strings, keys.LOOSE_LABEL)]
        if not names and above.label is None:
            names = _unnamed_label(value, strings, text + "".join(quotes + loose))
        is_alone = len(loose) == 1 and not quotes and (above.label or _key_label(above))
        label = next((name for name in names if not (is_alone and name in text)), None)
    if label is None or (above.label is not None and above.path[-1].lower() == "mentions"):
        label = above.label
    loose = [string for string in loose if string.casefold() != str(label).casefold()]
    is_placed = any(isinstance(each, dict) for each in value.values()) or _placed(value, above)
    quotes += [string for string in loose if string in text or not is_placed]
    annotators = [str(value[key]) for key in named(value, keys.ANNOTATOR)]
    return above._replace(
        label=label,
        quote=next(filter(None, quotes), above.quote),
        annotator=next(iter(annotators), above.annotator),
    )


def _unnamed_label(value: Record, strings: dict[str, str], quoted: str) -> list[str]:
    """Give a span's label from its metadata, or else its one string that can be nothing else."""
    places = [value, *(value[key] for key in named(value, keys.PLACE))]
    starts = (first_number(place, keys.START) for place in places if isinstance(place, dict))
    if all(start is None for start in starts):
        return []
    for key in named(value, ("meta(data)?",)):
        inner = value[key] if isinstance(value[key], dict) else {}
        for name in named(inner, ("entity(type|label)?|label",)):
            if isinstance(inner[name], str):
                return [inner[name]]
    others = strings.keys() - named(strings, (*keys.ANNOTATOR, ".*id|status|answer"))
    names = [strings[key] for key in others if number_in(strings[key]) is None]
    names = [name for name in names if name not in quoted]
    return names if len(names) == 1 else []


def _label_in(value: Record) -> str | int | None:
    """Find an object's label, which may be a list of one, or an object that has a name."""
    found = []
    for key in named(value, keys.LABEL):
        label = value[key][0] if _are_strings(value[key]) else _only(value[key])
        if isinstance(label, dict) and not named(label, keys.START + keys.PLACE):
            inner = named(label, (*keys.LABEL, "name|value"))
            label = label[inner[0]] if inner else None
        if type(label) in (str, int) and label != "":
            found.append(label)
    for key in named(value, ("infons|attributes|properties",)):
        nested = _label_in(value[key]) if isinstance(value[key], dict) else None
        if nested:
            found.append(nested)
    return min(found, key=lambda label: isinstance(label, int), default=None)


def _placed(value: Record, own: Mention) -> list[Mention]:
    """Give an object's span its offsets, once for each place that it names."""
    start, end = first_number(value, keys.START), first_number(value, keys.END)
    length = first_number(value, keys.LENGTH)
    if end and named(value, ("end(offset|index)",)) and not named(value, keys.START):
        start = 0  # Protocol buffers leave out a zero.
    if start is not None and end is not None:
        return [] if own.quote and start == -1 else [own._replace(edges=(start, end))]
    if start is not None and start >= 0 and (length or own.quote):
        length = length or len(own.quote or "")
        return [own._replace(edges=(start, start + length), is_sized=True)]
    for key in named(value, keys.PLACE):
        places = list(_places(parsed(value[key])))
        parts = [value[name] for name in named(value, keys.QUOTE) if _are_strings(value[name])]
        if len(places) > 1 and parts:
            return [own._replace(edges=sum(places, ()), quote=" ".join(parts[0]))]
        if places:
            return [own._replace(edges=edges) for edges in places]
    return []


def _by_content(value: Record, own: Mention, text: str) -> list[Mention]:
    """Read a span whose keys say nothing, if two of its numbers enclose one of its strings."""
    numbers = [number for number in value.values() if type(number) is int]
    strings = [each for key, each in value.items() if isinstance(each, str) and key != "id"]
    for start, end in combinations(sorted(numbers[:6]), 2):
        quotes = [each for each in strings if each in (text[start:end], text[start : end + 1])]
        labels = [each for each in strings if each not in quotes]
        if any(quotes) and (own.label is not None or len(labels) == 1):
            label = labels[0] if own.label is None else own.label
            return [own._replace(label=label, quote=quotes[0], edges=(start, end))]
    return []


def _places(value: object) -> Iterator[tuple[int, ...]]:
    """Read `[0, 3]`, a list of such pairs, or `0-3`, whose parts semicolons may join."""
    if isinstance(value, str) and _RANGES.fullmatch(value):
        yield tuple(map(int, re.findall(r"\d+", value)))
    elif isinstance(value, list):
        pairs = [value] if _is_pair(value) else value
        if all(map(_is_pair, pairs)):
            yield from ((int(start), int(end)) for start, end in pairs)


def _key_label(above: Mention) -> str | None:
    """Take the nearest key as a label, if it stands below one that announces spans."""
    outer = above._replace(path=above.path[:-1])
    if above.is_field or not outer.is_announced:
        return None
    key = above.path[-1]
    is_id = key.lower() == "id" and above.listing != above.path
    return None if is_id or is_named(key, _NO_LABEL) else key


def _is_in(quote: str | None, text: str) -> bool:
    return any(occurrences(text, quote)) if quote else False


def _is_pair(value: object) -> bool:
    return isinstance(value, list) and len(value) == 2 and all(map(is_whole, value))


def _are_strings(value: object) -> bool:
    """Tell whether a value is a list of two or more strings."""
    return isinstance(value, list) and len(value) > 1 and all(isinstance(v, str) for v in value)


def _only(value: Any) -> Any:
    """Take the element out of a list of one. Any other value stays as it is."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value
