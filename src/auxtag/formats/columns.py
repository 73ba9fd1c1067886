"""Column files: one token a line with its labels, and a blank line after each sentence."""

import logging
from collections.abc import Iterator, Sequence

from auxtag.data.document import Document, Passage
from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.base import DOCSTART, Format, Tags, as_rows, in_documents
from auxtag.formats.plumbing.lines import BLANKS, Input
from auxtag.formats.rows.layout import SEPARATORS, find_layout
from auxtag.formats.rows.parser import Parser, Rows

logger = logging.getLogger(__name__)


class Columns(Format):
    suffix, by_position = ".conll", True

    def __init__(self, source: Input) -> None:
        super().__init__(source)
        self.layout = find_layout(source)
        names, self.token_field = self.layout.names, self.layout.token_column
        self.named = bool(names)
        self.fields = tuple(
            names[i] if names and names.index(names[i]) == i else f"column{i + 1}"
            for i in range(self.layout.width)
        )

    @staticmethod
    def claims(source: Input) -> bool:
        return True

    def read(self) -> Iterator[Document]:
        return in_documents(Parser(self.source, self.fields))

    @staticmethod
    def write(documents: Sequence[Document], name: str) -> Iterator[str]:
        if any(None in layer for d in documents for p in d.passages for layer in p.layers.values()):
            logger.warning(
                "%s: unlabelled tokens get _, which in a column file is a label like any other",
                name,
            )
        for document in documents:
            if document.number is not None:
                yield as_rows([DOCSTART], *("O" for _ in document.passages[0].layers))
            yield from (as_rows(p.tokens, *p.layers.values()) for p in document.passages)

    def tagged(self, passage: Passage, tags: Tags, slot: str | None = None) -> str:
        """The passage's own lines, changed only by the predictions."""
        assert isinstance(passage, Rows)
        if not passage.positions or not tags:
            return "".join(passage.lines)
        if passage.kind == "header":
            return self._append(passage, [[name.replace(" ", "_")] for name in tags])
        if passage.kind == "docstart":
            cells = len(SEPARATORS[" "].split(passage.lines[0].strip(BLANKS)))
            return self._append(passage, [["O"]] * (max(len(self.fields) - cells, 0) + len(tags)))
        if self.layout.separator == " " and any(" " in "".join(new) for new in tags.values()):
            raise AuxtagError(
                f"{self.name}, line {passage.line}: a predicted label holds a space, which "
                "separates this file's columns; save the file with tabs instead"
            )
        return self._sentence_with(passage, tags, slot)

    def _sentence_with(self, rows: Rows, tags: Tags, slot: str | None) -> str:
        return self._append(rows, list(tags.values()))

    def _append(self, rows: Rows, columns: Sequence[Sequence[str]]) -> str:
        separator = self.layout.separator
        cells = columns[0] if len(columns) == 1 else map(separator.join, zip(*columns, strict=True))
        lines = list(rows.lines)
        for position, cell in zip(rows.positions, cells, strict=True):
            line = lines[position]
            row = line.rstrip(BLANKS)
            lines[position] = f"{row}{separator}{cell}{line[len(row) :]}"
        return "".join(lines)

    def layers(self) -> list[str]:
        return [
            name for name in super().layers() if self.fields.index(name) >= self.layout.numbered
        ]

    def warn_of_losses(self) -> None:
        if any(isinstance(p, Rows) and len(p.lines) > len(p.tokens) + 1 for p, _ in self.whole):
            logger.info("%s: comments, and rows that are not words, are left out", self.name)
