"""Predictions as `auxtag tag` writes them."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

from auxtag.data.document import Passage
from auxtag.formats.plumbing.base import Tags
from auxtag.runtime.spans import spans_in
from auxtag.spec.decoding import Predictions
from auxtag.spec.labelling import Labelling


def by_sentence(results: Mapping[str, Predictions], confidence: bool) -> Iterator[Tags]:
    """Each task's labels and, if asked for, their confidences after them."""
    columns: dict[str, Iterable[Sequence[str]]] = {}
    for name, predictions in results.items():
        columns[name] = predictions.labels
        if confidence:
            columns[f"{name}.confidence"] = (
                ["_" if math.isnan(c) else f"{c:.4f}" for c in sentence]
                for sentence in predictions.confidences
            )
    return (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))


def as_json(passage: Passage, tags: Tags, tasks: Sequence[Labelling]) -> str:
    """One line. `labels` and `spans` are the first task's, and `tasks` has those of the others."""

    def predictions(task: Labelling) -> dict[str, object]:
        labels, written = tags[task.name], tags.get(f"{task.name}.confidence", ())
        chances = [math.nan if cell == "_" else float(cell) for cell in written]
        found: dict[str, object] = {"labels": labels}
        if chances:
            found["labels.confidence"] = [None if math.isnan(c) else c for c in chances]
        return found | {"spans": [s.to_dict() for s in spans_in(passage, labels, task, chances)]}

    (first, *others), passage = tasks, passage.with_offsets()
    record: dict[str, object] = {"tokens": [passage.between(*at) for at in passage.offsets]}
    record |= {"offsets": passage.offsets, **predictions(first)}
    if others:
        record["tasks"] = {task.name: predictions(task) for task in others}
    return json.dumps(record, ensure_ascii=False) + "\n"
