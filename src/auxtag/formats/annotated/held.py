"""Documents in memory: records, or spaCy's pairs of a text and its entities."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.doccano import Doccano
from auxtag.formats.annotated.general.reader import General
from auxtag.formats.annotated.label_studio import LabelStudio
from auxtag.formats.annotated.offsets.items import Record
from auxtag.formats.annotated.offsets.records import HeldRecords, Records
from auxtag.formats.annotated.prodigy import Prodigy
from auxtag.formats.plumbing.json_lines import as_object


def is_document(item: object) -> bool:
    """Tell whether an item is a record, or a pair of a text and its annotations."""
    if isinstance(item, tuple | list):
        return len(item) == 2 and isinstance(item[1], Mapping)
    return isinstance(item, Mapping)


def open_records(items: Sequence[object]) -> Records | None:
    """Open items as a file of them would be, unless none of them is a document."""
    if not any(map(is_document, items)):
        return None
    source = HeldRecords("records", records=[_record(item, n) for n, item in enumerate(items, 1)])
    tool = next((tool for tool in (LabelStudio, Doccano, General) if tool.claims(source)), Prodigy)
    file = tool(source)
    file.counts_utf16 = False  # Python counts code points, and a tool's export may not.
    file.is_exact |= tool is Prodigy
    return file


def _record(item: Any, number: int) -> Record:
    """Make a record of an item, with only such values as JSON has."""
    if not is_document(item):
        raise AuxtagError(
            f"item {number}: expected a record or a (text, {{'entities': ...}}) pair like the "
            f"others, but got {item!r:.60}; give documents or (tokens, labels) pairs, not both"
        )
    record: Record = as_object(json.loads(json.dumps(item, default=_as_json, skipkeys=True)))
    return record


def _as_json(value: Any) -> object:
    """Turn NumPy's numbers and arrays into Python's, and what JSON cannot hold into text."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if isinstance(value, set | frozenset) else str(value)
