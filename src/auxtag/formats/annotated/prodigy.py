"""Prodigy's tasks: a `text` with its `spans`, and perhaps its `tokens` and an `answer`."""

from collections.abc import Iterator
from typing import Any

from auxtag.data.document import Document
from auxtag.formats.annotated.general.keys import CHILDREN, named, rejection_in
from auxtag.formats.annotated.offsets.base import Writing
from auxtag.formats.annotated.offsets.doubts import MODEL_LABELLED
from auxtag.formats.annotated.offsets.items import REJECTED, Item, Mark, Record, confidence_in
from auxtag.formats.annotated.offsets.records import (
    Records,
    as_predicted,
    is_bare,
    item_in,
    listed,
    mark_of,
    own_splitting,
    records,
    sample,
    with_meta,
)
from auxtag.formats.annotated.offsets.words import written_cuts
from auxtag.formats.source import Source
from auxtag.runtime.spans import part_of

_ANSWERS = {"reject": "rejected", "ignore": "ignored"}
_YES_OR_NO = ("ner", "spans", "pos")
_OF_SPANS = (*_YES_OR_NO, "ner_manual", "spans_manual", "pos_manual", "relations")
_OF_ANYTHING = ("", "blocks", "review")
"""Prodigy's interfaces, by what an answer in them is about."""
_OF_THE_ANNOTATION = ("_task_hash", "_view_id", "_session_id", "_annotator_id", "_timestamp")


class Prodigy(Records):
    """Prodigy's JSON Lines, whose layout auxtag's own records share."""

    @staticmethod
    def claims(source: Source) -> bool:
        """Claim records that have a text, even with no spans, as Prodigy is given to annotate."""
        return any(isinstance(task.get("text"), str) for task in sample(source))

    def items(self) -> Iterator[Item]:
        for task, _, place in records(self.source):
            used = "tokens", "spans", "relations", "versions", *_OF_THE_ANNOTATION
            item = item_in(task, "text", place, used=used)
            item.tokens = _tokens(listed(task, "tokens", item.name), item) or item.tokens
            item.unread = ["relations"] if task.get("relations") else []
            _read_answer(task, item)
            if "_input_hash" in task or _is_yes_or_no(task):
                item.key = str(task.get("_input_hash")), item.text
            if isinstance(task.get("_timestamp"), int | float):
                item.time = task["_timestamp"]
            if task.get("_view_id") != "review":  # A review settles all that came before it.
                item.question = str(task.get("_task_hash"))
            yield item

    @staticmethod
    def record(document: Document, writing: Writing) -> Record:
        """Write a task, whose spans name their first and last token if it has tokens."""
        text = document.text
        task: Record = {"text": text}
        offsets = []
        if document.tokens or writing.adds_tokens:
            offsets = [token for sentence in written_cuts(document) for token in sentence]
            task["tokens"] = [_token(text, number, *at) for number, at in enumerate(offsets)]
        spans = []
        for span in document.spans:
            written = {"start": span.start, "end": span.end, "label": span.label}
            part = offsets and part_of(span.start, span.end, span.label, offsets)
            if part:
                written |= {"token_start": part.first, "token_end": part.stop - 1}
            spans.append(written | confidence_in(span, "confidence"))
        if not is_bare(document):
            task["spans"] = spans
        own = own_splitting(document, tokens=False) | as_predicted(document, writing)
        return with_meta(document, task) | own


def _token(text: str, number: int, start: int, end: int) -> Record:
    """Write one token."""
    is_spaced = text[end : end + 1].isspace()
    return {"text": text[start:end], "start": start, "end": end, "id": number, "ws": is_spaced}


def _tokens(tokens: list[Any], item: Item) -> list[Mark]:
    """Read the tokens. Their texts may be word pieces, so they count only if all of them fit."""
    marks = [mark_of(token, item.name, labelled=False) for token in tokens]
    if all(mark.quote == item.text[mark.start : mark.end] for mark in marks):
        return marks
    return [mark._replace(quote=None) for mark in marks]


def _read_answer(task: Record, item: Item) -> None:
    """Give an item the spans that were accepted, or the reason why it is left out."""
    answer = str(item.meta.pop("answer", None))
    if answer == "accept" or answer in _ANSWERS:
        item.meta.pop(MODEL_LABELLED, None)
    if answer == "reject" and _view(task) in _YES_OR_NO:
        item.is_partial = True
    elif answer in _ANSWERS:
        item.left_out = _ANSWERS[answer]
    elif not _is_about_spans(task):
        item.left_out = "about something other than spans"
    else:
        found = list(_with_children(listed(task, "spans", item.name)))
        spans = [span for span in found if not (isinstance(span, dict) and rejection_in(span))]
        item.layers = {"labels": [mark_of(span, item.name) for span in spans]}
        is_annotated = answer == "accept" or task.get("spans") is not None
        if len(spans) < len(found) and not any("answer" in s for s in found if isinstance(s, dict)):
            item.notices = [REJECTED]
            is_annotated = bool(spans)
        item.is_partial = _is_yes_or_no(task) or not is_annotated


def _is_yes_or_no(task: Record) -> bool:
    """Tell whether only single spans were judged. Where answers were merged, each has its own."""
    if _view(task) in _YES_OR_NO:
        return True
    spans = task.get("spans")
    if _view(task) not in _OF_ANYTHING or task.get("no_missing") or not isinstance(spans, list):
        return False
    return any(isinstance(span, dict) and "answer" in span for span in spans)


def _view(task: Record) -> str:
    """Find a task's interface. For a review, that is the one that it showed."""
    view = str(task.get("_view_id") or "")
    return str(task.get("view_id") or view) if view == "review" else view


def _is_about_spans(task: Record) -> bool:
    """Tell whether a task asks for spans.

    Where its interface leaves that open, a class or a choice without any spans shows that it does
    not.
    """
    if _view(task) in _OF_ANYTHING:
        has_blocks = _view(task) == "blocks" and "tokens" in task
        return "spans" in task or has_blocks or not task.keys() & {"label", "accept", "options"}
    return _view(task) in _OF_SPANS


def _with_children(spans: list[Any]) -> Iterator[Any]:
    """Give each span, and after it those that it holds."""
    for span in spans:
        yield span
        for key in named(span, CHILDREN) if isinstance(span, dict) else ():
            if isinstance(span[key], list):
                yield from _with_children([each for each in span[key] if isinstance(each, dict)])
