"""Prodigy's tasks: a `text` with its `spans`, and perhaps its `tokens` and an `answer`."""

from collections.abc import Iterator

from auxtag.formats.annotated.offsets.base import UNANNOTATED
from auxtag.formats.annotated.offsets.gathering import marks_of
from auxtag.formats.annotated.offsets.items import Item, Record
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

_ANSWERS = {"reject": "rejected", "ignore": "ignored"}
_OF_THE_ANNOTATION = ("_task_hash", "_view_id", "_session_id", "_annotator_id", "_timestamp")


class Prodigy(Records):
    @staticmethod
    def claims(source: Input) -> bool:
        """Also texts alone, which are what Prodigy is given to annotate."""
        return any(isinstance(task.get("text"), str) for task in sample(source))

    def items(self) -> Iterator[Item]:
        for task, line, place in records(self.source):
            used = "tokens", "spans", "relations", "versions", *_OF_THE_ANNOTATION
            item, answer = item_in(task, "text", line, place, used=used), str(task.get("answer"))
            if answer in _ANSWERS:
                item.left_out = _ANSWERS[answer]
            elif answer == "accept" or task.get("spans") is not None:
                spans = (s for s in listed(task, "spans", place) if not _is_refused(s))
                item.layers = {"labels": [mark_of(span, place) for span in spans]}
                item.rest.pop("answer", None)
            else:
                item.left_out = UNANNOTATED
            if tokens := listed(task, "tokens", place):
                item.tokens = [
                    mark_of(t, place, labelled=False)._replace(quote=None) for t in tokens
                ]
            if "_input_hash" in task:
                item.key = str(task["_input_hash"]), item.text
            yield item

    @staticmethod
    def record(item: Item) -> Record:
        text = item.text
        tokens = [
            {"text": text[a:b], "start": a, "end": b, "id": number, "ws": text[b : b + 1].isspace()}
            for number, (a, b, *_) in enumerate(item.tokens)
        ]
        firsts = {token.start: number for number, token in enumerate(item.tokens)}
        lasts = {token.end: number for number, token in enumerate(item.tokens)}
        spans = [
            {"start": a, "end": b, "label": label, "token_start": firsts[a], "token_end": lasts[b]}
            for a, b, label, *_ in marks_of(item)
        ]
        task = {"text": text, "tokens": tokens, "spans": spans}
        return item.rest | task | own_splitting(item, tokens=False)


def _is_refused(span: object) -> bool:
    """Where yes-or-no answers were merged, each span has its own."""
    return isinstance(span, dict) and str(span.get("answer")) in _ANSWERS
