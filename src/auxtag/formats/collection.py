"""Documents with no labels: a folder of text files, or a table with a column of texts."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.general.reader import General, has_rows
from auxtag.formats.annotated.general.tables import SpanTable
from auxtag.formats.annotated.offsets.base import Annotated
from auxtag.formats.annotated.offsets.items import Item
from auxtag.formats.annotated.offsets.records import SAMPLE, Records, is_json, json_lines
from auxtag.formats.annotated.prodigy import Prodigy
from auxtag.formats.paths import content_files
from auxtag.formats.plumbing.base import Format
from auxtag.formats.plumbing.lines import without_mark
from auxtag.formats.plumbing.packed import unpacked
from auxtag.formats.plumbing.shards import is_arrow_file
from auxtag.formats.registry import format_of, open_file
from auxtag.formats.source import NOT_TEXT, Source
from auxtag.formats.text_table import text_table

_OF_DATA = (".csv", ".tsv", ".json", ".jsonl", ".conll", ".conllu", ".bio", ".iob", ".iob2")
"""The suffixes of files that hold many documents, or tokens."""


class Collection(Records):
    """Unlabelled documents, which are streamed once and written as auxtag's own records."""

    def __init__(self, source: Source, items: Iterable[Item]) -> None:
        super().__init__(source)
        self._items = items

    def items(self) -> Iterable[Item]:
        return self._items


def open_texts(source: Source) -> Format:
    """Open what is to be read for its text: a collection, or else a file of any format.

    In a table of texts or JSON Lines of them, a bad line is the fault of one document.
    """
    source.is_lenient = source.has_lines
    if _is_in_another_encoding(source):
        source.make_strict()
    collection = collection_in(source)
    if collection:
        return collection
    if not (_has_an_object_a_line(source) and issubclass(format_of(source), General | Prodigy)):
        source.make_strict()
    return open_file(source)


def collection_in(source: Source) -> Collection | None:
    """Open a folder of text files or a table of texts, if the source is one."""
    if _is_folder_of_texts(source):
        return Collection(source, _files_in(source))
    table = None if has_rows(SpanTable.choice(source)) else text_table(source)
    return Collection(source, table.items()) if table else None


def cause_of(error: AuxtagError, file: Source) -> str:
    """Word a file's error as the fault of one document, which a notice names."""
    return "cannot be read: " + str(error).removeprefix(file.name).lstrip(",: ")


def _is_in_another_encoding(source: Source) -> bool:
    """Tell whether the first line is no text, or several are, and most that go beyond ASCII."""
    lines = list(islice(json_lines(source, peek=True), SAMPLE))
    wide = [line.replace("\0", "") for line in lines if not line.isascii()]
    bad = sum(bool(NOT_TEXT.search(line)) for line in wide)
    return any(map(NOT_TEXT.search, lines[:1])) or bad > max(1, len(wide) / 2)


def _has_an_object_a_line(source: Source) -> bool:
    """Tell whether a file is JSON Lines, as against an array or indented JSON."""
    first = next(filter(str.strip, without_mark(json_lines(source, peek=True))), "").strip()
    return is_json(source) and first.startswith("{") and first.endswith("}")


def _is_folder_of_texts(source: Source) -> bool:
    """Tell whether a source is a folder, but no annotation tool's and no data set in Parquet."""
    if not source.is_folder or issubclass(format_of(source), Annotated):
        return False
    suffixes = {file.suffix for file in Path(source.path).iterdir() if not is_arrow_file(file)}
    return ".txt" in suffixes or not any(map(is_arrow_file, Path(source.path).iterdir()))


def _files_in(folder: Source) -> Iterator[Item]:
    """Read each file as one document, whose ID is its path within the folder."""
    item = None
    for file in content_files(folder):
        path = Path(file.path).relative_to(folder.path).as_posix()
        item = Item("", id=path.encode(errors="backslashreplace").decode(), place=folder.name)
        if not file.has_lines or unpacked(path).suffix.lower() in _OF_DATA:
            item.fault = "is not plain text; name that file itself"
        else:
            try:
                item.text = "".join(without_mark(file.stream(cut=True)))
            except AuxtagError as error:
                item.fault = cause_of(error, file)
        yield item
    if item is None:
        raise AuxtagError(f"{folder.name}: holds no file; give a folder of text files")
