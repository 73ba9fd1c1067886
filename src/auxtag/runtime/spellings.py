"""Other ways to write a span's labels than `B-PER`, such as `M-PER`, `PER_B` and `(PER*`.

A corpus keeps its labels as they are written. They are read into the standard spelling to be
learnt or scored, and a model's predictions are written back.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, overload

from .schemes import Scheme, split_label

Form = Literal["B-X", "B_X", "X-B", "X_B", "B", "X", "(X)", "(X*)"]
"""How a span of one token and of the type X is written."""

UNTYPED = "span"
"""The type of spans whose labels name none."""

_PLACE = "(?P<place>[BIESLUMWbieslumw])"
_TYPE = "(?P<type>.+)"
_LETTERED: dict[Form, re.Pattern[str]] = {
    "B-X": re.compile(f"{_PLACE}-{_TYPE}"),
    "B_X": re.compile(f"{_PLACE}_{_TYPE}"),
    "X-B": re.compile(f"{_TYPE}-{_PLACE}"),
    "X_B": re.compile(f"{_TYPE}_{_PLACE}"),
    "B": re.compile(f"{_PLACE}(?P<type>)"),
}
_BRACKETS = re.compile(r"(?P<opened>(\([^()*]+)*)(\*|(?<=[^(])(?=\)))(?P<closed>\)*)")
_NO_SPAN = {"O", "o", "_", "-", "-X-"}
_STANDARD_LETTERS = str.maketrans("MWmw", "ISis")


@dataclass(frozen=True)
class Spelling:
    """One way to write a label's place in its span and its type."""

    form: Form = "B-X"
    letters: str = "BIES"
    """The letters for a span's first, inner and last token, and for a span of one token."""

    @property
    def has_brackets(self) -> bool:
        """Whether spans are written between brackets."""
        return self.form.startswith("(")

    def name(self, scheme: Scheme) -> str:
        """Give what users call `scheme` when it is spelt in this way."""
        if self.has_brackets:
            return "brackets"
        if self.form == "X":
            return "IO"
        return scheme.name if self.letters == "BIES" else self.letters

    @overload
    def read(self, labels: Sequence[str], outside: str | None) -> Sequence[str]: ...
    @overload
    def read(self, labels: Sequence[str | None], outside: str | None) -> Sequence[str | None]: ...
    def read(self, labels: Sequence[str | None], outside: str | None) -> Sequence[str | None]:
        """Put one sentence's labels in the standard spelling. Those that are in no other stay."""
        if self == STANDARD:
            return labels
        if self.has_brackets:
            return tuple(_without_brackets(labels))
        if self.form == "X":
            return tuple(a if a in (None, outside) else f"I-{a}" for a in labels)
        return tuple(label and _with_prefix(label, self.form) for label in labels)

    def write(self, label: str) -> str:
        """Write a standard label in this spelling. Brackets stand for BIOES."""
        prefix, type_ = split_label(label)
        if self.has_brackets:
            single = self.form.replace("X", type_)
            return {"B": f"({type_}*", "E": "*)", "S": single}.get(prefix, "*")
        if not type_:
            return label
        place = dict(zip("BIES", self.letters, strict=True)).get(prefix, prefix)
        parts = {"B": place.lower() if label[0].islower() else place, "X": type_}
        return "".join(parts.get(sign, sign) for sign in self.form)

    def shown(self, label: str) -> str:
        """Write a label for a table, in which brackets would not tell inside from outside."""
        return label if self.has_brackets else self.write(label)


STANDARD = Spelling()
IO = Spelling("X")


def find_spelling(labels: Iterable[str]) -> Spelling:
    """Find the spelling of most of the distinct labels, or else the standard one, but never IO."""
    distinct = set(labels)
    inside = distinct - _NO_SPAN
    bracketed = list(filter(_BRACKETS.fullmatch, inside))
    if 2 * len(bracketed) > len(inside) and {"(", "*"} <= set("".join(bracketed)):
        is_starred = any(label[0] == "(" and label.endswith("*)") for label in bracketed)
        return Spelling("(X*)" if is_starred else "(X)")
    for form, pattern in _LETTERED.items():
        places = [match["place"].upper() for match in map(pattern.fullmatch, inside) if match]
        if 2 * len(places) > len(inside) and _mark_spans(set(places), form, "O" in distinct):
            inner = "M" if "M" in places else "I"
            single = "W" if "W" in places else "S"
            return Spelling(form, f"B{inner}E{single}")
    return STANDARD


def has_spans(labels: Iterable[str]) -> bool:
    """Tell whether most of the distinct labels mark spans, in any spelling but IO."""
    distinct = set(labels)
    inside = distinct - _NO_SPAN
    prefixed = sum(bool(split_label(label)[1]) for label in inside)
    return 2 * prefixed > len(inside) or find_spelling(distinct) != STANDARD


def count_nested(labels: Iterable[str | None]) -> int:
    """Count the brackets of a sentence that open inside another, and so are not read."""
    depth = nested = 0
    for label in filter(None, labels):
        opened = label.count("(")
        nested += opened if depth else max(opened - 1, 0)
        depth = max(depth + opened - label.count(")"), 0)
    return nested


def _mark_spans(places: set[str], form: Form, has_outside: bool) -> bool:
    """Tell whether these letters are those of a scheme, as against tags such as `S`, `M`, `L`."""
    if places == {"I"}:
        return has_outside and form != "B"
    return "B" in places and (places <= {"B", "I"} or bool(places & {"E", "L"}))


@lru_cache(maxsize=1 << 16)
def _with_prefix(label: str, form: Form) -> str:
    match = _LETTERED[form].fullmatch(label)
    if not match:
        return label
    return f"{match['place'].translate(_STANDARD_LETTERS)}-{match['type'] or UNTYPED}"


def _without_brackets(labels: Iterable[str | None]) -> Iterator[str | None]:
    """Write the outermost spans in BIOES."""
    depth, type_ = 0, ""
    for label in labels:
        match = _BRACKETS.fullmatch(label or "")
        if not match:
            yield label
        elif not depth and not match["opened"]:
            yield "O"
        else:
            opens = not depth
            types = match["opened"].split("(")[1:]
            if opens:
                type_ = types[0]
            depth = max(depth + len(types) - len(match["closed"]), 0)
            if depth:
                yield f"B-{type_}" if opens else f"I-{type_}"
            else:
                yield f"S-{type_}" if opens else f"E-{type_}"
