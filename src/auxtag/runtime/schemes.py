"""Tag schemes: the ways in which labels such as `B-PER` spell spans."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal

Extent = tuple[int, int, str]
"""A span's start, end (exclusive) and type."""

SchemeName = Literal["IOB1", "IOB2", "BIOES", "BILOU"]

# The prefixes of a span's first, inner and last token, and of a span of one token.
_PREFIXES = {
    "IOB1": ("I", "I", "I", "I"),
    "IOB2": ("B", "I", "I", "B"),
    "BIOES": ("B", "I", "E", "S"),
    "BILOU": ("B", "I", "L", "U"),
}


@lru_cache(maxsize=1 << 16)
def split_label(label: str | None) -> tuple[str, str]:
    """Give a label's upper-case prefix and type: `("B", "np")` for `b-np`, or else `("O", "")`."""
    if label and len(label) > 2 and label[1] == "-" and label[0] in "BIESLUbieslu":
        return label[0].upper(), label[2:]
    return "O", ""


def spans(labels: Sequence[str | None]) -> list[Extent]:
    """Read the spans that labels of any scheme spell, as conlleval reads them.

    An `I-` that continues nothing opens a span. `None` and labels with no prefix are outside.
    """
    found = []
    start, open_type = 0, ""
    for position, (prefix, type_) in enumerate(map(split_label, labels)):
        if type_ != open_type or prefix in "BSU":
            if open_type:
                found.append((start, position, open_type))
            start, open_type = position, type_
        if prefix in "ESLU":
            found.append((start, position + 1, open_type))
            open_type = ""
    if open_type:
        found.append((start, len(labels), open_type))
    return found


@dataclass(frozen=True)
class Scheme:
    """One way to write spans as labels."""

    name: SchemeName
    outside: str = "O"
    lower: bool = False
    """Whether prefixes are in lower case, as in `b-np`."""

    def encode(self, spans: Iterable[Extent], length: int) -> list[str]:
        """Write spans, which must not overlap, as the labels of a sentence of `length` tokens."""
        first, inner, last, single = _PREFIXES[self.name]
        labels = [self.outside] * length
        previous = None
        for start, end, type_ in sorted(spans):
            prefixes = single if end - start == 1 else first + inner * (end - start - 2) + last
            if self.name == "IOB1" and previous == (start, type_):
                prefixes = "B" + prefixes[1:]
            if self.lower:
                prefixes = prefixes.lower()
            labels[start:end] = [f"{prefix}-{type_}" for prefix in prefixes]
            previous = (end, type_)
        return labels

    def allows(self, previous: str | None, label: str | None) -> bool:
        """Tell whether `label` may follow `previous`; `None` stands for the sentence's edge."""
        before, before_type = split_label(previous)
        prefix, type_ = split_label(label)
        if prefix not in ("O", "B", *_PREFIXES[self.name]):
            return False
        if self.name == "IOB1":
            return prefix != "B" or before_type == type_
        if self.name == "IOB2":
            return prefix != "I" or before_type == type_
        if before in "BI":
            return prefix in "IEL" and before_type == type_
        return prefix not in "IEL"

    def invalid(self, labels: Sequence[str | None]) -> int:
        """Count the transitions that are not allowed, except next to an unlabelled token."""
        edge = ""  # Has no prefix, like None, but tells the edge from an unlabelled token.
        return sum(
            previous is not None and label is not None and not self.allows(previous, label)
            for previous, label in pairwise((edge, *labels, edge))
        )


IOB2 = Scheme("IOB2")
"""The scheme in which the spans of a document are shown as labels."""


def detect_scheme(
    label_sequences: Iterable[Sequence[str | None]], outside: str | None
) -> Scheme | None:
    """Find the scheme that the labels break least often, or `None` if they are plain.

    Labels are plain unless most of the distinct ones, the outside label apart, have a prefix.
    """
    transitions: Counter[tuple[str | None, str | None]] = Counter()
    for labels in label_sequences:
        transitions.update(pairwise(("", *labels, "")))
    distinct = {label for _, label in transitions if label and label != outside}
    prefixed = [label for label in distinct if split_label(label)[1]]
    if 2 * len(prefixed) <= len(distinct):
        return None

    lower = 2 * sum(label[0].islower() for label in prefixed) > len(prefixed)
    if outside is None:
        outside = "o" if lower else "O"

    def violations(scheme: Scheme) -> int:
        return sum(
            count
            for pair, count in transitions.items()
            if None not in pair and not scheme.allows(*pair)
        )

    names: tuple[SchemeName, ...] = ("IOB2", "IOB1", "BIOES", "BILOU")  # The first wins a tie.
    return min((Scheme(name, outside, lower) for name in names), key=violations)


def rewrite(labels: Sequence[str | None], scheme: Scheme | None) -> Sequence[str | None]:
    """Spell the same spans legally in `scheme`. What lies outside them stays as it is."""
    if scheme is None:
        return labels
    spelt = scheme.encode(spans(labels), len(labels))
    return [old if new == scheme.outside else new for old, new in zip(labels, spelt, strict=True)]
