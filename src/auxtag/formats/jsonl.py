"""JSON Lines: one object a sentence, with a list of tokens and lists of labels."""

import json
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from auxtag.errors import AuxtagError
from auxtag.formats.block import Block
from auxtag.formats.class_names import INFO_FILE, read_class_names
from auxtag.formats.layout import DOCSTART, Layout
from auxtag.formats.lines import BLANKS, BOM

logger = logging.getLogger(__name__)

_SAMPLE_LINES = 200
_OPENING = re.compile(r'\{ *"[^"\t]*"[ \t]*:')
_NO_CHARACTER = re.compile("[\0\ud800-\udfff]")
_TOKEN_KEYS = ("tokens", "words")
_DOCUMENT_KEYS = ("document", "document_id", "doc_id")
_UNLABELLED = (None, -1, -100)
_EXAMPLE = '{"tokens": ["Hi"], "tags": ["O"]}'
_NO_OFFSETS = " (spans with character offsets are not read: export one label a token, or CoNLL)"


def is_json(line: str) -> bool:
    return _OPENING.match(line.lstrip(BLANKS + BOM)) is not None


@dataclass(frozen=True, kw_only=True)
class JsonLayout(Layout):
    """The tokens are column 1, and the lists of labels follow in the file's order."""

    keys: tuple[str, ...]
    """As the file spells them."""
    class_names: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """What each list's integers stand for; looked up when they are first needed."""

    def label_column(self, column: str | None) -> int:
        if self.width == 1:
            raise AuxtagError(
                f"{self.path}: has tokens but no list with one label a token, as in {_EXAMPLE}; "
                "add one"
            )
        return super().label_column(column)

    def class_name(self, key: str, number: int, place: str) -> str:
        if key not in self.class_names:
            is_file = Path(self.path).is_file()
            self.class_names[key] = read_class_names(Path(self.path).parent, key) if is_file else ()
        names = self.class_names[key]
        if not names:
            raise AuxtagError(
                f"{place}: {key!r} holds numbers, which do not tell spans or the outside label; "
                f"put the dataset's {INFO_FILE} beside the file, or name them in order with "
                "auxtag convert FILE --names O,B-PER,..."
            )
        if not 0 <= number < len(names):
            raise AuxtagError(
                f"{place}: {key!r} holds {number}, but its names cover 0 to {len(names) - 1}; "
                "give the names that belong to this file"
            )
        return names[number]


@dataclass(slots=True)
class JsonBlock(Block):
    """One line. A list is checked when it is read, so the others may hold anything."""

    layout: JsonLayout
    record: Mapping[str, Any] = field(default_factory=dict)

    def opens_document(self, previous: Block | None) -> bool:
        before = previous.record if isinstance(previous, JsonBlock) else {}
        differs = any(self.record.get(key) != before.get(key) for key in _DOCUMENT_KEYS)
        return self.kind == "docstart" or (bool(self.tokens) and differs)

    def line_of(self, token: int) -> int:
        return self.start

    def column(self, index: int) -> Sequence[str | None]:
        key, place = self.layout.keys[index], f"{self.layout.path}, line {self.start}"
        values = ["O"] if self.kind == "docstart" else self.record.get(key)
        if not isinstance(values, list) or len(values) != len(self.tokens):
            found = f"it has {len(values)}" if isinstance(values, list) else "there is no such list"
            raise AuxtagError(
                f"{place}: expected {len(self.tokens)} labels in {key!r}, but {found}; "
                "give one a token, with null for a token that has none"
            )
        return [self._label(value, key, place) for value in values]

    def _label(self, value: object, key: str, place: str) -> str | None:
        if _is_text(value):
            return unicodedata.normalize("NFC", str(value).strip(BLANKS))
        if value in _UNLABELLED:
            return None
        if type(value) is int:
            return self.layout.class_name(key, value, place)
        raise AuxtagError(
            f"{place}: {key!r} holds {json.dumps(value):.40}, which is no label; "
            "write a string, or null for a token that has none"
        )

    def render(self, columns: Mapping[str, Sequence[str]], *, into: str | None = None) -> str:
        """The line with a further list for each of `columns`, after those that it has."""
        (line,) = self.lines
        if not self.record:
            return line
        end, added = len(line[: line.rindex("}")].rstrip(BLANKS)), ""
        for name, cells in columns.items():
            values: Sequence[object] = ["O"] if self.kind == "docstart" else cells
            if name.endswith(".confidence"):  # As numbers, which are never taken for labels.
                values = [None if cell == "_" else float(cell) for cell in cells]
            while name in self.record or name.lower() in self.layout.names:
                name = f"predicted_{name}"
            added += ", " + json.dumps({name: values}, ensure_ascii=False)[1:-1]
        return line[:end] + added + line[end:]


class _Line(NamedTuple):
    number: int
    text: str
    record: dict[str, Any]
    """Empty for a blank line."""
    token_key: str


def json_blocks(lines: Iterable[str], path: str) -> Iterator[Block]:
    """One block a line."""
    parsed = (_parse(text, number, path) for number, text in enumerate(lines, 1))
    sample, records = [], 0
    while records < _SAMPLE_LINES and (line := next(parsed, None)):
        sample.append(line)
        records += bool(line.record)
    layout = _layout([line for line in sample if line.record], path)
    empty = []
    for number, text, record, token_key in chain(sample, parsed):
        tokens = tuple(
            unicodedata.normalize("NFC", token.strip(BLANKS)) for token in record.get(token_key, ())
        )
        block = JsonBlock(layout, number, [text], tokens=tokens, record=record)
        if tokens == (DOCSTART,):
            block.tokens, block.kind = (), "docstart"
        elif record and not tokens:
            empty.append(number)
        yield block
    if empty:
        logger.warning(
            "%s, line %d: skipped, as it has no tokens (%d in all)", path, empty[0], len(empty)
        )


def _parse(text: str, number: int, path: str) -> _Line:
    place, content = f"{path}, line {number}", text.strip(BLANKS + BOM)
    if not content:
        return _Line(number, text, {}, "")
    try:
        record = json.loads(content, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        is_syntax = isinstance(error, json.JSONDecodeError)
        cause = re.sub(r"line 1 (column \d+).*", r"\1", str(error)) if is_syntax else error
        raise AuxtagError(
            f"{place}: is not JSON Lines ({cause}); write one whole object a line, as in {_EXAMPLE}"
        ) from None
    keys = {key.lower(): key for key in record} if isinstance(record, dict) else {}
    token_key = next((keys[key] for key in _TOKEN_KEYS if key in keys), None)
    offsets = _NO_OFFSETS if "text" in keys else ""
    if token_key is None or not isinstance(record[token_key], list):
        raise AuxtagError(
            f"{place}: this JSON has no list called 'tokens'; write each sentence as in "
            f"{_EXAMPLE}{offsets}"
        )
    for position, token in enumerate(record[token_key], 1):
        if not _is_text(token):
            raise AuxtagError(
                f"{place}: token {position} is {json.dumps(token):.40}; write each token as a "
                "string of whole characters, not blank, or remove it with its labels"
                + offsets
                * isinstance(token, dict)
            )
    return _Line(number, text, record, token_key)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError(f"{Counter(key for key, _ in pairs).most_common(1)[0][0]!r} comes twice")
    return record


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip(BLANKS)) and not _NO_CHARACTER.search(value)


def _layout(sample: Sequence[_Line], path: str) -> JsonLayout:
    """A column is a list that fits the tokens in most lines that have it: an odd one is blamed."""
    votes: Counter[str] = Counter()
    for line in sample:
        length = len(line.record[line.token_key])
        for key, values in line.record.items():
            if length and key != line.token_key and isinstance(values, list):
                is_plain = not any(isinstance(value, list | dict) for value in values)
                fits = is_plain and len(values) == length and not key.endswith(".confidence")
                votes[key] += 1 if fits or _names_labels(key) else -1
    keys = (sample[0].token_key, *(key for key, count in votes.items() if count >= 0))
    return JsonLayout(path=path, width=len(keys), keys=keys, names=tuple(map(str.lower, keys)))


def _names_labels(key: str) -> bool:
    return key.lower().endswith(("tags", "labels"))
