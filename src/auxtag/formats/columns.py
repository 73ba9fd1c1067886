"""Column files: one token a line with its labels, and a blank line after each sentence."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence

from auxtag.data.labels import find_outside
from auxtag.data.odd_labels import marks_of_no_label
from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.base import DOCSTART, Format, Tags, as_rows, by_document, in_documents
from auxtag.formats.plumbing.lines import BLANKS
from auxtag.formats.plumbing.passage import Passage
from auxtag.formats.plumbing.token_rows import field_names
from auxtag.formats.rows.layout import SEPARATORS
from auxtag.formats.rows.parser import Parser, Rows
from auxtag.formats.rows.sample import find_layout
from auxtag.formats.source import Source
from auxtag.runtime.schemes import split_label

logger = logging.getLogger(__name__)


class Columns(Format):
    """A column file. It claims any file, and so reads those that no other format claims."""

    suffix = ".conll"
    by_position = True

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.layout = find_layout(source)
        names = self.layout.names
        self.token_field = self.layout.token_column
        self.named = bool(names)
        self.fields = field_names(names or [""] * self.layout.width)

    @staticmethod
    def claims(source: Source) -> bool:
        return True

    def read(self) -> Iterator[Passage]:
        return in_documents(Parser(self.source, self.fields))

    @staticmethod
    def write(passages: Sequence[Passage], name: str) -> Iterator[str]:
        """Write a token a line with its labels, and `-DOCSTART-` before each document."""
        layers = zip(*(passage.layers.values() for passage in passages), strict=True)
        if any(map(_loses_unlabelled, layers)):
            logger.warning(
                "%s: unlabelled tokens get _, which in a column file is a label like any other",
                name,
            )
        for document in by_document(passages):
            if document[0].document is not None:
                yield as_rows([DOCSTART], *("O" for _ in document[0].layers))
            yield from (as_rows(p.tokens, *p.layers.values()) for p in document)

    def tagged(self, passage: Passage, tags: Tags, slot: str | None = None) -> str:
        """Write the passage's own lines, changed only by the predictions."""
        assert isinstance(passage, Rows)
        if not (passage.positions or passage.skipped) or not tags:
            return "".join(passage.lines)
        if passage.kind == "header":
            return self._append(passage, [[name.replace(" ", "_")] for name in tags])
        if passage.kind == "docstart":
            cells = len(SEPARATORS[" "].split(passage.lines[0].strip(BLANKS)))
            return self._append(passage, [["O"]] * (max(len(self.fields) - cells, 0) + len(tags)))
        if self.layout.separator == " " and any(map(_splits_in_two, tags.values())):
            raise AuxtagError(
                f"{self.name}, line {passage.line}: a predicted label holds a space, which "
                "separates this file's columns; save the file with tabs instead"
            )
        return self._sentence_with(passage, tags, slot)

    def _sentence_with(self, rows: Rows, tags: Tags, slot: str | None) -> str:
        return self._append(rows, list(tags.values()))

    def _append(self, rows: Rows, columns: Sequence[Sequence[str]]) -> str:
        """Add a cell from each of `columns` to each token's row, and `_` to the skipped rows."""
        separator = self.layout.separator
        cells = columns[0] if len(columns) == 1 else map(separator.join, zip(*columns, strict=True))
        lines = list(rows.lines)
        added = dict.fromkeys(rows.skipped, separator.join("_" * len(columns)))
        added.update(zip(rows.positions, cells, strict=True))
        grid = self.layout.grid if rows.kind != "docstart" else ()
        for position, cell in added.items():
            row = lines[position].rstrip("\r\n" if grid else BLANKS)
            gap = separator * max(grid[-1] + 1 - row.count("\t"), 1) if grid else separator
            lines[position] = f"{row}{gap}{cell}{lines[position][len(row) :]}"
        return "".join(lines)

    def layers(self) -> list[str]:
        """List the layers. Without a header, the columns before the tokens hold IDs instead."""
        first = self.layout.numbered if self.named or self.layout.labels_first else self.token_field
        return [name for name in super().layers() if self.fields.index(name) >= first]

    def warn_of_losses(self) -> None:
        if any(isinstance(p, Rows) and len(p.lines) > len(p.tokens) + 1 for p in self.whole):
            logger.info("%s: comments, and rows that are not words, are left out", self.name)


def _loses_unlabelled(layer: Sequence[Sequence[str | None]]) -> bool:
    """Tell whether unlabelled tokens would read back as labelled: `_` is none only among spans."""
    if not any(None in labels for labels in layer):
        return False
    counts = Counter(label or "_" for labels in layer for label in labels)
    return "_" not in marks_of_no_label(counts, find_outside(counts))


def _splits_in_two(labels: Sequence[str]) -> bool:
    """Tell whether a label holds a space, and no span's prefix shows where it begins."""
    return any(" " in label and not split_label(label)[1] for label in labels)
