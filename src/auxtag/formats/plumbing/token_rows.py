"""A table of one token a row as sentences, whether it comes from CSV, a workbook or Parquet."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.base import DOCSTART
from auxtag.formats.plumbing.lines import BLANKS
from auxtag.formats.plumbing.passage import Passage
from auxtag.runtime import limits

logger = logging.getLogger(__name__)

NumberedRow = tuple[int, Sequence[str]]
"""A row's number from 1, and its cells as text. An empty cell is an empty string."""

_ID = r"[ _.-]?(id|#|no\.?|nr|num|number|idx|index)"
TOKEN_HEADING = re.compile(r"(token|tok|word|form|char(acter)?)s?([ _-]?(text|form))?|texts?")
SENTENCE_HEADING = re.compile(
    rf"(sent(ence)?|seq(uence)?|utterance)s?({_ID})?|"
    rf"(s|text|example|sample|review|tweet|post|message|query){_ID}"
)
_DOCUMENT_HEADING = re.compile(rf"doc(ument)?({_ID})?")
_NUMBER_HEADING = re.compile(rf"(token|tok|word)?{_ID}|unnamed: \d+|")


@dataclass(slots=True, kw_only=True)
class TableSentence(Passage):
    """A sentence whose tokens each have a row of a table."""

    numbers: Sequence[int] = ()
    """The number of each token's row."""

    def line_of(self, token: int) -> int:
        return self.numbers[token] if token < len(self.numbers) else self.numbers[-1] + 1


@dataclass(frozen=True)
class Header:
    """What a table's columns hold, by their places from 0."""

    fields: tuple[str, ...]
    token: int
    sentence: int | None = None
    document: int | None = None
    counters: tuple[int, ...] = ()
    line: int = 0
    """The number of the row that names the columns, if one does."""

    @classmethod
    def of(cls, names: Sequence[str]) -> Self | None:
        """Tell the columns apart by their names, or give `None` if none is that of tokens."""
        names = [name.strip(BLANKS).lower() for name in names]

        def places(heading: re.Pattern[str]) -> list[int]:
            return [place for place, name in enumerate(names) if heading.fullmatch(name)]

        # Beside `word`, `text` is the whole sentence; beside `sentence_id`, so is `sentence`.
        tokens = sorted(places(TOKEN_HEADING), key=lambda place: names[place].startswith("text"))
        sentences = sorted(places(SENTENCE_HEADING), key=lambda place: names[place] == "sentence")
        if not tokens:
            return None
        return cls(
            field_names(names),
            token=tokens[0],
            sentence=next(iter(sentences), None),
            document=next(iter(places(_DOCUMENT_HEADING)), None),
            counters=(*places(_NUMBER_HEADING), *sentences[1:]),
        )

    @property
    def layers(self) -> list[str]:
        """The columns that may hold labels."""
        others = {self.token, self.sentence, self.document, *self.counters}
        return [name for place, name in enumerate(self.fields) if place not in others]


def field_names(names: Sequence[str]) -> tuple[str, ...]:
    """Name the columns. One with no name, or with that of an earlier one, goes by its number."""
    return tuple(
        name if name and names.index(name) == place else f"column{place + 1}"
        for place, name in enumerate(names)
    )


def group_rows(
    rows: Iterable[NumberedRow], header: Header, name: str
) -> Iterator[tuple[TableSentence, bool]]:
    """Group a table's rows into sentences.

    A sentence ends at a blank row, and before a new sentence ID or document ID. An ID may stand on
    every row, or only on the first.

    Args:
        rows: Those below the header.
        header: What each column holds.
        name: What messages call the table.

    Returns:
        Each sentence with whether it opens a document, as `in_documents` takes them.
    """
    held: list[NumberedRow] = []
    spaces: list[int] = []
    ids = {header.document: "", header.sentence: ""}
    opens = False
    for number, written in rows:
        cells = _fitted(written, len(header.fields), f"{name}, line {number}")
        token = cells[header.token]
        new = {at: cells[at] for at in ids if at is not None and cells[at] not in ("", ids[at])}
        is_gap = not any(c for at, c in enumerate(cells) if at not in (*ids, *header.counters))
        if held and (new or is_gap or token == DOCSTART):
            yield _sentence(held, header, ids[header.document]), opens
            held = []
            opens = False
        ids.update(new.items())
        opens = opens or header.document in new or token == DOCSTART
        if is_gap or token == DOCSTART:
            continue
        if not token and any(written[header.token : header.token + 1]):
            spaces.append(number)
            continue
        if not token or "\n" in token:
            cause = "holds a line break; check its quotation marks" if token else "is empty"
            remedy = "" if token else "; fill it, or empty the whole row to end a sentence"
            raise AuxtagError(f"{name}, line {number}: the token's cell {cause}{remedy}")
        held.append((number, cells))
        if len(held) > limits.SENTENCE_TOKENS:
            raise AuxtagError(
                f"{name}, line {held[0][0]}: the sentence that starts here has more tokens than "
                f"the limit of {limits.SENTENCE_TOKENS:,}; put a blank row after each sentence"
            )
    if held:
        yield _sentence(held, header, ids[header.document]), opens
    if spaces:
        logger.info(
            "%s, line %d: a token that is only a space is left out (%d in all)",
            *(name, spaces[0], len(spaces)),
        )


def _fitted(written: Sequence[str], width: int, place: str) -> list[str]:
    """Clean a row's cells and pad them to `width`. Refuse a row that has more."""
    cells = [unicodedata.normalize("NFC", cell.strip(BLANKS)) for cell in written]
    if any(cells[width:]):
        raise AuxtagError(
            f"{place}: expected {width} columns as in the other rows, but this has {len(cells)}; "
            "remove a cell, or put quotation marks around one that holds the separator"
        )
    return cells[:width] + [""] * (width - len(cells))


def _sentence(rows: Sequence[NumberedRow], header: Header, document: str) -> TableSentence:
    numbers, cells = zip(*rows, strict=True)
    layers = dict(zip(header.fields, zip(*cells, strict=True), strict=True))
    tokens = layers.pop(header.fields[header.token])
    return TableSentence(tokens, layers, numbers[0], numbers=numbers, id=document or None)
