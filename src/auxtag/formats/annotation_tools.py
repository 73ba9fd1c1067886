"""A tagged sentence as each annotation tool imports it. Offsets count code points."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from auxtag.data.document import Passage
from auxtag.data.schemes import Extent

Tool = Literal["prodigy", "doccano", "label-studio"]
Record = dict[str, Any]


def record_for(tool: Tool, passage: Passage, extents: Sequence[Extent]) -> Record:
    """The sentence's text is cut out of any longer one."""
    passage = passage.with_offsets()
    first, last = passage.offsets[0][0], passage.offsets[-1][1]
    text = passage.between(first, last)
    offsets = [(start - first, end - first) for start, end in passage.offsets]
    tokens = [
        {"text": text[a:b], "start": a, "end": b, "id": number, "ws": text[b : b + 1].isspace()}
        for number, (a, b) in enumerate(offsets)
    ]
    spans = [
        {"start": offsets[a][0], "end": offsets[b - 1][1], "label": label}
        | {"token_start": a, "token_end": b - 1}
        for a, b, label in extents
    ]
    return _FROM_PRODIGY[tool]({"text": text, "tokens": tokens, "spans": spans})


def _doccano(task: Record) -> Record:
    return {
        "text": task["text"],
        "label": [[s["start"], s["end"], s["label"]] for s in task["spans"]],
    }


def _label_studio(task: Record) -> Record:
    """With the names of its template for named entities."""
    text, names = task["text"], {"from_name": "label", "to_name": "text", "type": "labels"}
    values = (
        {"start": s["start"], "end": s["end"], "text": text[s["start"] : s["end"]]}
        | {"labels": [s["label"]]}
        for s in task["spans"]
    )
    result = [names | {"id": f"span{n}", "value": value} for n, value in enumerate(values)]
    return {"data": {"text": text}, "predictions": [{"model_version": "auxtag", "result": result}]}


_FROM_PRODIGY: dict[Tool, Callable[[Record], Record]] = {
    "prodigy": dict,
    "doccano": _doccano,
    "label-studio": _label_studio,
}
