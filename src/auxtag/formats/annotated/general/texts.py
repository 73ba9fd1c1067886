"""Which value of a record is its text: a string, tokens, passages, or a file that it names."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from auxtag.exceptions import AuxtagError
from auxtag.formats.annotated.general import keys
from auxtag.formats.annotated.general.keys import is_named, named
from auxtag.formats.annotated.general.mentions import (
    Mention,
    first_number,
    mentions_in,
    number_in,
    parsed,
)
from auxtag.formats.annotated.offsets.items import Mark, Record
from auxtag.formats.annotated.strings import cuts_word
from auxtag.formats.plumbing.lines import without_mark
from auxtag.formats.source import Source
from auxtag.runtime import limits

Keys = tuple[str, ...]
"""The way to a value through nested objects."""

_LINK = re.compile(r"\w+://\S+|[^\n]{1,200}\.txt")
_CANDIDATES = 8


class Text(NamedTuple):
    """A record's text, apart from the rest of the record."""

    text: Any
    """The value that was found. Anything but a string is a fault."""
    rest: Record
    """The record without it."""
    tokens: Sequence[Mark] = ()
    is_joined: bool = False
    file: str = ""
    """The name of the file that it comes from."""


class TextChoice(NamedTuple):
    """Where a file's records have their text, with the spans of a sample that fit it."""

    path: Keys
    fit: float
    """The share of the spans that could be those of this text."""
    mentions: list[Mention]


class Texts:
    """The texts of one file's records."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._files: dict[str, list[str] | None] = {}

    def choose(self, sample: Sequence[Record]) -> TextChoice | None:
        """Find the value that the spans of some records fit best, if they have any spans."""
        sizes: Counter[Keys] = Counter()
        for record in sample:
            sizes.update(dict(_candidates(record)))
        paths = [path for path, _ in sizes.most_common()]
        likely = named((path[-1] for path in paths), keys.TEXT + keys.DOCUMENT)
        paths.sort(key=lambda path: path[-1] not in likely)
        ranked = []
        for path in paths[:_CANDIDATES]:
            texts = [self.of(record, path) for record in sample]
            texts = [text for text in texts if isinstance(text.text, str)]
            pairs = [(m, t.text) for t in texts for m in mentions_in(t.rest, t.text) if not m.stray]
            pairs = [(mention, text) for mention, text in pairs if mention.label is not None]
            if pairs:
                fitting = [mention for mention, text in pairs if _may_fit(mention, text, texts[0])]
                quoted = sum(mention.quote is not None for mention in fitting)
                is_text = not texts[0].is_joined
                is_called_so = is_text and is_named(path[-1], keys.TEXT)
                rank = quoted, path == ("text",), len(fitting), is_called_so, is_text, sizes[path]
                ranked.append((rank, TextChoice(path, len(fitting) / len(pairs), fitting)))
        return max(ranked, key=lambda each: each[0])[1] if ranked else None

    def of(self, record: Record, path: Keys) -> Text:
        """Take the text at a path out of a record."""
        value, rest = _taken(record, path)
        if not (is_named(path[-1], keys.TEXT) and isinstance(value, str)):
            value = parsed(value)
        if _are_tokens(value):
            text = " ".join(value)
            return Text(text, rest, _located(value, text), is_joined=True)
        if _are_passages(value):
            return _from_passages(value, rest, path[-1])
        may_be_file = is_named(path[-1], keys.DOCUMENT) or _LINK.fullmatch(str(value))
        lines = self.lines_of(str(value)) if may_be_file else None
        if lines is not None:
            line = first_number(rest, keys.LINE)
            for key in named(rest, keys.LINE):
                if line not in range(len(lines)):
                    raise AuxtagError(
                        f"{self._source.name}: {value} has no line {rest[key]!r}; count its lines "
                        "from 0"
                    )
            text = "".join(lines) if line is None else lines[line].rstrip("\r\n")
            return Text(text, rest, file=str(value))
        if may_be_file and path != ("text",):
            return Text(None, rest, file=str(value))
        for key in named(rest, keys.TOKENS) if isinstance(value, str) else ():
            if _are_tokens(rest[key]):
                return Text(value, _taken(rest, (key,))[1], _located(rest[key], value))
        return Text(value, rest)

    def lines_of(self, name: str) -> list[str] | None:
        """Read a text file in the source's folder, if there is one of that name."""
        if name not in self._files:
            stem = name.replace("\\", "/").rpartition("/")[2].removesuffix(".txt")
            file = self._source.at(Path(self._source.path).parent / f"{stem}.txt")
            is_there = Path(self._source.path).is_file() and file.exists and not file.is_folder
            self._files[name] = list(without_mark(file.stream(cut=True))) if is_there else None
        return self._files[name]


def _candidates(record: Record, above: Keys = ()) -> Iterator[tuple[Keys, int]]:
    """Give the way to each value that could be a text, with its size."""
    for key, written in record.items():
        value = parsed(written)
        path = (*above, key)
        is_name = type(value) is int and is_named(key, keys.DOCUMENT)
        has_tokens = _are_tokens(value) and is_named(key, keys.TOKENS)
        if isinstance(value, str) or is_name or has_tokens or _are_passages(value):
            yield path, len(str(value))
        elif isinstance(written, dict) and len(path) < 3 and not is_named(key, keys.SPANS):
            yield from _candidates(written, path)


def _may_fit(mention: Mention, text: str, kind: Text) -> bool:
    """Tell whether a span could be of a text. `kind` shows whether such texts have tokens."""
    if mention.quote is not None:
        is_whole_text = mention.quote == text and mention.edges[:1] != (0,) and bool(mention.edges)
        return mention.quote.casefold() in text.casefold() and not is_whole_text
    start, end = mention.edges[0], mention.edges[-1]
    is_at_a_word = bool(kind.tokens) or not (cuts_word(text, start) and cuts_word(text, start - 1))
    return end <= len(text.encode(errors="replace")) and (is_at_a_word or not text.isascii())


def _taken(record: Record, path: Keys) -> tuple[Any, Record]:
    """Give the value at a path, and the record without it."""
    rest = dict(record)
    value = rest.pop(path[0], None)
    if len(path) > 1 and isinstance(value, dict):
        value, inner = _taken(value, path[1:])
        if inner:
            rest[path[0]] = inner
    return value, rest


def _are_tokens(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, str) for v in value)


def _located(tokens: Sequence[str], text: str) -> list[Mark]:
    """Find tokens in their text, or none of them if one is not there."""
    marks = []
    end = 0
    for token in tokens:
        start = text.find(token, end)
        if start < 0:
            return []
        end = start + len(token)
        marks.append(Mark(start, end))
    return marks


def _passage(value: object) -> tuple[int, str] | None:
    """Read a part of a text that says where it starts, as BioC and BigBIO have them."""
    match value:
        case {"text": [str(text)], "offsets": [[int(start), _]]}:
            return start, text
        case {"text": str(text), "offset": start, **others} if "length" not in others:
            number = number_in(start)
            return None if number is None else (number, text)
    return None


def _are_passages(value: object) -> bool:
    passages = list(map(_passage, value if isinstance(value, list) else [value]))
    first = passages[0] if passages else None
    return first is not None and first[0] == 0 and None not in passages


def _from_passages(value: Any, rest: Record, key: str) -> Text:
    """Put each passage at its offset, and keep the annotations that it has."""
    text = ""
    inner = []
    for passage in value if isinstance(value, list) else [value]:
        start, words = _passage(passage) or (0, "")
        if not len(text) <= start <= len(text) + limits.TOKEN_CHARACTERS:
            return Text(None, rest)
        text = text.ljust(start, "\n") + words
        inner.append({name: passage[name] for name in named(passage, keys.SPANS)})
    return Text(text, rest | ({key: inner} if any(inner) else {}))
