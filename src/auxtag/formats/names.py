"""Lists of names with their types, and tag dictionaries, which are the same format."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from auxtag.exceptions import AuxtagError
from auxtag.formats.name_tables import NameTable, is_name_heading
from auxtag.formats.paths import content_files
from auxtag.formats.plumbing.json_lines import opens_as_json, read_objects
from auxtag.formats.plumbing.tables import table_lines
from auxtag.formats.source import Source, as_source

logger = logging.getLogger(__name__)

NameSource: TypeAlias = (
    str | Path | Source | Mapping[str, Iterable[str]] | Iterable[str | tuple[str, str]]
)
"""A file or folder, names by their type, `(type, name)` pairs, or names alone."""

UNTYPED = "name"
"""The type of names in memory that come without one."""

_PATTERN = '{"label": "LOC", "pattern": "New York"}'
_LITERAL_KEYS = ("orth", "text", "lower")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def read_names(source: NameSource) -> Iterator[tuple[str, str]]:
    """Read each `(type, name)` as written, stripped and in normal form C. Repeats are kept."""
    source = as_source(source)
    if isinstance(source, Source):
        pairs = _from_files(source)
        place = source.name
    else:
        pairs = _from_memory(source)
        place = "the list"
    first = next(pairs, None)
    if first is None:
        raise AuxtagError(
            f"{place}: has no names; give one name a line, or a type, a tab and a name"
        )
    yield first
    yield from pairs


def _from_files(source: Source) -> Iterator[tuple[str, str]]:
    if not source.exists:
        raise AuxtagError(f"{source.name}: no such file or folder; give a list of names")
    for file in content_files(source):
        lines = table_lines(file)
        first = list(islice(filter(None, map(str.strip, lines)), 200))
        stem = _clean(file.title)
        if not first:
            if source.is_folder:
                logger.warning("%s: has no names", file.name)
        elif opens_as_json(first):
            yield from _patterns(lines, file.name)
        else:
            table = NameTable.find(lines, file.name)
            if table:
                yield from table.pairs(stem)
            else:
                _warn_of_spaced_types(first, file.name)
                yield from ((stem, name) for name in _one_a_line(lines, file.name))


def _one_a_line(lines: list[str], file: str) -> Iterator[str]:
    is_first = True
    for number, line in enumerate(lines, 1):
        name = line.strip()
        if not name or name.startswith("# "):
            continue
        if "\t" in name:
            raise AuxtagError(
                f"{file}, line {number}: has a tab, but most lines hold a name "
                "alone; give a type on every line or on none"
            )
        quoted = _QUOTED.fullmatch(name) if name[0] == '"' else None
        if quoted:
            name = quoted[1].replace('""', '"').strip()
        if is_first and is_name_heading(name):
            logger.info("%s: line %d is read as a header row", file, number)
        elif name:
            yield name
        is_first = False


def _warn_of_spaced_types(first: list[str], place: str) -> None:
    """Warn if each line's first or last word looks like a type that lacks its tab."""
    rows = [line.split() for line in first]
    if min(map(len, rows)) <= 1:
        return
    for end in (0, -1):
        words = {row[end] for row in rows}
        if 2 * len(words) <= len(rows) and 2 * sum(map(str.isupper, words)) > len(words):
            logger.warning(
                "%s: each whole line, such as %r, is read as a name; if %s is its type, put a tab "
                "between the two",
                *(place, first[0], rows[0][end]),
            )


def _patterns(lines: list[str], file: str) -> Iterator[tuple[str, str]]:
    """Read spaCy's patterns, as far as they spell out their words."""
    left_out = []
    for record, number, place, _ in read_objects(lines, file):
        label, pattern = record.get("label", ""), record.get("pattern")
        if not (_is_text(label) and pattern and (_is_text(pattern) or isinstance(pattern, list))):
            raise AuxtagError(f"{place}: is no spaCy pattern; write one such as {_PATTERN}")
        words = [pattern] if isinstance(pattern, str) else list(map(_literal, pattern))
        if all(words):
            yield _clean(label), _clean(" ".join(words))
        else:
            left_out.append(number)
    if left_out:
        logger.warning(
            "%s: patterns that are not literal words (ORTH, TEXT or LOWER alone) are left out: "
            "%s, the first on line %d",
            *(file, f"{len(left_out):,}", left_out[0]),
        )


def _literal(token: object) -> str:
    """Give the word that a token of a pattern stands for, or else an empty string."""
    if isinstance(token, dict) and len(token) == 1:
        ((key, word),) = token.items()
        if key.lower() in _LITERAL_KEYS and isinstance(word, str):
            return word.strip()
    return ""


def _from_memory(source: Iterable[Any]) -> Iterator[tuple[str, str]]:
    for number, item in enumerate(_flat(source) if isinstance(source, Mapping) else source, 1):
        pair = (UNTYPED, item) if isinstance(item, str) else item
        if not (isinstance(pair, tuple | list) and len(pair) == 2 and all(map(_is_text, pair))):
            raise AuxtagError(
                f"name {number}: expected a name or a (type, name) pair, as strings that are not "
                f"blank; got {item!r:.60}"
            )
        yield _clean(pair[0]), _clean(pair[1])


def _flat(by_type: Mapping[Any, Any]) -> Iterator[tuple[Any, Any]]:
    for type_, names in by_type.items():
        if isinstance(names, str) or not isinstance(names, Iterable):
            raise AuxtagError(
                'expected a list of names for each type, as in {"LOC": ["Oslo"]}; '
                f"got {type_!r}: {names!r:.60}"
            )
        yield from ((type_, name) for name in names)


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _clean(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip()
