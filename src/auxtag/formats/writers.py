"""Labelled sentences as the text of a column file, CoNLL-U or JSON Lines."""

import io
import json
import logging
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Literal, NamedTuple, TypeAlias

from auxtag.data.corpus import Sentence
from auxtag.errors import AuxtagError
from auxtag.formats.block import with_attribute
from auxtag.formats.blocks import parse_blocks
from auxtag.formats.layout import CONLLU_COLUMNS, DOCSTART, Layout

logger = logging.getLogger(__name__)

Format: TypeAlias = Literal["columns", "conllu", "jsonl"]
Columns: TypeAlias = Mapping[str, Sequence[Sentence]]
"""The same sentences under each of their labellings, by name; the last is the task."""

SUFFIXES: dict[Format, str] = {"columns": ".conll", "conllu": ".conllu", "jsonl": ".jsonl"}


class _Row(NamedTuple):
    sentence: Sentence
    labels: dict[str, tuple[str | None, ...]]
    opens_document: bool


def write_text(columns: Columns, to: Format, *, name: str) -> str:
    """Text that reads back as these sentences; messages call them `name`."""
    task, sentences = list(columns.items())[-1]
    if to == "conllu" and any("_" in sentence.labels for sentence in sentences):
        raise AuxtagError(
            f"{name}: has the label _, which in CoNLL-U means unlabelled; write columns or "
            "JSON Lines"
        )
    text = "".join(map(_WRITERS[to], _rows(columns)))
    _check_reading(text, sentences, task if to == "conllu" else None, f"{name} as {to}")
    if to == "columns" and any(None in s.labels for column in columns.values() for s in column):
        logger.warning(
            "%s: unlabelled tokens get _, which in a column file is a label like any other", name
        )
    return text


def _rows(columns: Columns) -> Iterator[_Row]:
    document = None
    for versions in zip(*columns.values(), strict=True):
        sentence = versions[-1]
        labels = {name: s.labels for name, s in zip(columns, versions, strict=True)}
        yield _Row(sentence, labels, sentence.document != document)
        document = sentence.document


def _columns(row: _Row) -> str:
    table = list(zip(row.sentence.tokens, *row.labels.values(), strict=True))
    mark = DOCSTART + "\tO" * len(row.labels) + "\n\n" if row.opens_document else ""
    return mark + "".join("\t".join(cell or "_" for cell in cells) + "\n" for cells in table) + "\n"


def _conllu(row: _Row) -> str:
    lines = ["# newdoc"] if row.opens_document else []
    for index, token in enumerate(row.sentence.tokens):
        cells = dict.fromkeys(CONLLU_COLUMNS, "_") | {"id": str(index + 1), "form": token}
        for name, labels in sorted(row.labels.items(), key=lambda item: item[0] not in cells):
            if (label := labels[index]) is None:
                continue
            if name in CONLLU_COLUMNS[2:]:
                cells[name] = label
            else:
                cells["misc"] = with_attribute(cells["misc"], name, label)
        lines.append("\t".join(cells.values()))
    return "\n".join(lines) + "\n\n"


def _jsonl(row: _Row) -> str:
    document = {} if row.sentence.document is None else {"document": row.sentence.document}
    record = {**document, "tokens": row.sentence.tokens, **row.labels}
    return json.dumps(record, ensure_ascii=False) + "\n"


_WRITERS: dict[Format, Callable[[_Row], str]] = {
    "columns": _columns,
    "conllu": _conllu,
    "jsonl": _jsonl,
}


def _check_reading(text: str, sentences: Sequence[Sentence], column: str | None, name: str) -> None:
    """No format holds everything, such as a tab in a token, so the reader has the last word."""
    remedy = "look for a token or label that the format reserves, or write JSON Lines"
    try:
        blocks = [b for b in parse_blocks(io.StringIO(text, newline=""), name) if b.tokens]
        layout = blocks[0].layout if blocks else Layout(path=name)
        index = layout.label_column(column or str(layout.width))
        found = [(block.tokens, _filled(block.column(index))) for block in blocks]
    except AuxtagError as error:
        raise AuxtagError(f"the output would not read back ({error}); {remedy}") from None
    wanted = [(sentence.tokens, _filled(sentence.labels)) for sentence in sentences]
    for number, (ours, theirs) in enumerate(zip_longest(wanted, found), 1):
        if ours != theirs:
            raise AuxtagError(
                f"{name}: sentence {number}, {' '.join((ours or theirs)[0])[:60]!r}, would not "
                f"read back as it is; {remedy}"
            )


def _filled(labels: Sequence[str | None]) -> list[str]:
    return [unicodedata.normalize("NFC", label or "_") for label in labels]
