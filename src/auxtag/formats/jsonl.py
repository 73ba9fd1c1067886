"""JSON Lines: one object a sentence, with a list of tokens and lists of labels."""

import json
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from auxtag.data.document import Document, Passage
from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.base import DOCSTART, Format, Tags, in_documents
from auxtag.formats.plumbing.lines import BLANKS, BOM, Input

logger = logging.getLogger(__name__)

_SAMPLE_LINES = 200
_INFO_FILE = "dataset_info.json"
_OPENING = re.compile(r'\{ *"[^"\t]*"[ \t]*:')
_NO_CHARACTER = re.compile("[\0\ud800-\udfff]")
_TOKEN_KEYS = ("tokens", "words")
_DOCUMENT_KEYS = ("document", "document_id", "doc_id")
_UNLABELLED = (None, -1, -100)
_EXAMPLE = '{"tokens": ["Hi"], "tags": ["O"]}'
_NO_OFFSETS = " (spans with character offsets are not read: export one label a token, or CoNLL)"


@dataclass(slots=True, kw_only=True)
class _Record(Passage):
    """One line, whose `layers` are its whole object: a list is checked only when it is read."""

    written: str


class JsonLines(Format):
    suffix, wanted = ".jsonl", f"list with one label a token, as in {_EXAMPLE}; add one"

    def __init__(self, source: Input) -> None:
        super().__init__(source)
        lines = (_parse(text, f"{self.name}, line {n}") for n, text in enumerate(source.peek(), 1))
        self.fields = _fields(list(islice((line for line in lines if line[0]), _SAMPLE_LINES)))
        self._classes: dict[str, Sequence[str]] = {}

    @staticmethod
    def claims(source: Input) -> bool:
        first = next(filter(None, (line.lstrip(BLANKS + BOM) for line in source.peek())), "")
        return _OPENING.match(first) is not None

    def read(self) -> Iterator[Document]:
        return in_documents(self._records())

    def _records(self) -> Iterator[tuple[Passage, bool]]:
        empty, document = [], [None] * len(_DOCUMENT_KEYS)
        for number, text in enumerate(self.source.lines(), 1):
            record, token_key = _parse(text, f"{self.name}, line {number}")
            tokens, opens = tuple(map(_clean, record.get(token_key, ()))), False
            if tokens == (DOCSTART,):
                record |= {key: ["O"] for key in self.fields[1:]}
                tokens, opens = tokens if self.source.keep_docstart else (), True
            elif tokens:
                before, document = document, list(map(record.get, _DOCUMENT_KEYS))
                opens = document != before
            elif record:
                empty.append(number)
            yield _Record(tokens, record, number, written=text), opens
        if empty:
            logger.warning(
                "%s, line %d: skipped, as it has no tokens (%d in all)",
                *(self.name, empty[0], len(empty)),
            )

    @staticmethod
    def write(documents: Sequence[Document], name: str) -> Iterator[str]:
        for document in documents:
            mark = {} if document.number is None else {"document": document.number}
            for passage in document.passages:
                record = {**mark, "tokens": passage.tokens, **passage.layers}
                yield json.dumps(record, ensure_ascii=False) + "\n"

    def tagged(self, passage: Passage, tags: Tags, slot: str | None = None) -> str:
        """The line with a further list for each of `tags`, after those that it has."""
        assert isinstance(passage, _Record)
        line, record = passage.written, passage.layers
        if not record:
            return line
        is_docstart = not passage.tokens and bool(record.get(self.fields[0]))
        end, added = len(line[: line.rindex("}")].rstrip(BLANKS)), ""
        for name, cells in tags.items():
            values: Sequence[object] = ["O"] if is_docstart else cells
            if name.endswith(".confidence"):  # As numbers, which are never taken for labels.
                values = [None if cell == "_" else float(cell) for cell in cells]
            while name in record or name.lower() in map(str.lower, self.fields):
                name = f"predicted_{name}"
            added += ", " + json.dumps({name: values}, ensure_ascii=False)[1:-1]
        return line[:end] + added + line[end:]

    def labels(self, passage: Passage, layer: str) -> Sequence[str | None]:
        values, place = passage.layers.get(layer), f"{self.name}, line {passage.line}"
        if not isinstance(values, list) or len(values) != len(passage.tokens):
            found = f"it has {len(values)}" if isinstance(values, list) else "there is no such list"
            raise AuxtagError(
                f"{place}: expected {len(passage.tokens)} labels in {layer!r}, but {found}; "
                "give one a token, with null for a token that has none"
            )
        return [self._label(value, layer, place) for value in values]

    def name_classes(self, layer: str, names: Sequence[str]) -> None:
        self._classes[layer] = names

    def _label(self, value: Any, key: str, place: str) -> str | None:
        if _is_text(value):
            return _clean(value)
        if value in _UNLABELLED:
            return None
        if type(value) is not int:
            raise AuxtagError(
                f"{place}: {key!r} holds {json.dumps(value):.40}, which is no label; "
                "write a string, or null for a token that has none"
            )
        if key not in self._classes and (path := Path(self.name)).is_file():
            self._classes[key] = _class_names(path.parent, key)
        if not (names := self._classes.get(key)):
            raise AuxtagError(
                f"{place}: {key!r} holds numbers, which do not tell spans or the outside label; "
                f"put the dataset's {_INFO_FILE} beside the file, or name them in order with "
                "auxtag convert FILE --names O,B-PER,..."
            )
        if not 0 <= value < len(names):
            raise AuxtagError(
                f"{place}: {key!r} holds {value}, but its names cover 0 to {len(names) - 1}; "
                "give the names that belong to this file"
            )
        return names[value]


def _parse(text: str, place: str) -> tuple[dict[str, Any], str]:
    """The object, which is empty for a blank line, and the key of its tokens."""
    if not (content := text.strip(BLANKS + BOM)):
        return {}, ""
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
    return record, token_key


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError(f"{Counter(key for key, _ in pairs).most_common(1)[0][0]!r} comes twice")
    return record


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip(BLANKS)) and not _NO_CHARACTER.search(value)


def _clean(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip(BLANKS))


def _fields(sample: Sequence[tuple[dict[str, Any], str]]) -> tuple[str, ...]:
    """A layer is a list that fits the tokens in most lines that have it: an odd one is blamed."""
    votes: Counter[str] = Counter()
    for record, token_key in sample:
        length = len(record[token_key])
        for key, values in record.items():
            if length and key != token_key and isinstance(values, list):
                is_plain = not any(isinstance(value, list | dict) for value in values)
                fits = is_plain and len(values) == length and not key.endswith(".confidence")
                votes[key] += 1 if fits or key.lower().endswith(("tags", "labels")) else -1
    return (sample[0][1], *(key for key, count in votes.items() if count >= 0))


def _class_names(folder: Path, key: str) -> Sequence[str]:
    """The names of a list's integers, which Hugging Face datasets keep apart from the data."""
    path = folder / _INFO_FILE
    if not path.is_file():
        return ()
    try:
        feature = json.loads(path.read_bytes())["features"][key]
        names = (feature[0] if isinstance(feature, list) else feature["feature"])["names"]
    except (ValueError, RecursionError) as error:
        raise AuxtagError(f"{path}: is not JSON ({error}); export it again") from None
    except (LookupError, TypeError):
        return ()
    if not (isinstance(names, list) and all(isinstance(name, str) and name for name in names)):
        raise AuxtagError(f"{path}: expected the names of {key!r} as a list of strings; fix them")
    return names
