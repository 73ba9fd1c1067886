"""One column of one file, as labelled sentences."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import methodcaller
from pathlib import Path

from auxtag.data.corpus import Sentence
from auxtag.data.schemes import split_label
from auxtag.errors import AuxtagError
from auxtag.formats.block import Block
from auxtag.formats.blocks import read_blocks
from auxtag.formats.layout import DOCSTART, Layout
from auxtag.formats.lines import display_name

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ColumnFile:
    """A whole file in memory, from which any column can be taken as the labels."""

    layout: Layout
    blocks: Sequence[Block]
    """Those with tokens: one a sentence."""
    documents: Sequence[int | None]

    def sentences(self, column: str | None = None) -> tuple[Sentence, ...]:
        """The sentences, labelled from a column by name or number from 1, or a key of MISC."""
        if column and self._is_key(column):
            cells_of = methodcaller("attribute", column)
        else:
            cells_of = methodcaller("column", self.layout.label_column(column))
        # One string for each distinct label, not one a token; in CoNLL-U, _ is no label.
        shared: dict[str | None, str | None] = {"_": None} if self.layout.is_conllu else {}
        sentences = []
        for block, document in zip(self.blocks, self.documents, strict=True):
            cells = cells_of(block)
            labels = tuple(map(shared.setdefault, cells, cells))
            sentences.append(Sentence(block.tokens, labels, document))
        return tuple(sentences)

    def conllu_column(self, column: str | None) -> str | None:
        """Where a CoNLL-U file has these labels: the name of a column, or a key of MISC."""
        if not self.layout.is_conllu:
            return None
        if column and self._is_key(column):
            return column
        return self.layout.names[self.layout.label_column(column)]

    def _is_key(self, name: str) -> bool:
        is_free = self.layout.is_conllu and name.lower() not in self.layout.names
        return is_free and any(any(block.attribute(name)) for block in self.blocks)

    def unlabelled(self) -> tuple[Sentence, ...]:
        """The sentences with no labels, which a file of tokens alone can also give."""
        return tuple(
            Sentence(block.tokens, (None,) * len(block.tokens), document)
            for block, document in zip(self.blocks, self.documents, strict=True)
        )

    def place(self, sentence: int, token: int) -> str:
        """File and line of a token; past a sentence's or the file's end, of the line after it."""
        if sentence >= len(self.blocks):
            sentence, token = -1, len(self.blocks[-1].tokens)
        return f"{self.layout.path}, line {self.blocks[sentence].line_of(token)}"


def read_file(
    path: str | Path, *, encoding: str = "utf-8", keep_docstart: bool = False
) -> ColumnFile:
    """Read a file that has at least one sentence."""
    blocks: list[Block] = []
    documents: list[int | None] = []
    document: int | None = None
    for block in read_blocks(path, encoding=encoding):
        if block.opens_document(blocks[-1] if blocks else None):
            document = int(bool(blocks)) if document is None else document + 1
        if block.kind == "docstart" and keep_docstart:
            padded = [*block.cells, *["O"] * block.layout.width][: block.layout.width]
            block = replace(block, cells=padded, tokens=(DOCSTART,))
        if block.tokens:
            blocks.append(block)
            documents.append(document)
    if not blocks:
        raise AuxtagError(
            f"{display_name(path)}: has no tokens; expected one token a line, with its label"
        )
    _check_sentence_breaks(blocks)
    _check_tokens(blocks[:100])
    return ColumnFile(blocks[0].layout, blocks, documents)


def _check_tokens(blocks: Sequence[Block]) -> None:
    tokens = {token for block in blocks for token in block.tokens} - {"O", DOCSTART}
    if len(tokens) > 1 and all(token[0].isupper() and split_label(token)[1] for token in tokens):
        raise AuxtagError(
            f"{blocks[0].layout.path}, line {blocks[0].start}: expected tokens, but found labels "
            f"such as {min(tokens)!r}; put each token before its labels"
        )


def _check_sentence_breaks(blocks: Sequence[Block]) -> None:
    path, longest = blocks[0].layout.path, max(len(block.tokens) for block in blocks)
    if len(blocks) == 1 and longest > 100:
        logger.warning(
            "%s: all %d tokens form one sentence; a blank line ends a sentence", path, longest
        )
    elif len(blocks) >= 10 and longest == 1:
        logger.warning(
            "%s: every sentence has one token; blank lines belong between sentences only", path
        )
