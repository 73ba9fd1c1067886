"""Label Studio's tasks, exported as JSON or JSON-MIN. Each `Labels` tag is a layer."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.offsets.base import UNANNOTATED
from auxtag.formats.annotated.offsets.gathering import marks_of
from auxtag.formats.annotated.offsets.items import Item, Mark, Record
from auxtag.formats.annotated.offsets.records import (
    Records,
    item_in,
    listed,
    mark_of,
    own_splitting,
    records,
    sample,
)
from auxtag.formats.plumbing.lines import Input

_Task = tuple[Record, int, str]
_PREDICTIONS = "predictions"
_OF_THE_ANNOTATION = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time")


class LabelStudio(Records):
    suffix = ".json"

    def __init__(self, source: Input) -> None:
        super().__init__(source)
        tasks = list(_in_full(records(source)))
        self._items = [_item(*task) for task in tasks]
        names = dict.fromkeys(name for item in self._items for name in item.layers)
        if all(item.left_out for item in self._items):
            predicted = [_item(*task, predicted=True) for task in tasks]
            if not all(item.left_out for item in predicted):
                self._items, names = predicted, {_PREDICTIONS: None}
        self.fields = ("tokens", *(names or ["label"]))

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
        """With the names of its template for named entities."""
        names = {"from_name": "label", "to_name": "text", "type": "labels"}
        values = (
            {"start": start, "end": end, "text": item.text[start:end], "labels": [label]}
            for start, end, label, *_ in marks_of(item)
        )
        result = [names | {"id": f"span{n}", "value": value} for n, value in enumerate(values)]
        task = {"data": item.rest | {"text": item.text} | own_splitting(item)}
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
    return {"annotation_id", "annotator"} <= task.keys() or any(map(_are_regions, task.values()))


def _are_regions(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and "start" in first and any(k.endswith("labels") for k in first)


def _in_full(found: Iterable[_Task]) -> Iterator[_Task]:
    """JSON-MIN has an object for each annotation, with the task's data and ID among its keys."""
    rows = list(found)
    tasks: dict[str, _Task] = {}
    names = {key for row, _, _ in rows for key, value in row.items() if _are_regions(value)}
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


def _item(task: Record, line: int, place: str, *, predicted: bool = False) -> Item:
    """Of several annotations, that which is marked as ground truth, or else the latest."""
    key = _PREDICTIONS if predicted else "completions" if "completions" in task else "annotations"
    given = [found for found in listed(task, key, place) if isinstance(found, dict)]
    done = [found for found in given if not (found.get("was_cancelled") or found.get("skipped"))]
    done.sort(
        key=lambda a: (bool(a.get("ground_truth")), str(a.get("updated_at") or a.get("created_at")))
    )
    layers: dict[str, list[Mark]] = {}
    for result in listed(done[-1], "result", place) if done else ():
        if marks := _marks(result, place):
            name = _PREDICTIONS if predicted else str(result.get("from_name", "label"))
            layers.setdefault(name, []).extend(marks)
    quotes = [mark.quote for marks in layers.values() for mark in marks if mark.quote]
    item = item_in(task["data"], _text_key(task["data"], quotes), line, place, used=())
    item.layers, item.is_repeated = layers, len(done) > 1
    item.left_out = "" if done else "cancelled" if given else UNANNOTATED
    return item


def _marks(result: Any, place: str) -> list[Mark]:
    """None for a choice, a relation or any other result that is no region."""
    value = result.get("value") if isinstance(result, dict) else None
    if not isinstance(value, dict) or "start" not in value:
        return []
    if kinds := value.keys() & {"hypertextlabels", "paragraphlabels"}:
        raise AuxtagError(
            f"{place}: has {min(kinds)}, whose offsets are not those of a plain text; annotate "
            "with the tags Text and Labels"
        )
    labels = listed(value, "labels", place) or [""] * ("labels" in value)
    return [mark_of(value | {"label": label}, place) for label in labels]


def _text_key(data: Record, quotes: list[str]) -> str:
    """The export does not say which string was shown: `text` or the longest, if spans fit it."""
    texts = {key: value for key, value in data.items() if isinstance(value, str)}

    def likelihood(key: str) -> tuple[int, bool, int]:
        return sum(quote in texts[key] for quote in quotes), key == "text", len(texts[key])

    return max(texts, key=likelihood, default="text")
