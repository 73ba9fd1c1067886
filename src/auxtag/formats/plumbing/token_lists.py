"""A record a sentence, with a list of tokens and lists of labels, from JSON Lines or Parquet."""

import json
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.base import DOCSTART, Format, in_documents
from auxtag.formats.plumbing.class_names import UNLABELLED, ClassNames
from auxtag.formats.plumbing.lines import BLANKS
from auxtag.formats.plumbing.passage import Passage
from auxtag.formats.source import Source

logger = logging.getLogger(__name__)

EXAMPLE = '{"tokens": ["Hi"], "tags": ["O"]}'

_SAMPLE = 200
_NO_CHARACTER = re.compile("[\0\ud800-\udfff]")
_TOKEN_KEYS = ("tokens", "words")
_DOCUMENT_KEYS = ("document", "document_id", "doc_id")


class TokenLists(Format):
    """A file with a record for each sentence.

    A subclass defines `records`. A passage's layers are its whole record, as yet unchecked.
    """

    wanted = f"list with one label a token, as in {EXAMPLE}; add one"

    def __init__(
        self, source: Source, sample: Iterable[dict[str, Any]], classes: ClassNames
    ) -> None:
        """Find the fields by a `sample` from the first record on. A blank line's is empty."""
        super().__init__(source)
        keyed = ((r, self._checked_key(r, n)) for n, r in enumerate(sample, 1) if r)
        self.fields = _fields(list(islice(keyed, _SAMPLE)))
        self._classes = classes

    def records(self) -> Iterator[tuple[dict[str, Any], str]]:
        """Give each record with the text of its line, if it has one."""
        raise NotImplementedError

    def read(self) -> Iterator[Passage]:
        return in_documents(self._passages())

    def _passages(self) -> Iterator[tuple[Passage, bool]]:
        """Give each record's passage, with whether it opens a document."""
        empty = []
        document: list[Any] = [None] * len(_DOCUMENT_KEYS)
        for number, (record, text) in enumerate(self.records(), 1):
            words = record[self._checked_key(record, number)] if record else ()
            tokens = tuple(map(_clean, words))
            opens = False
            if tokens == (DOCSTART,):
                record |= {key: ["O"] for key in self.fields[1:]}
                tokens = tokens if self.source.keep_docstart else ()
                opens = True
            elif tokens:
                before = document
                document = [_as_id(record.get(key)) for key in _DOCUMENT_KEYS]
                opens = document != before
            elif record:
                empty.append(number)
            ids = [id_ for id_ in document if id_ is not None] if opens and tokens else []
            yield Passage(tokens, record, number, written=text, id=ids[-1] if ids else None), opens
        if empty:
            logger.warning(
                "%s, line %d: skipped, as it has no tokens (%d in all)",
                *(self.name, empty[0], len(empty)),
            )

    def labels(self, passage: Passage, layer: str) -> Sequence[str | None]:
        values = passage.layers.get(layer)
        place = f"{self.name}, line {passage.line}"
        if not isinstance(values, list) or len(values) != len(passage.tokens):
            found = f"it has {len(values)}" if isinstance(values, list) else "there is no such list"
            raise AuxtagError(
                f"{place}: expected {len(passage.tokens)} labels in {layer!r}, but {found}; "
                "give one a token, with null for a token that has none"
            )
        return [self._label(value, layer, place) for value in values]

    def name_classes(self, layer: str, names: Sequence[str]) -> None:
        self._classes.known[layer] = names

    def _label(self, value: Any, key: str, place: str) -> str | None:
        if _is_text(value):
            return _clean(value)
        if value in UNLABELLED:
            return None
        if type(value) is not int:
            raise AuxtagError(
                f"{place}: {key!r} holds {json.dumps(value):.40}, which is no label; "
                "write a string, or null for a token that has none"
            )
        return self._classes.label(value, key, place)

    def _checked_key(self, record: dict[str, Any], number: int) -> str:
        """Find the key of a record's tokens, and refuse any token that is no text."""
        place = f"{self.name}, line {number}"
        key = token_key(record)
        if key is None or not isinstance(record[key], list):
            raise no_tokens(place)
        for position, token in enumerate(record[key], 1):
            if not _is_text(token):
                raise AuxtagError(
                    f"{place}: token {position} is {json.dumps(token):.40}; write each token as a "
                    "string of whole characters, not blank, or remove it with its labels"
                )
        return key


def token_key(keys: Iterable[str]) -> str | None:
    """Find the key `tokens`, or else `words`, in whatever case it is spelt."""
    spelt = {key.lower(): key for key in keys}
    return next((spelt[key] for key in _TOKEN_KEYS if key in spelt), None)


def no_tokens(place: str) -> AuxtagError:
    """Make the error for a record that has no list of tokens."""
    return AuxtagError(
        f"{place}: has no list called 'tokens'; write each sentence as in {EXAMPLE}, or give a "
        "'text' with its 'spans'"
    )


def _as_id(value: object) -> str | int | None:
    """Read an ID. Where one is missing, pandas writes NaN and makes floats of the others."""
    if value in (None, "") or value != value:
        return None
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, str | int) else str(value)


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip(BLANKS)) and not _NO_CHARACTER.search(value)


def _clean(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip(BLANKS))


def _fields(sample: Sequence[tuple[dict[str, Any], str]]) -> tuple[str, ...]:
    """Name the tokens' key, and then the layers.

    A layer is a list that fits the tokens in most records that have it, so that an odd record is
    the one blamed.
    """
    votes: Counter[str] = Counter()
    for record, tokens in sample:
        length = len(record[tokens])
        for key, values in record.items():
            if length and key != tokens and isinstance(values, list):
                is_plain = not any(isinstance(value, list | dict) for value in values)
                fits = is_plain and len(values) == length and not key.endswith(".confidence")
                is_of_pieces = not fits and (values[:1] == [-100] or "input_ids" in record)
                if key.lower().endswith(("tags", "labels")) and not is_of_pieces:
                    votes[key] += 1
                elif fits:  # A list of a sentence's names fits a single token by chance.
                    votes[key] += 1 if length > 1 else 0
                else:
                    votes[key] -= 1
    key_of_tokens = sample[0][1] if sample else "tokens"
    return (key_of_tokens, *(key for key, count in votes.items() if count >= 0))
