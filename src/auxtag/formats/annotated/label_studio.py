"""Label Studio's tasks, exported as JSON or JSON-MIN. Each tag of regions is a layer."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from auxtag.data.corpus import Project
from auxtag.data.document import Document
from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.offsets.base import PREDICTIONS, Writing
from auxtag.formats.annotated.offsets.doubts import MODEL_LABELLED, fingerprint
from auxtag.formats.annotated.offsets.items import Item, Mark, Record, confidence_in
from auxtag.formats.annotated.offsets.records import (
    Records,
    id_in,
    is_bare,
    item_in,
    listed,
    own_splitting,
    records,
    sample,
    with_meta,
)
from auxtag.formats.annotated.regions import LINK, Annotation, annotation_of, are_regions, text_keys
from auxtag.formats.source import Source

_Task = tuple[Record, int, str]
_TEMPLATE = {"from_name": "label", "to_name": "text", "text_key": "text"}
"""The names in Label Studio's template for entities."""
_OF_THE_ANNOTATION = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time")


class _Frame(NamedTuple):
    """What a task has around its data, and needs to go back to its project."""

    around: Mapping[str, Any] = {}
    lifted: Sequence[str] = ()
    """The keys of `around` that other tools get beside those of the data."""
    names: Mapping[str, str] = {}
    """Its `text_key`, and the `from_name` and `to_name` of the document's layer."""


class _Meta(dict[str, Any]):
    """A task's other keys, which remember their frame."""

    frame = _Frame()


class LabelStudio(Records):
    """An export of tasks. Their predictions are read only if none of them is annotated."""

    suffix = ".json"

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        tasks = list(_in_full(records(source)))
        found = [annotation_of(task, place) for task, _, place in tasks]
        if not any(annotation.is_done for annotation in found):
            predicted = [annotation_of(task, place, PREDICTIONS) for task, _, place in tasks]
            found = predicted if any(annotation.is_done for annotation in predicted) else found
        keys = text_keys([task["data"] for task, _, _ in tasks], found)
        regions = [region for annotation in found for region in annotation.regions]
        tags = {region.layer: region.tags for region in regions if region.is_labels}
        self._tags = tags
        names = sorted(dict.fromkeys(region.layer for region in regions), key=tags.__contains__)
        is_predicted = any(annotation.is_predicted for annotation in found)
        self.fields = ("tokens", *(names or [PREDICTIONS if is_predicted else "label"]))
        self._text_key = {"text_key": keys[0]} if keys else {}
        self._items = [_item(task, a, keys) for task, a in zip(tasks, found, strict=True)]

    @staticmethod
    def claims(source: Source) -> bool:
        tasks = sample(source)
        lists = (task["annotations"] for task in tasks if isinstance(task.get("annotations"), list))
        if any(isinstance(each, dict) and "label" in each for each in chain(*lists)):
            return False  # These are spans, where Label Studio has a `result`.
        return any(_is_full(task) or _is_minimal(task) for task in tasks)

    def items(self) -> list[Item]:
        return self._items

    def document(self, item: Item, layer: str) -> Document:
        """Make a task's document, which keeps what it needs to go back to its project."""
        meta = _Meta(item.meta)
        frame = _frame_of(item.meta)
        meta.frame = frame._replace(names={**frame.names, **self._tags.get(layer, {})})
        document = super().document(replace(item, meta=meta), layer)
        if layer == PREDICTIONS and not item.is_partial:
            meta[MODEL_LABELLED] = fingerprint(document)
        return document

    def project(self, layer: str) -> Project:
        return tuple((self._text_key | self._tags.get(layer, {})).items())

    def is_model_labelled(self) -> bool:
        return self.fields[-1] == PREDICTIONS

    @staticmethod
    def record(document: Document, writing: Writing) -> Record:
        """Write a task with the names that it had, or else the project's or the template's."""
        frame = _frame_of(document.meta)
        names = {**_TEMPLATE, **dict(writing.project), **frame.names, "type": "labels"}
        text_key = names.pop("text_key")
        values = (
            {"start": span.start, "end": span.end, "text": span.text, "labels": [span.label]}
            for span in document.spans
        )
        result = [names | {"id": f"span{n}", "value": value} for n, value in enumerate(values)]
        for region, span in zip(result, document.spans, strict=True):
            region |= confidence_in(span, "score", "confidence")  # It shows the first.
        data = with_meta(document, {text_key: document.text}) | own_splitting(document)
        task = {**frame.around, "data": {k: v for k, v in data.items() if k not in frame.lifted}}
        if writing.is_predicted(document):
            return task | {PREDICTIONS: [{"model_version": "auxtag", "result": result}]}
        return task | {"annotations": [] if is_bare(document) else [{"result": result}]}

    @staticmethod
    def as_text(records: Iterable[Record]) -> Iterator[str]:
        """Write one array, with a task a line."""
        yield "["
        for number, task in enumerate(records):
            yield ("," if number else "") + "\n" + json.dumps(task, ensure_ascii=False)
        yield "\n]\n"


def _frame_of(meta: Mapping[str, Any]) -> _Frame:
    return meta.frame if isinstance(meta, _Meta) else _Frame()


def _is_full(task: Record) -> bool:
    return isinstance(task.get("data"), dict)


def _is_minimal(task: Record) -> bool:
    return {"annotation_id", "annotator"} <= task.keys() or any(map(are_regions, task.values()))


def _in_full(found: Iterable[_Task]) -> Iterator[_Task]:
    """Give each task in the full layout.

    JSON-MIN has an object for each annotation, with the task's data and ID among its keys.
    """
    rows = list(found)
    tasks: dict[str, _Task] = {}
    names = {key for row, _, _ in rows for key, value in row.items() if are_regions(value)}
    for row, line, place in rows:
        if _is_full(row):
            yield row, line, place
            continue
        data = {k: v for k, v in row.items() if k not in names and k not in _OF_THE_ANNOTATION}
        key = json.dumps([row["id"], row.get("text")]) if "id" in row else place
        task, _, _ = tasks.setdefault(key, ({"data": data, "annotations": []}, line, place))
        if row.get("annotation_id") or names & row.keys():
            values = ((k, value) for k in row if k in names for value in listed(row, k, place))
            result = [{"from_name": name, "value": value} for name, value in values]
            task["annotations"].append(row | {"result": result})
    yield from tasks.values()


def _item(task: _Task, found: Annotation, keys: Sequence[str]) -> Item:
    """Read a task, whose text is under the first of the file's `keys` that it has."""
    record, _, place = task
    key = next((key for key in keys if key in record["data"]), "text")
    item = item_in(record["data"], key, place, used=[MODEL_LABELLED])
    if LINK.fullmatch(item.text) and any(not region.mark.quote for region in found.regions):
        raise AuxtagError(f"{place}: {key!r} is a link to the text; put the text in its place")
    layers: dict[str, list[Mark]] = {}
    for region in found.regions:
        layers.setdefault(region.layer, []).append(region.mark)
    item.layers = layers
    item.unread = found.unread
    item.is_repeated = found.is_repeated
    item.is_partial = not found.is_done
    item.left_out = "cancelled" if found.is_cancelled else ""
    around: Record = {name: record[name] for name in ("id", "meta") if name in record}
    lifted = {name: v for name, v in around.items() if v != {} and name not in record["data"]}
    meta = _Meta(lifted | item.meta)
    meta.frame = _Frame(around, list(lifted), {"text_key": key})
    item.meta = meta
    item.id = id_in(meta)
    return item
