"""Predictions with character offsets, as objects and as text."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from auxtag.data.document import Passage
from auxtag.data.schemes import spans
from auxtag.formats.plumbing.base import Tags
from auxtag.spec.config import Task


@dataclass(frozen=True)
class Span:
    """`text` is the tagged text's `[start:end]`, and `label` has no prefix such as `B-`."""

    start: int
    end: int
    label: str
    text: str


def spans_in(passage: Passage, labels: Sequence[str], task: Task) -> list[Span]:
    """Where labels are plain, each token is a span unless its label is the outside one."""
    if task.scheme:
        found = spans(labels)
    elif task.traits.per_sentence:
        found = [(0, len(labels), labels[0])]
    else:
        found = [(i, i + 1, label) for i, label in enumerate(labels) if label != task.outside]
    places = ((passage.offsets[i][0], passage.offsets[j - 1][1], label) for i, j, label in found)
    return [Span(start, end, label, passage.between(start, end)) for start, end, label in places]


def as_json(passage: Passage, tags: Tags, tasks: Sequence[Task]) -> str:
    """One line. `labels` and `spans` are the first task's, and `tasks` has those of the others."""

    def predictions(task: Task) -> dict[str, object]:
        labels, chances = tags[task.name], tags.get(f"{task.name}.confidence")
        found: dict[str, object] = {"labels": labels}
        if chances is not None:
            found["labels.confidence"] = [None if c == "_" else float(c) for c in chances]
        return found | {"spans": list(map(asdict, spans_in(passage, labels, task)))}

    (first, *others), passage = tasks, passage.with_offsets()
    record: dict[str, object] = {"tokens": [passage.between(*at) for at in passage.offsets]}
    record |= {"offsets": passage.offsets, **predictions(first)}
    if others:
        record["tasks"] = {task.name: predictions(task) for task in others}
    return json.dumps(record, ensure_ascii=False) + "\n"
