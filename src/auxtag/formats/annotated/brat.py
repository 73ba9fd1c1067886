"""brat's stand-off: an `.ann` file of spans beside each `.txt`, or a folder of such pairs."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from auxtag.data.document import Document
from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.offsets.base import Annotated, Writing, files_in, id_of
from auxtag.formats.annotated.offsets.items import Item, Mark, confidence_in, label_of
from auxtag.formats.plumbing.lines import BLANKS, BOM
from auxtag.formats.source import Source

logger = logging.getLogger(__name__)

_SPAN = re.compile(r"T\S*\s+(\S+) +(\d{1,12} +\d{1,12}(?:; *\d{1,12} +\d{1,12})*)(?:\s+(.*))?")
_OTHER = re.compile(r"(?:[REAMN]\d\S*|#\S*|\*)\s")  # Relations, events, attributes, links, notes.
_KINDS = {"R": "relations", "*": "relations", "E": "events", "N": "links", "#": "notes"}
_REVIEWED = "#1\tSTATUS reviewed"
"""A document's status, as brat writes one."""
_BREAK = re.compile(r"[\r\n]+")


class Brat(Annotated):
    """A pair of `.ann` and `.txt` files, or a folder of such pairs."""

    suffix = ".ann"
    is_one_text = True
    if_unmarked = "put #1, a tab and STATUS reviewed in the last .ann file"

    @staticmethod
    def claims(source: Source) -> bool:
        """Claim a folder with `.ann` files, or one such file unless it is a column file."""
        path = Path(source.path)
        if path.is_dir():
            return bool(files_in(path, ".ann"))
        if path.suffix.lower() != ".ann":
            return False
        first = source.first_line().rstrip(BLANKS + BOM)
        return not first or bool(_SPAN.fullmatch(first)) or path.with_suffix(".txt").is_file()

    def items(self) -> Iterator[Item]:
        """Read each text with its spans. One that has no `.ann` file is not annotated."""
        path = Path(self.source.path)
        files = files_in(path, ".ann") + files_in(path, ".txt") if path.is_dir() else ()
        for spans in sorted({file.with_suffix(".ann") for file in files}) or [path]:
            file = spans.with_suffix(".txt")
            if not file.is_file():
                raise AuxtagError(f"{spans}: has offsets but no text; put {file.name} beside it")
            text = "".join(self.source.at(file).lines())
            id_ = id_of(file, path)
            if spans.is_file():
                lines = [line.strip(BLANKS + BOM) for line in self.source.at(spans).lines()]
                is_empty = not any(lines)
                lines = ["" if line == _REVIEWED else line for line in lines]
                unread = {_KINDS.get(line[0], "attributes") for line in lines if _OTHER.match(line)}
                layers = {"labels": _marks(lines, spans, text)}
                yield Item(
                    text, layers, id=id_, place=str(spans), unread=unread, may_be_unseen=is_empty
                )
            else:
                yield Item(text, id=id_, place=str(file), is_partial=True)

    @staticmethod
    def dump(documents: Iterable[Document], writing: Writing) -> Iterator[str]:
        """Write the `.ann` file of one document. A span has a part for each of its lines."""
        (document,) = documents
        if document.reviewed == [(0, len(document.text))] and not document.spans:
            yield f"{_REVIEWED}\n"
        for number, span in enumerate(document.spans, 1):
            if re.search(r"\s", span.label):
                raise AuxtagError(f"brat allows no space in a type; rename {span.label!r}")
            breaks = _BREAK.finditer(document.text, span.start, span.end)
            gaps = tuple(chain.from_iterable(found.span() for found in breaks))
            offsets = ";".join(f"{a} {b}" for a, b in Mark(span.start, span.end, gaps=gaps).parts)
            yield f"T{number}\t{span.label} {offsets}\t{_BREAK.sub(' ', span.text)}\n"
            for key, value in confidence_in(span, "confidence").items():
                yield f"#{number}\tAnnotatorNotes T{number}\t{key} {value}\n"

    @classmethod
    def files(cls, documents: Sequence[Document], writing: Writing) -> dict[str, bytes]:
        """Write one document's `.txt` file, and its `.ann` file if anything is labelled."""
        (document,) = documents
        spans = super().files(documents, writing) if document.known or document.spans else {}
        return spans | {".txt": document.text.encode()}


def _marks(lines: Iterable[str], path: Path, text: str) -> list[Mark]:
    """Read the spans. A script may have let the quoted text of one run on to further lines."""
    marks: list[Mark] = []
    for number, line in enumerate(lines, 1):
        span = _SPAN.fullmatch(line)
        if span:
            start, *gaps, end = map(int, span[2].replace(";", " ").split())
            marks.append(Mark(start, end, label_of(span[1]), span[3], tuple(gaps), number))
        elif not line or _OTHER.match(line):
            continue
        elif marks and line in text[marks[-1].start :]:
            last = marks[-1]
            if len(last.quote or "") < last.end - last.start:
                marks[-1] = last._replace(quote=f"{last.quote or ''} {line}")
            logger.warning(
                "%s, line %d: the text of the span above runs on here; its offsets are kept",
                *(path, number),
            )
        else:
            raise AuxtagError(
                f"{path}, line {number}: expected an ID, a tab, a type with its start and end, a "
                f"tab and the text, but found {line[:40]!r}; mend or remove the line"
            )
    return marks
