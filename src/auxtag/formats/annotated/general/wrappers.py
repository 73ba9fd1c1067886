"""The documents of a file that is one object, in which they stand among settings."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.general.texts import Keys, Texts
from auxtag.formats.annotated.offsets.items import Record
from auxtag.formats.plumbing.json_lines import as_object

Placed = tuple[Record, str]
"""A record, and its place for messages."""

_DEEPEST = 4
_SAMPLE = 30


def unwrapped(records: Iterator[Placed], texts: Texts) -> Iterator[Placed]:
    """Pass records on, but of a single one give the objects whose texts its spans fit best."""
    first: list[Placed] = []
    try:
        first.extend(islice(records, 2))
    except AuxtagError:
        yield from first  # It tells the format, whose reader then names the fault.
        raise
    if len(first) != 1:
        yield from chain(first, records)
        return
    ((whole, place),) = first
    groups: dict[Keys, list[Record]] = defaultdict(list)
    for path, record in _objects(whole, ()):
        groups[path].append(record)
    fits = {path: _fit(group, texts) for path, group in groups.items()}

    def rank(path: Keys) -> tuple[float, bool, int]:
        """Prefer the best fit, then objects listed by their IDs, then the shortest path."""
        return fits[path], "*" in path, -len(path)

    best = max(fits, key=rank)
    rivals = [path for path in fits if len(path) == len(best) and fits[path] > 0.5]
    if len(rivals) > 1:
        names = " and ".join(repr(".".join(path)) for path in rivals)
        raise AuxtagError(f"{place}: has documents under {names}; save each as a file of its own")
    for number, record in enumerate(groups[best], 1):
        yield record, f"{place}, item {number}" if best else place


def _fit(records: list[Record], texts: Texts) -> float:
    choice = texts.choose(_shortened(records))
    return choice.fit if choice else 0


def _shortened(value: Any, depth: int = 0) -> Any:
    """Keep the first few objects of each list, so that a large file is soon judged."""
    if isinstance(value, dict) and depth < 2 * _DEEPEST:
        return {key: _shortened(each, depth + 1) for key, each in islice(value.items(), 200)}
    if isinstance(value, list) and value and isinstance(value[0], dict | list):
        return [_shortened(each, depth + 1) for each in value[:_SAMPLE]]
    return value


def _objects(value: Any, path: Keys) -> Iterator[tuple[Keys, Record]]:
    """Give each object with its path. Objects that are listed by their IDs share one."""
    value = as_object(value)
    if isinstance(value, list):
        for element in value:
            if isinstance(as_object(element), dict):
                yield from _objects(element, path)
    elif isinstance(value, dict) and len(path) <= _DEEPEST:
        yield path, value
        shapes = [set(child) if isinstance(child, dict) else set() for child in value.values()]
        is_by_id = len(shapes) > 1 and set.intersection(*shapes)
        for key, child in value.items():
            if is_by_id:
                yield from _objects({"id": key} | child, (*path, "*"))
            else:
                yield from _objects(child, (*path, key))
