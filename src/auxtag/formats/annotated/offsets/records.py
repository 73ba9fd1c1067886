"""Items as JSON: an object a line, one array of them, or a list in memory."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from auxtag.data.document import Document
from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.offsets.base import Annotated, Writing
from auxtag.formats.annotated.offsets.doubts import MODEL_LABELLED, fingerprint
from auxtag.formats.annotated.offsets.fitting import fitted
from auxtag.formats.annotated.offsets.items import (
    REVIEWED,
    Item,
    Mark,
    Record,
    is_whole,
    label_of,
)
from auxtag.formats.annotated.offsets.words import written_cuts
from auxtag.formats.plumbing.json_lines import FAULT, JsonError, opens_as_json, read_objects
from auxtag.formats.source import Source

SAMPLE = 200
_NO_CHARACTER = re.compile("[\0\ud800-\udfff]")
_TOKENS, _STARTS = "token_offsets", "sentence_starts"
"""Keys of auxtag's own, which the tools carry from import to export."""


@dataclass(eq=False, kw_only=True)
class HeldRecords(Source):
    """Records in memory, in place of a file."""

    records: Sequence[Record]


class Records(Annotated):
    """A tool whose items are objects of JSON."""

    suffix = ".jsonl"

    @staticmethod
    def record(document: Document, writing: Writing) -> Record:
        """Write a document as the tool imports it; by default as auxtag's own record."""
        own = {"text": document.text, "spans": [span.to_dict() for span in document.spans]}
        return with_meta(document, own) | as_predicted(document, writing)

    def settled(self, items: list[Item]) -> list[Item]:
        """Fit the offsets to the texts, unless they are in code points for certain."""
        return items if self.is_exact else fitted(items, is_known=True)

    @classmethod
    def records(cls, documents: Iterable[Document], writing: Writing) -> Iterator[Record]:
        """Write the records of one file."""
        return (cls.record(document, writing) for document in documents)

    @classmethod
    def dump(cls, documents: Iterable[Document], writing: Writing) -> Iterator[str]:
        return cls.as_text(cls.records(documents, writing))

    @staticmethod
    def as_text(records: Iterable[Record]) -> Iterator[str]:
        """Write records as the text of a file, by default one a line."""
        return (json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def is_json(source: Source) -> bool:
    """Tell whether a source is records in memory, or a file that opens as JSON."""
    return isinstance(source, HeldRecords) or opens_as_json(json_lines(source, peek=True))


def sample(source: Source) -> list[Record]:
    """Peek at the first objects. Give none if their tokens are strings, as in plain JSON Lines."""
    if isinstance(source, HeldRecords):
        return list(source.records)
    found: list[Record] = []
    with suppress(JsonError):
        if is_json(source):
            for record, _, _ in islice(records(source, peek=True), SAMPLE):
                found.append(record)
    lists = (v for record in found for k, v in record.items() if k.lower() in ("tokens", "words"))
    return [] if any(isinstance(v, list) and v and isinstance(v[0], str) for v in lists) else found


def records(source: Source, *, peek: bool = False) -> Iterator[tuple[Record, int, str]]:
    """Give each object with its line and its place for messages.

    With `peek`, the source can be read again, and bad lines of a lenient one are skipped.
    """
    if isinstance(source, HeldRecords):
        yield from ((record, n, f"item {n}") for n, record in enumerate(source.records, 1))
        return
    lines = json_lines(source, peek=peek)
    fault_in = source.fault_in if source.is_lenient else None
    for record, line, place, _ in read_objects(lines, source.name, fault_in=fault_in):
        if not (peek and FAULT in record):
            yield record, line, place


def item_in(record: Record, key: str, place: str, *, used: Iterable[str]) -> Item:
    """Read a record's text, ID, tokens and sentences, as yet without spans.

    Args:
        record: An object of the file.
        key: The key of its text.
        place: Where it stands, for messages.
        used: The keys that the caller reads. Any others are kept as the item's `meta`.
    """
    if FAULT in record:
        return Item("", place=place, fault=record[FAULT])
    skipped = {key, _TOKENS, _STARTS, *used}
    meta = {name: value for name, value in record.items() if name not in skipped}
    text: Any = record.get(key)
    item = Item(text, id=id_in(record), place=place, meta=meta)
    if not isinstance(text, str) or _NO_CHARACTER.search(text):
        item.text = _NO_CHARACTER.sub("\ufffd", text) if isinstance(text, str) else ""
        item.fault = (
            f"expected {key!r} as a string of whole characters, but found "
            f"{json.dumps(text):.40}; mend or remove the item"
        )
    tokens = listed(record, _TOKENS, item.name)
    starts = listed(record, _STARTS, item.name)
    are_pairs = all(isinstance(token, list) and len(token) == 2 for token in tokens)
    if not are_pairs or any(type(n) is not int for row in (starts, *tokens) for n in row):
        raise AuxtagError(f"{item.name}: {_TOKENS!r} or {_STARTS!r} holds no offsets; remove them")
    item.tokens = [Mark(*token) for token in tokens]
    item.starts = starts
    return item


def id_in(record: Record) -> str | int | None:
    """Find a record's ID. Any value but a string or an integer stays among its other keys."""
    return record["id"] if type(record.get("id")) in (str, int) else None


def is_bare(document: Document) -> bool:
    """Tell whether a record shows by having no spans that nothing of a document is known.

    Such a record can be annotated in a tool, which would carry a `reviewed` to its export.
    """
    is_explicit = document.meta.get(REVIEWED) is not None or MODEL_LABELLED in document.meta
    return not (document.known or document.spans or is_explicit)


def as_predicted(document: Document, writing: Writing) -> Record:
    """Give the key by which a model's spans are known again, if the document's are such."""
    return {MODEL_LABELLED: fingerprint(document)} if writing.is_predicted(document) else {}


def with_meta(document: Document, own: Record, units: Sequence[int] = ()) -> Record:
    """Add a document's ID, other keys and reviewed stretches to a record.

    Args:
        document: One of its keys that is in the way of `own` is renamed.
        own: The keys that the format writes.
        units: Each offset as the tool counts it, if that is not in code points.
    """
    record: Record = {} if document.id is None else {"id": document.id}
    record |= {k: v for k, v in document.meta.items() if k not in (REVIEWED, MODEL_LABELLED)}
    for key in [key for key in own if record.get(key) not in (None, "", [], own[key])]:
        name = key
        while name in record:
            name = f"original_{name}"
        record[name] = record[key]
    record |= own
    is_wholly_guessed = MODEL_LABELLED in document.meta and document.meta.get(REVIEWED) is None
    is_implied = is_bare(document) or is_wholly_guessed
    if document.reviewed is not None and not is_implied:
        units = units or range(len(document.text) + 1)
        record[REVIEWED] = [[units[start], units[end]] for start, end in document.reviewed]
    return record


def own_splitting(document: Document, units: Sequence[int] = (), *, tokens: bool = True) -> Record:
    """Give the keys that keep tokens and sentences, where a reader would not find them again.

    Args:
        document: It gets no keys unless it has tokens or sentences of its own.
        units: Each offset as the tool counts it, if that is not in code points.
        tokens: Whether the tokens need a key. If not, the record holds them in its own way.
    """
    keys: Record = {}
    if not (document.tokens or document.sentence_starts):
        return keys
    cuts = written_cuts(document)
    units = units or range(len(document.text) + 1)
    if tokens and written_cuts(replace(document, tokens=())) != cuts:
        keys[_TOKENS] = [[units[start], units[end]] for offsets in cuts for start, end in offsets]
    if written_cuts(replace(document, sentence_starts=())) != cuts:
        keys[_STARTS] = [units[offsets[0][0]] for offsets in cuts]
    return keys


def listed(record: Record, key: str, place: str) -> list[Any]:
    """Give the list under a key, or an empty one if it is missing. Refuse any other value."""
    values = record.get(key) or []
    if not isinstance(values, list):
        raise AuxtagError(
            f"{place}: expected a list as {key!r}, but found {json.dumps(values):.40}; export again"
        )
    return values


def mark_of(value: Any, place: str, *, labelled: bool = True) -> Mark:
    """Read a span or a token.

    Args:
        value: `[start, end, label]`, or an object with such keys and perhaps a `text`.
        place: Where it stands, for messages.
        labelled: Whether it is a span, and so needs a label.
    """
    start: Any
    end: Any
    if isinstance(value, dict):
        start, end = value.get("start"), value.get("end")
        label, quote = value.get("label"), value.get("text")
    else:
        cells = value if isinstance(value, list) else []
        start, end, label, *_ = [*cells, None, None, None]
        quote = None
    if type(label) is int:
        raise AuxtagError(
            f"{place}: a span's label is the number {label}; export the labels' names, which in "
            "doccano 1.0 is JSONL (Text-Labels)"
        )
    is_label = isinstance(label, str) and not _NO_CHARACTER.search(label)
    if not (is_whole(start) and is_whole(end)) or (labelled and not is_label):
        wanted = "span with a start, an end and a label" if labelled else "token's start and end"
        raise AuxtagError(
            f"{place}: expected a {wanted}, but found {json.dumps(value):.60}; mend or remove it"
        )
    quote = quote if isinstance(quote, str) else None
    return Mark(int(start), int(end), label_of(str(label)) if labelled else None, quote)


def json_lines(source: Source, *, peek: bool) -> Iterator[str]:
    """Give a source's lines. With `peek`, they can be read again.

    A file is opened anew, because an array may be one line that is longer than the limit.
    """
    path = source.path
    if source.content is None and path != "-" and Path(path).is_file():
        return source.stream(cut=True) if source.has_lines else iter(())
    return source.peek() if peek else source.lines()
