"""JSON Lines: one object a sentence, with a list of tokens and lists of labels."""

import json
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from auxtag.formats.plumbing.base import Tags, by_document
from auxtag.formats.plumbing.class_names import ClassNames
from auxtag.formats.plumbing.json_lines import read_objects
from auxtag.formats.plumbing.lines import BLANKS, BOM
from auxtag.formats.plumbing.packed import on_disk
from auxtag.formats.plumbing.passage import Passage
from auxtag.formats.plumbing.token_lists import TokenLists, no_tokens
from auxtag.formats.source import Source

logger = logging.getLogger(__name__)

_OPENING = re.compile(r'\{ *"[^"\t]*"[ \t]*:')
_OF_TAG = {"tokens", "offsets", "labels", "spans"}
"""The keys that `tag --format jsonl` writes."""


class JsonLines(TokenLists):
    """A file with a sentence's tokens and labels on each line."""

    suffix = ".jsonl"
    holds_ids = True

    def __init__(self, source: Source) -> None:
        sample = (record for record, _ in _parsed(source.peek(), source.name))
        again = _parsed(source.peek(), source.name)
        super().__init__(source, sample, ClassNames(on_disk(source.path)))
        self._is_tagged = any(record.keys() >= _OF_TAG for record, _ in islice(again, 1))

    @staticmethod
    def claims(source: Source) -> bool:
        return _OPENING.match(source.first_line()) is not None

    def layer(self, column: str | None, *, or_else: str = "") -> str:
        """Warn if the labels are a model's, unless the user names them."""
        if not self.source.column and self._is_tagged:
            logger.warning(
                "%s: has the layout of `auxtag tag --format jsonl`, so its labels may be a "
                "model's; to take them as gold without this warning, name it as FILE:labels",
                self.name,
            )
        return super().layer(column, or_else=or_else)

    def records(self) -> Iterator[tuple[dict[str, Any], str]]:
        return _parsed(self.source.lines(), self.name)

    @staticmethod
    def write(passages: Sequence[Passage], name: str) -> Iterator[str]:
        """Mark each document by its ID. Unless they all have one, number them too."""
        documents = by_document(passages)
        ids = [document[0].id for document in documents]
        for document, id_ in zip(documents, ids, strict=True):
            marks = {"document": id_}
            if None in ids:
                marks = {"document": document[0].document, "doc_id": id_}
            mark = {key: value for key, value in marks.items() if value is not None}
            for passage in document:
                record = {**mark, "tokens": passage.tokens, **passage.layers}
                yield json.dumps(record, ensure_ascii=False) + "\n"

    def tagged(self, passage: Passage, tags: Tags, slot: str | None = None) -> str:
        """Write the line with a further list for each of `tags`, after those that it has."""
        line = passage.written
        record = passage.layers
        if not record:
            return line
        is_docstart = not passage.tokens and bool(record.get(self.fields[0]))
        end = len(line[: line.rindex("}")].rstrip(BLANKS))
        added = ""
        for name, cells in tags.items():
            values: Sequence[object] = ["O"] if is_docstart else cells
            if name.endswith(".confidence"):  # As numbers, which are never taken for labels.
                values = [None if cell == "_" else float(cell) for cell in cells]
            while name in record or name.lower() in map(str.lower, self.fields):
                name = f"predicted_{name}"
            added += ", " + json.dumps({name: values}, ensure_ascii=False)[1:-1]
        return line[:end] + added + line[end:]


def _parsed(lines: Iterable[str], name: str) -> Iterator[tuple[dict[str, Any], str]]:
    """Parse each line. Only a blank one may give an empty object."""
    for record, _, place, written in read_objects(lines, name, blanks=True):
        if not record and written.strip(BLANKS + BOM):
            raise no_tokens(place)
        yield record, written
