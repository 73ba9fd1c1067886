"""brat's stand-off: an `.ann` file of spans beside each `.txt`, or a folder of such pairs."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.offsets.base import UNANNOTATED, Annotated, files_in
from auxtag.formats.annotated.offsets.gathering import joined, marks_of
from auxtag.formats.annotated.offsets.items import Item, Mark, label_of
from auxtag.formats.plumbing.lines import BLANKS, BOM, Input, read_lines

_SPAN = re.compile(r"T\S*\s+(\S+) +(\d{1,12} +\d{1,12}(?:; *\d{1,12} +\d{1,12})*)(?:\s+(.*))?")
_OTHER = re.compile(r"(?:[REAMN]\d\S*|#\S*|\*)\s")  # Relations, events, attributes, links, notes.
_KINDS = {"R": "relations", "*": "relations", "E": "events", "N": "links", "#": "notes"}
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")


class Brat(Annotated):
    suffix = ".ann"
    if_unmarked = "if some are not annotated yet, remove their empty .ann files"

    @staticmethod
    def claims(source: Input) -> bool:
        """Not a column file that has this suffix."""
        path = Path(source.path)
        if path.is_dir():
            return bool(files_in(path, ".ann"))
        if path.suffix.lower() != ".ann":
            return False
        first = next(filter(None, (line.strip(BLANKS + BOM) for line in source.peek())), "")
        return not first or bool(_SPAN.fullmatch(first)) or path.with_suffix(".txt").is_file()

    def items(self) -> Iterator[Item]:
        path, encoding = Path(self.source.path), self.source.encoding
        files = files_in(path, ".ann") + files_in(path, ".txt") if path.is_dir() else ()
        for spans in sorted({file.with_suffix(".ann") for file in files}) or [path]:
            if not (file := spans.with_suffix(".txt")).is_file():
                raise AuxtagError(f"{spans}: has offsets but no text; put {file.name} beside it")
            text = "".join(read_lines(file, encoding=encoding))
            if spans.is_file():
                lines = [line.strip(BLANKS + BOM) for line in read_lines(spans, encoding=encoding)]
                unread = {_KINDS.get(line[0], "attributes") for line in lines if _OTHER.match(line)}
                layers = {"labels": list(_marks(lines, spans))}
                yield Item(text, layers, place=str(spans), unread=unread)
            else:
                yield Item(text, place=str(file), left_out=UNANNOTATED)

    @staticmethod
    def dump(items: Iterable[Item]) -> Iterator[str]:
        """The `.ann` file, in which a span has a part for each of its lines."""
        item = joined(items)
        for number, (start, end, label, *_) in enumerate(marks_of(item), 1):
            if re.search(r"\s", label or ""):
                raise AuxtagError(f"brat allows no space in a type; rename {label!r}")
            parts = list(_LINE.finditer(item.text, start, end))
            offsets = ";".join(f"{part.start()} {part.end()}" for part in parts)
            quote = " ".join(part[0] for part in parts)
            yield f"T{number}\t{label} {offsets or f'{start} {end}'}\t{quote}\n"

    @classmethod
    def files(cls, items: Iterable[Item]) -> dict[str, bytes]:
        item = joined(items)
        return super().files([item]) | {".txt": item.text.encode()}


def _marks(lines: Iterable[str], path: Path) -> Iterator[Mark]:
    for number, line in enumerate(lines, 1):
        if span := _SPAN.fullmatch(line):
            start, *gaps, end = map(int, span[2].replace(";", " ").split())
            yield Mark(start, end, label_of(span[1]), span[3], tuple(gaps), number)
        elif line and not _OTHER.match(line):
            raise AuxtagError(
                f"{path}, line {number}: expected an ID, a tab, a type with its start and end, a "
                f"tab and the text, but found {line[:40]!r}; mend or remove the line"
            )
