"""doccano's examples: a text with a list of spans, under the keys of any of its releases."""

from collections.abc import Iterator

from auxtag.formats.annotated.offsets.base import UNANNOTATED
from auxtag.formats.annotated.offsets.gathering import marks_of
from auxtag.formats.annotated.offsets.items import Item, Record
from auxtag.formats.annotated.offsets.records import (
    Records,
    item_in,
    mark_of,
    own_splitting,
    records,
    sample,
    with_rest,
)
from auxtag.formats.annotated.offsets.units import utf16_offsets
from auxtag.formats.plumbing.lines import Input

_SPAN_KEYS = ("label", "labels", "entities", "annotations", "ents")


class Doccano(Records):
    counts_utf16 = True
    if_unmarked = "if some are not annotated yet, export only the approved ones"

    @staticmethod
    def claims(source: Input) -> bool:
        examples = sample(source)
        if any(isinstance(example.get("spans"), list) for example in examples):
            return False
        return any(isinstance(e.get(_text_key(e)), str) and _span_key(e) for e in examples)

    def items(self) -> Iterator[Item]:
        for example, line, place in records(self.source):
            key = _span_key(example)
            item = item_in(example, _text_key(example), line, place, used=[key, "relations"])
            if key:
                item.layers = {"labels": [mark_of(span, place) for span in example[key]]}
            else:
                item.left_out = UNANNOTATED
            if example.get("id") is not None:
                item.key = str(example["id"]), item.text
            item.unread = ["relations"] if example.get("relations") else []
            yield item

    @staticmethod
    def record(item: Item) -> Record:
        units = utf16_offsets(item.text)
        spans = [[units[mark.start], units[mark.end], mark.label] for mark in marks_of(item)]
        return with_rest(item, {"text": item.text, "label": spans}) | own_splitting(item, units)


def _text_key(example: Record) -> str:
    return "data" if "data" in example and "text" not in example else "text"


def _span_key(example: Record) -> str:
    """A list of strings holds classes of the whole text. A list with spans beats an empty one."""
    lists = {key: value for key in _SPAN_KEYS if isinstance(value := example.get(key), list)}
    keys = [key for key, values in lists.items() if not (values and isinstance(values[0], str))]
    return max(keys, key=lambda key: bool(lists[key]), default="")
