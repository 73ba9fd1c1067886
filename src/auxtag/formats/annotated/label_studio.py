"""Label Studio's tasks, exported as JSON or JSON-MIN. Each tag of regions is a layer."""

import json
from collections.abc import Iterable, Iterator, Sequence

from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.offsets.gathering import SPANS, marks_of
from auxtag.formats.annotated.offsets.items import Frame, Item, Mark, Record
from auxtag.formats.annotated.offsets.records import (
    Records,
    item_in,
    listed,
    own_splitting,
    records,
    sample,
    with_rest,
)
from auxtag.formats.annotated.regions import LINK, Annotation, annotation_of, are_regions, text_keys
from auxtag.formats.plumbing.lines import Input

_Task = tuple[Record, int, str]
_PREDICTIONS = "predictions"
_OF_THE_ANNOTATION = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time")


class LabelStudio(Records):
    suffix = ".json"

    def __init__(self, source: Input) -> None:
        super().__init__(source)
        tasks = list(_in_full(records(source)))
        found = [annotation_of(task, place) for task, _, place in tasks]
        if all(annotation.left_out for annotation in found):
            predicted = [annotation_of(task, place, _PREDICTIONS) for task, _, place in tasks]
            found = found if all(annotation.left_out for annotation in predicted) else predicted
        keys = text_keys([task["data"] for task, _, _ in tasks], found)
        regions = [region for annotation in found for region in annotation.regions]
        tags = {region.layer: region.tags for region in regions if region.is_labels}
        names = sorted(dict.fromkeys(region.layer for region in regions), key=tags.__contains__)
        is_predicted = any(annotation.is_predicted for annotation in found)
        self.fields = ("tokens", *(names or [_PREDICTIONS if is_predicted else "label"]))
        self._items = [_item(task, a, keys, tags) for task, a in zip(tasks, found, strict=True)]

    @staticmethod
    def claims(source: Input) -> bool:
        return any(_is_full(task) or _is_minimal(task) for task in sample(source))

    def items(self) -> list[Item]:
        return self._items

    def layer(self, column: str | None, *, or_else: str = "") -> str:
        if column is None and self.fields[-1] == _PREDICTIONS:
            raise AuxtagError(
                f"{self.name}: no task is annotated; export annotated tasks, or read the "
                f"model-labelled spans as FILE:{_PREDICTIONS}"
            )
        return super().layer(column, or_else=or_else)

    @staticmethod
    def record(item: Item) -> Record:
        """With the names that it had, or else those of the template for named entities."""
        names = {"from_name": "label", "to_name": "text", "type": "labels"}
        names |= item.frame.tags.get(SPANS, {})
        values = (
            {"start": start, "end": end, "text": item.text[start:end], "labels": [label]}
            for start, end, label, *_ in marks_of(item)
        )
        result = [names | {"id": f"span{n}", "value": value} for n, value in enumerate(values)]
        data = with_rest(item, {item.frame.text_key: item.text}, framed=False)
        task = item.frame.keys | {"data": data | own_splitting(item)}
        if item.is_predicted:
            return task | {_PREDICTIONS: [{"model_version": "auxtag", "result": result}]}
        return task | {"annotations": [{"result": result}]}

    @staticmethod
    def as_text(records: Iterable[Record]) -> Iterator[str]:
        """One array, with a task a line."""
        yield "["
        for number, task in enumerate(records):
            yield ("," if number else "") + "\n" + json.dumps(task, ensure_ascii=False)
        yield "\n]\n"


def _is_full(task: Record) -> bool:
    return isinstance(task.get("data"), dict)


def _is_minimal(task: Record) -> bool:
    return {"annotation_id", "annotator"} <= task.keys() or any(map(are_regions, task.values()))


def _in_full(found: Iterable[_Task]) -> Iterator[_Task]:
    """JSON-MIN has an object for each annotation, with the task's data and ID among its keys."""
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


def _item(task: _Task, found: Annotation, keys: Sequence[str], tags: dict[str, Record]) -> Item:
    """Its text is under the first of the file's `keys` that it has."""
    record, line, place = task
    key = next((key for key in keys if key in record["data"]), "text")
    item = item_in(record["data"], key, line, place, used=())
    if LINK.fullmatch(item.text) and any(not region.mark.quote for region in found.regions):
        raise AuxtagError(f"{place}: {key!r} is a link to the text; put the text in its place")
    layers: dict[str, list[Mark]] = {}
    for region in found.regions:
        layers.setdefault(region.layer, []).append(region.mark)
    item.layers, item.left_out, item.unread = layers, found.left_out, found.unread
    item.is_repeated = found.is_repeated
    item.frame = Frame({name: record[name] for name in ("id", "meta") if name in record}, key, tags)
    return item
