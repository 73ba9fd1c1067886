"""Parquet and Arrow, as a Hugging Face data set lies on disk: a sentence a row, or a token."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.arrow import ArrowTable
from auxtag.formats.plumbing.base import Format, Tags, as_rows, in_documents
from auxtag.formats.plumbing.class_names import UNLABELLED
from auxtag.formats.plumbing.passage import Passage
from auxtag.formats.plumbing.shards import table_files
from auxtag.formats.plumbing.token_lists import TokenLists, token_key
from auxtag.formats.plumbing.token_rows import Header, group_rows
from auxtag.formats.source import Source


class ParquetSentences(TokenLists):
    """A table with a sentence a row, as a list of tokens and lists of labels."""

    def __init__(self, source: Source) -> None:
        self._table = ArrowTable(source.path)
        super().__init__(source, self._table.rows(), self._table.classes)

    @staticmethod
    def claims(source: Source) -> bool:
        return bool(table_files(source.path) and token_key(ArrowTable(source.path).lists))

    def records(self) -> Iterator[tuple[dict[str, Any], str]]:
        return ((row, "") for row in self._table.rows())

    def tagged(self, passage: Passage, tags: Tags, slot: str | None = None) -> str:
        """Write a token a line. Numbers that have no names stay numbers."""
        layers = (self._written(passage, layer) for layer in self.layers())
        return as_rows(passage.tokens, *layers, *tags.values()) if passage.tokens else ""

    def _written(self, passage: Passage, layer: str) -> Sequence[str | None]:
        values = passage.layers[layer]
        if self._classes.of(layer) or len(values or ()) != len(passage.tokens):
            return self.labels(passage, layer)
        return list(map(_text, values))


class ParquetTokens(Format):
    """A table with a token a row."""

    wanted = "column of labels; add one"

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._table = ArrowTable(source.path)
        names = [name for name in self._table.names if name not in self._table.lists]
        header = Header.of(names)
        if header is None or _text_column(self._table):
            raise AuxtagError(
                f"{self.name}: has no tokens among its columns ({', '.join(self._table.names)}); "
                "give a column 'tokens' with a list a sentence, or 'token' with one a row"
            )
        self._header = header
        self._keys = dict(zip(header.fields, names, strict=True))
        self.fields = header.fields
        self.token_field = header.token

    @staticmethod
    def claims(source: Source) -> bool:
        return bool(table_files(source.path))

    def layers(self) -> list[str]:
        return self._header.layers

    def read(self) -> Iterator[Passage]:
        rows = ([_text(row[key]) for key in self._keys.values()] for row in self._table.rows())
        return in_documents(group_rows(enumerate(rows, 1), self._header, self.name))

    def labels(self, passage: Passage, layer: str) -> Sequence[str | None]:
        """Give a column's labels, with the names of its classes in place of integers."""
        key = self._keys[layer]
        classes = self._table.classes
        labels = list(passage.layers[layer])
        for token, cell in enumerate(labels if classes.of(key) else ()):
            if cell and cell.removeprefix("-").isdecimal():
                place = f"{self.name}, line {passage.line_of(token)}"
                value = int(cell)
                labels[token] = None if value in UNLABELLED else classes.label(value, key, place)
        return labels

    def name_classes(self, layer: str, names: Sequence[str]) -> None:
        self._table.classes.known[self._keys[layer]] = names

    def tagged(self, passage: Passage, tags: Tags, slot: str | None = None) -> str:
        """Write a token a line, with its labels and then the predictions."""
        layers = (self.labels(passage, layer) for layer in self.layers())
        return as_rows(passage.tokens, *layers, *tags.values())


PARQUET: dict[str, type[Format]] = {"parquet-tokens": ParquetTokens, "parquet": ParquetSentences}


def _text_column(table: ArrowTable) -> str | None:
    """Find the column of texts, unless it holds a token a row or stands beside the tokens."""
    names = [name for name in table.names if name not in table.lists]
    if token_key(table.lists):
        return None
    header = Header.of(names)
    if header is None:
        return None
    key = names[header.token]
    if not key.lower().startswith("text"):
        return None
    stripped = (_text(row[key]).strip() for row in islice(table.rows(), 200))
    cells = [cell for cell in stripped if cell]
    return key if 2 * sum(" " in cell for cell in cells) > len(cells) else None


def _text(value: object) -> str:
    """Write a cell as text. pandas turns whole numbers into floats where one is missing."""
    if value is None or value != value:
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
