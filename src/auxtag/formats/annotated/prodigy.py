"""Prodigy's tasks: a `text` with its `spans`, and perhaps its `tokens` and an `answer`."""

from collections.abc import Hashable, Iterator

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
    with_rest,
)
from auxtag.formats.plumbing.lines import Input

_ANSWERS = {"reject": "rejected", "ignore": "ignored"}
_YES_OR_NO = ("ner", "spans", "pos")
_OF_SPANS = (*_YES_OR_NO, "ner_manual", "spans_manual", "pos_manual", "relations")
_OF_ANYTHING = ("", "blocks", "review")
"""Prodigy's interfaces, by what an answer in them is about."""
_OF_THE_ANNOTATION = ("_task_hash", "_view_id", "_session_id", "_annotator_id", "_timestamp")


class Prodigy(Records):
    @staticmethod
    def claims(source: Input) -> bool:
        """Also texts alone, which are what Prodigy is given to annotate."""
        return any(isinstance(task.get("text"), str) for task in sample(source))

    def items(self) -> Iterator[Item]:
        accepted: dict[Hashable, list[Mark]] = {}
        for task, line, place in records(self.source):
            used = "tokens", "spans", "relations", "versions", *_OF_THE_ANNOTATION
            item, answer = item_in(task, "text", line, place, used=used), str(task.get("answer"))
            if answer in _ANSWERS:
                item.left_out = _ANSWERS[answer]
            elif not _is_about_spans(task):
                item.left_out = "about something other than spans"
            elif answer == "accept" or task.get("spans") is not None:
                spans = (s for s in listed(task, "spans", place) if not _is_refused(s))
                item.layers = {"labels": [mark_of(span, place) for span in spans]}
            else:
                item.left_out = UNANNOTATED
            if answer not in _ANSWERS:
                item.rest.pop("answer", None)
            if tokens := listed(task, "tokens", place):
                item.tokens = [
                    mark_of(t, place, labelled=False)._replace(quote=None) for t in tokens
                ]
            item.unread = ["relations"] if task.get("relations") else []
            item.is_cumulative = _view(task) in _YES_OR_NO
            if "_input_hash" in task or item.is_cumulative:
                item.key = str(task.get("_input_hash")), hash(item.text)
            if item.key and item.layers:
                marks = list(item.layers["labels"])
                if item.is_cumulative:
                    earlier = accepted.get(item.key, [])
                    marks = list({mark[:2]: mark for mark in earlier + marks}.values())
                item.layers, accepted[item.key] = {"labels": marks}, marks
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
        return with_rest(item, task) | own_splitting(item, tokens=False)


def _view(task: Record) -> str:
    """A review names the interface that it showed."""
    view = str(task.get("_view_id") or "")
    return str(task.get("view_id") or view) if view == "review" else view


def _is_about_spans(task: Record) -> bool:
    """Where the interface does not tell, a class or a choice without any spans does."""
    if _view(task) in _OF_ANYTHING:
        has_blocks = _view(task) == "blocks" and "tokens" in task
        return "spans" in task or has_blocks or not task.keys() & {"label", "accept", "options"}
    return _view(task) in _OF_SPANS


def _is_refused(span: object) -> bool:
    """Where yes-or-no answers were merged, each span has its own."""
    return isinstance(span, dict) and str(span.get("answer")) in _ANSWERS
