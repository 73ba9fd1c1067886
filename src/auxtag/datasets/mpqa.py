"""MPQA 3.0's stand-off annotations as IOB2 spans, as Martínez Alonso & Plank (2017) cut them."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from auxtag.data.corpus import Sentence
from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.lines import BOM
from auxtag.formats.source import Source
from auxtag.runtime.schemes import Extent

logger = logging.getLogger(__name__)

_ANNOTATIONS = "gateman.mpqa.lre.3.0"
_TYPES = ("attitude", "direct-subjective", "expressive-subjectivity", "objective-speech-event")
_ROW = re.compile(r"\d+\s+(\d{1,9}),(\d{1,9})\s+(\S+)")
_TOKEN = re.compile(r"\w+|[^\w\s]+")


def is_mpqa(path: Path) -> bool:
    """Tell whether a folder is laid out as MPQA is."""
    return (path / "man_anns").is_dir()


def read_mpqa(source: Source) -> dict[str, list[Sentence]]:
    """Read the sentences of each document that `doclist` names."""
    folder = Path(source.path)
    documents: dict[str, list[Sentence]] = {}
    counts: Counter[str] = Counter()
    for name in _text(source.at(folder / "doclist")).removeprefix(BOM).split():
        text = _text(source.at(folder / "docs" / name))
        marks = list(_annotations(source.at(folder / "man_anns" / name / _ANNOTATIONS), len(text)))
        spans = [
            (start, end, type_) for start, end, type_ in marks if type_ in _TYPES and start < end
        ]
        last_at = {span[0]: span for span in spans}
        counts["given"] += len(spans)
        documents[name] = []
        for start, end in sorted((a, b) for a, b, type_ in marks if type_ == "sentence"):
            inside = sorted(span for at, span in last_at.items() if start <= at < end)
            rows = list(_rows(text, start, end, inside))
            if rows:
                tokens, labels = zip(*rows, strict=True)
                documents[name].append(Sentence(tokens, labels))
                counts["kept"] += sum(label[0] == "B" for label in labels)
    logger.info(
        "%s: %d of %d spans are kept; the others overlap one of those or lie in no sentence",
        *(folder, counts["kept"], counts["given"]),
    )
    return documents


def _text(file: Source) -> str:
    """Read a file with CRLF as LF, since offsets count a line end as one character."""
    return "".join(file.lines()).replace("\r\n", "\n")


def _annotations(file: Source, length: int) -> Iterator[Extent]:
    """Read each row's start, end and type, for a document of `length` characters."""
    for number, line in enumerate(_text(file).removeprefix(BOM).split("\n"), 1):
        if not line.strip() or line.startswith("#"):
            continue
        row = _ROW.match(line)
        if not row:
            raise AuxtagError(
                f"{file.name}, line {number}: expected a number, 'start,end' and a type, but found "
                f"{line[:60]!r}; restore the file from MPQA 3.0"
            )
        start, end = int(row[1]), int(row[2])
        if not start <= end <= length:
            raise AuxtagError(
                f"{file.name}, line {number}: the span {start},{end} does not fit the document's "
                f"{length} characters; restore both files from MPQA 3.0"
            )
        yield start, end, row[3]


def _rows(
    text: str, position: int, stop: int, spans: Sequence[Extent]
) -> Iterator[tuple[str, str]]:
    """Cut a sentence at the spans' edges, then into tokens. A span may run past its end."""
    for start, end, type_ in spans:
        if start >= position:
            yield from ((token, "O") for token in _TOKEN.findall(text[position:start]))
            for index, token in enumerate(_TOKEN.findall(text[start:end])):
                yield token, f"{'I' if index else 'B'}-{type_}"
            position = end
    yield from ((token, "O") for token in _TOKEN.findall(text[position:stop]))
