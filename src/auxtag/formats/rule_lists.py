"""Lists of rules: a type, a tab and a regular expression a line, or spaCy's patterns."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import regex

from auxtag.exceptions import AuxtagError
from auxtag.formats.paths import content_files
from auxtag.formats.plumbing.json_lines import opens_as_json, read_objects
from auxtag.formats.plumbing.lines import without_mark
from auxtag.formats.source import Source, as_source
from auxtag.formats.spacy_patterns import as_regex
from auxtag.runtime.patterns import Rule

RuleSource: TypeAlias = (
    str | Path | Source | Mapping[str, str] | Iterable[tuple[str, str] | Mapping[str, Any]]
)
"""A file or folder, patterns by their type, `(type, pattern)` pairs, or spaCy's patterns."""

_EXAMPLE = r"a type, a tab and a regular expression, such as ZIP and \d{5}"
_HEADER = re.compile(r'(?i)[\w "]+\t"?(pattern|regexp?|regexe|rule|regular expression)s?"?')
_CELL_END = re.compile(r"(?<!\\) *\t\s*|(?<!\\)\s+$|[\r\n]+$")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_NO_TYPE = re.compile(r'^O$|[\\\[\]{}|"]')
_PROBE_LENGTH = 64


def read_rules(source: RuleSource) -> list[Rule]:
    """Read and check each rule. An error names its line."""
    source = as_source(source)
    if isinstance(source, Source):
        name = source.name
        entries = _from_files(source)
    else:
        name = "the list"
        entries = _from_memory(source)
    rules = []
    for place, entry in entries:
        try:
            rules.append(_checked(_rule(entry)))
        except AuxtagError as error:
            raise AuxtagError(f"{place}: {error}") from None
    if not rules:
        raise AuxtagError(f"{name}: has no rules; give {_EXAMPLE}")
    return rules


def _from_files(source: Source) -> Iterator[tuple[str, object]]:
    for file in content_files(source):
        lines = list(without_mark(file.lines()))
        if opens_as_json([line.strip() for line in lines if line.strip()]):
            yield from ((each.place, each.record) for each in read_objects(lines, file.name))
            continue
        rows = [(number, line.lstrip()) for number, line in enumerate(lines, 1) if line.strip()]
        rows = [(number, line) for number, line in rows if not line.startswith(("#", '"#'))]
        has_header = bool(rows) and _HEADER.fullmatch(rows[0][1].strip())
        for number, line in rows[1:] if has_header else rows:
            place = f"{file.name}, line {number}"
            yield place, _cells(line, place)


def _cells(line: str, place: str) -> tuple[str, ...]:
    """Cut a line at its tabs, and take off the quotation marks that a spreadsheet adds."""
    cells = list(filter(None, _CELL_END.split(unicodedata.normalize("NFC", line))))
    quoted = list(map(_QUOTED.fullmatch, cells))
    if quoted[-1] and not quoted[0] and '""' not in quoted[-1][1]:
        raise AuxtagError(
            f"{place}: the quotation marks around the pattern may be a spreadsheet's or a part of "
            r"it; remove them, or write \" to match one"
        )
    pairs = zip(cells, quoted, strict=True)
    return tuple(inner[1].replace('""', '"') if inner else cell for cell, inner in pairs)


def _from_memory(source: Iterable[Any]) -> Iterator[tuple[str, object]]:
    entries = source.items() if isinstance(source, Mapping) else source
    return ((f"rule {number}", entry) for number, entry in enumerate(entries, 1))


def _rule(entry: object) -> Rule:
    match entry:
        case {"label": str(label), "pattern": pattern} if label.strip():
            return Rule(label.strip(), *as_regex(pattern))
        case (str(label), str(pattern)) if label.strip() and pattern:
            return Rule(label.strip(), pattern)
        case Mapping():
            raise AuxtagError('is no spaCy pattern, such as {"label": "LOC", "pattern": "Oslo"}')
    raise AuxtagError(f"expected {_EXAMPLE}; got {entry!r:.60}")


def _checked(rule: Rule) -> Rule:
    """Check the type, and try the pattern on runs of one character, which stall a slow one."""
    if _NO_TYPE.search(rule.label):
        raise AuxtagError(f"{rule.label!r:.40} is no type of span; give {_EXAMPLE}")
    if rule.needs and not any(sign in rule.pattern for sign in ("*", "+", "){")):
        return rule  # A list of literal words may be long, and is safe.
    try:
        for character in {*"aA0 ", *filter(str.isalnum, rule.pattern[:100])}:
            list(rule.stretches(character * _PROBE_LENGTH + "\0"))
    except (regex.error, RecursionError, OverflowError) as error:
        raise AuxtagError(f"is no regular expression: {error}") from None
    except TimeoutError:
        raise AuxtagError(
            "the pattern takes too long, as one does that repeats a repeat; simplify it"
        ) from None
    return rule
