"""doccano's examples: a text with a list of spans, under the keys of any of its releases."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from tempfile import TemporaryFile

from auxtag.data.document import Document
from auxtag.formats.annotated.general.reader import Draft, General
from auxtag.formats.annotated.general.texts import Keys
from auxtag.formats.annotated.offsets.base import Writing
from auxtag.formats.annotated.offsets.doubts import MODEL_LABELLED
from auxtag.formats.annotated.offsets.items import (
    DOCUMENT_IDS,
    REVIEWED,
    Record,
    confidence_in,
)
from auxtag.formats.annotated.offsets.records import (
    as_predicted,
    is_bare,
    own_splitting,
    sample,
    with_meta,
)
from auxtag.formats.annotated.offsets.units import utf16_offsets
from auxtag.formats.source import Source
from auxtag.runtime.spans import Span

_SPAN_KEYS = ("label", "labels", "entities", "annotations", "ents")


class Doccano(General):
    """doccano's JSON Lines, which are read as `General` reads any records."""

    counts_utf16 = True
    is_exact = False
    if_unmarked = 'give the last one "reviewed": true'

    @classmethod
    def claims(cls, source: Source) -> bool:
        examples = sample(source)
        if any(isinstance(example.get("spans"), list) for example in examples):
            return False
        texts = [each for each in examples if isinstance(each.get("text", each.get("data")), str)]
        found = [each.get(key) for each in texts for key in _SPAN_KEYS]
        lists = [each for each in found if isinstance(each, list) and not _are_classes(each)]
        is_new = any(example.get("label", "") is None for example in texts)
        return (bool(lists) or is_new) and all(map(_is_span, chain(*lists)))

    @classmethod
    def choice(cls, source: Source) -> None:
        """Make no choice, since doccano has its text under a fixed key."""

    def text_path(self, record: Record) -> Keys:
        return ("data" if "data" in record and "text" not in record else "text",)

    def draft(self, record: Record, place: str) -> Draft:
        """Read an example. One with an empty list of spans may be one that nobody has opened."""
        item = super().draft({k: v for k, v in record.items() if not _is_filler(k, v)}, place)
        is_silent = all(record.get(own) in (None, "") for own in (REVIEWED, MODEL_LABELLED))
        is_empty = bool(item.layers) and all(mention.stray for mention in item.mentions)
        item.may_be_unseen = is_empty and is_silent
        if item.meta.get("id") is not None:
            item.key = str(record["id"]), item.text
        return item

    @staticmethod
    def record(document: Document, writing: Writing) -> Record:
        units = utf16_offsets(document.text)
        spans = [_written(span, units) for span in document.spans]
        example = {"text": document.text, "label": None if is_bare(document) else spans}
        own = own_splitting(document, units) | as_predicted(document, writing)
        return with_meta(document, example, units) | own

    @classmethod
    def records(cls, documents: Iterable[Document], writing: Writing) -> Iterator[Record]:
        """Give all the same keys. Until those are known, the records wait on disk.

        doccano imports through pandas, which makes NaN of a missing key, and of a null among
        numbers or strings. Its database refuses NaN, so an empty string stands in there.
        """
        fillers: Record = {}
        with TemporaryFile("w+") as waiting:
            for record in super().records(documents, writing):
                for key, value in record.items():
                    fillers[key] = "" if type(value) in (int, float, str) else fillers.get(key)
                print(json.dumps(record), file=waiting)
            waiting.seek(0)
            for record in map(json.loads, waiting):
                yield fillers | {key: value for key, value in record.items() if value is not None}


def _written(span: Span, units: Sequence[int]) -> object:
    """Write a span as a list, or with a confidence as an object. doccano imports both."""
    keys = {"start_offset": units[span.start], "end_offset": units[span.end], "label": span.label}
    confidence = confidence_in(span, "confidence")
    return keys | confidence if confidence else list(keys.values())


def _is_filler(key: str, value: object) -> bool:
    """Tell whether a key says that there are no spans yet, or that there is no ID."""
    return (key, value) == ("label", None) or (key in ("id", *DOCUMENT_IDS) and value == "")


def _are_classes(values: list[object]) -> bool:
    return bool(values) and isinstance(values[0], str)


def _is_span(value: object) -> bool:
    match value:
        case [int() | float(), _, _] | {"start_offset": _, "label": _}:
            return True
        case {"start": int(), "end": int(), "label": str()}:
            return True
    return False
