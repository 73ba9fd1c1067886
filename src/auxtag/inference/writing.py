"""Predictions as `auxtag tag` writes them."""

import json
import logging
import math
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, tee
from pathlib import Path
from typing import Any, Literal, NamedTuple

from auxtag.data.corpus import Project
from auxtag.data.document import Document
from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated import ANNOTATED, Tool
from auxtag.formats.annotated.brat import Brat
from auxtag.formats.annotated.offsets.base import Annotated, Writing
from auxtag.formats.annotated.offsets.joining import document_key, document_of, joined
from auxtag.formats.annotated.offsets.records import Records
from auxtag.formats.collection import Collection
from auxtag.formats.plumbing.base import Format, Tags
from auxtag.formats.plumbing.passage import Passage
from auxtag.formats.text import RunningText
from auxtag.runtime.decoding import Predictions
from auxtag.runtime.labelling import Labelling
from auxtag.runtime.spans import Part, shifted, spans_in

logger = logging.getLogger(__name__)

OutputFormat = Literal["jsonl", Tool, "webanno", "brat"]
"""What `tag` can write in place of the file's own format."""


class Batch(NamedTuple):
    """Passages that were tagged together, with each task's predictions."""

    passages: Sequence[Passage]
    results: Mapping[str, Predictions]
    in_atoms: bool
    """Whether their tokens are atoms, which are of no use to an annotator."""


class _Tagged(NamedTuple):
    """A passage, with its place in its batch."""

    passage: Passage
    batch: Batch
    place: int

    def parts(self, task: Labelling) -> list[Part]:
        return self.batch.results[task.name].parts_in(self.place, task)


def write_tagged(
    batches: Iterable[Batch],
    file: Format,
    tasks: Sequence[Labelling],
    *,
    output: OutputFormat | None,
    slot: str | None,
    confidence: bool,
    project: Project,
) -> Iterator[str]:
    """Write the predictions: a piece for each batch of labels, or for each text's spans.

    Args:
        batches: The file's passages, with their predictions.
        file: The file that was tagged.
        tasks: The tasks to write.
        output: The format to write, or `None` for the file's own.
        slot: The column of CoNLL-U that the first task fills.
        confidence: Whether each label or span is written with its confidence.
        project: The names in the project of Label Studio that the model learnt from.
    """
    tool = _tool(file, output, is_one_layer=len(tasks) == 1)
    if tool:
        are_tags = not (tasks[0].scheme or tasks[0].traits.per_sentence)
        writing = Writing(are_tags, are_predicted=True, project=project, adds_tokens=bool(output))
        yield from _in_tool(batches, file, tasks[0], tool, writing, confidence)
    elif output or isinstance(file, Collection):
        for sentences in _grouped(batches, lambda passage: passage.origin or object()):
            yield _as_json(sentences, tasks, confidence)
    else:
        if any(task.levels > 1 for task in tasks):
            logger.info("one label a token shows only the outermost spans; --format jsonl has all")
        for passages, results, _ in batches:
            rows = zip(passages, _by_sentence(results, confidence), strict=True)
            yield "".join(file.tagged(passage, tags, slot) for passage, tags in rows)


def _grouped(
    batches: Iterable[Batch], key: Callable[[Passage], Hashable]
) -> Iterator[list[_Tagged]]:
    """Group the passages that have tokens or stand for an empty text, across their batches."""
    tagged = (
        _Tagged(passage, batch, place)
        for batch in batches
        for place, passage in enumerate(batch.passages)
        if passage.tokens or passage.origin
    )
    return (list(group) for _, group in groupby(tagged, lambda each: key(each.passage)))


def _in_tool(
    batches: Iterable[Batch],
    file: Format,
    task: Labelling,
    tool: type[Annotated],
    writing: Writing,
    confidence: bool,
) -> Iterator[str]:
    """Write one task's spans in an annotation tool's format."""

    def document(sentences: Sequence[_Tagged]) -> Document:
        passages = [file.in_text(each.passage) for each in sentences]
        parts = (each.parts(task) for each in sentences)
        keep_tokens = not sentences[0].batch.in_atoms
        return document_of(passages, parts, keep_tokens=keep_tokens, scored=confidence)

    groups = _grouped(batches, document_key)
    if not tool.is_one_text:
        return tool.dump(map(document, groups), writing)
    groups, again = tee(groups)
    starts = (sentences[0].passage.start for sentences in again)
    return tool.dump([joined(map(document, groups), starts)], writing)


def _tool(
    file: Format, output: OutputFormat | None, *, is_one_layer: bool
) -> type[Annotated] | None:
    """Choose the tool. A file of texts keeps its own, unless that is binary or a folder."""
    is_folder = Path(file.source.path).is_dir()
    is_pair = isinstance(file, Brat) and not is_folder
    if output in ANNOTATED and not is_one_layer:
        raise AuxtagError(
            f"{output} is written with one task's spans alone; leave out further tasks, or give "
            "--format jsonl"
        )
    if output == "brat" and not (is_pair or isinstance(file, RunningText)):
        hint = "" if isinstance(file, Annotated) else "; or, for running text, add --text"
        raise AuxtagError(
            "brat's spans need a text file beside them; tag with --format prodigy, and give the "
            f"output to `auxtag convert --to brat`, which writes both files{hint}"
        )
    if output or not (is_one_layer and isinstance(file, Annotated)):
        return ANNOTATED.get(output or "")
    is_one_stream = isinstance(file, Records) or not (is_folder or file.suffix == ".spacy")
    return type(file) if is_one_stream else ANNOTATED["prodigy"]


def _by_sentence(results: Mapping[str, Predictions], confidence: bool) -> Iterator[Tags]:
    """Give each sentence's labels for each task and, if asked for, their confidences after them."""
    columns: dict[str, Iterable[Sequence[str]]] = {}
    for name, predictions in results.items():
        columns[name] = predictions.labels
        if confidence:
            columns[f"{name}.confidence"] = (
                ["_" if math.isnan(c) else f"{c:.4f}" for c in sentence]
                for sentence in predictions.confidences
            )
    return (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))


def _as_json(sentences: Sequence[_Tagged], tasks: Sequence[Labelling], confidence: bool) -> str:
    """Write a line for each sentence of one text.

    `labels` and `spans` are the first task's, and `tasks` has those of the others.
    """
    if not sentences[0].passage.tokens:
        return ""
    passages = [each.passage.with_offsets() for each in sentences]
    id_ = sentences[0].passage.id
    found = [_predictions(sentences, passages, task, confidence) for task in tasks]
    lines = []
    for passage, first, *others in zip(passages, *found, strict=True):
        record: dict[str, object] = {} if id_ is None else {"id": id_}
        record["tokens"] = passage.as_written()
        record |= {"offsets": list(passage.offsets), **first}
        if others:
            record["tasks"] = {task.name: own for task, own in zip(tasks[1:], others, strict=True)}
        lines.append(json.dumps(record, ensure_ascii=False) + "\n")
    return "".join(lines)


def _predictions(
    sentences: Sequence[_Tagged], passages: Sequence[Passage], task: Labelling, confidence: bool
) -> list[dict[str, Any]]:
    """Give one task's keys for each sentence. A span goes with the sentence where it begins."""
    records: list[dict[str, Any]] = []
    for _, batch, place in sentences:
        results = batch.results[task.name]
        record: dict[str, Any] = {"labels": results.labels[place]}
        if confidence:
            chances = results.confidences[place]
            record["labels.confidence"] = [None if math.isnan(c) else round(c, 4) for c in chances]
        records.append(record | {"spans": []})
    text = passages[0].text
    shift = passages[0].start
    cuts = [shifted(passage.offsets, -shift) for passage in passages]
    starts = [offsets[0][0] for offsets in cuts]
    parts = (each.parts(task) for each in sentences)
    for span in spans_in(text, zip(cuts, parts, strict=True), scored=confidence):
        written = span.to_dict() | {"start": shift + span.start, "end": shift + span.end}
        sentence = bisect_right(starts, span.start) - 1
        records[sentence]["spans"].append(written)
    return records
