"""A user's rules: patterns whose matches join what a network predicts."""

import logging
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from .keys import key_of
from .reading import Reading, as_seen
from .spans import Part, Stretch, Stretches, part_of

logger = logging.getLogger(__name__)

SECONDS, SECONDS_A_CHARACTER = 0.25, 1e-5
"""The time that one pattern may take over one text."""
_UNBREAKABLE = str.maketrans("\u00a0\u2007\u202f\u2011", "   -")
"""Spaces and a hyphen that look like those of a keyboard."""


@dataclass(frozen=True)
class Rule:
    """Gives a label to each match of a pattern."""

    label: str
    pattern: str
    """A pattern for the package `regex`, in which `^` and `$` match at each line."""
    needs: str = ""
    """A word that every match holds, in folded case. A text without it is not searched."""
    exceptions: tuple[int, ...] = ()
    """The keys of the matches, in folded case, that gold contradicts."""
    confidence: float = 1.0
    is_new: bool = False
    """Whether the network has no such type."""

    def stretches(self, text: str) -> Iterator[Stretch]:
        """Find the matches, less the white space at their edges. It may raise `TimeoutError`."""
        seconds = SECONDS + SECONDS_A_CHARACTER * len(text)
        for match in compiled(self.pattern).finditer(text, timeout=seconds):
            core = match[0].strip()
            if core and key_of(core.casefold()) not in self.exceptions:
                start = match.start() + match[0].index(core)
                yield start, start + len(core)


class Match(NamedTuple):
    """Says where a rule matched in a text."""

    start: int
    end: int
    rule: Rule
    shown: str
    """Its text as the pattern saw it."""


@lru_cache(maxsize=10_000)
def compiled(pattern: str) -> Any:
    """Compile a pattern with the package that can stop a search, as `re` cannot."""
    import regex

    return regex.compile(pattern, regex.MULTILINE)


def all_matches(rules: Sequence[Rule], text: str, *, as_reader: bool) -> Iterator[Match]:
    """Find each rule's matches in a text, or `as_reader` in what a reader sees of it."""
    reading = as_seen(text, plain_signs=False) if as_reader else Reading(text)
    reading = reading._replace(text=reading.text.translate(_UNBREAKABLE))
    folded = reading.text.casefold()
    for rule in (rule for rule in rules if rule.needs in folded):
        try:
            for start, end in rule.stretches(reading.text):
                given_start, given_end = Stretches(reading.given([(start, end)]))[0]
                yield Match(given_start, given_end, rule, reading.text[start:end])
        except TimeoutError:
            logger.warning(
                "the rule %r took too long over a text, and skips the rest of it; simplify it",
                rule.pattern[:60],
            )


@lru_cache(maxsize=2)  # since a long text is tagged in several batches
def matches(rules: tuple[Rule, ...], text: str, *, as_reader: bool) -> list[Match]:
    """Find the matches in order. Of those that overlap, the longest or the first rule's stays."""
    taken = bytearray(len(text))
    kept = []
    found = all_matches(rules, text, as_reader=as_reader)
    longest_first = sorted(found, key=lambda match: match.end - match.start, reverse=True)
    for match in longest_first:
        if not any(taken[match.start : match.end]):
            taken[match.start : match.end] = b"\1" * (match.end - match.start)
            kept.append(match)
    return sorted(kept, key=lambda match: match.start)


def with_matches(
    parts: Sequence[Part], found: Sequence[Match], offsets: Sequence[Stretch], *, nests: bool
) -> list[Part]:
    """Join a text's matches to the predicted parts of one of its sentences.

    A match replaces the parts that it overlaps, except that it yields to one that holds it. A
    match of a new type nests with the parts around it and inside it.

    Args:
        parts: The parts that the network predicted.
        found: The text's matches, as `matches` gives them.
        offsets: The offsets of the sentence's tokens.
        nests: Whether the network's spans may lie inside a match.
    """
    if not offsets:
        return list(parts)
    first = bisect_right(found, offsets[0][0], key=lambda match: match.end)
    stop = bisect_left(found, offsets[-1][1], key=lambda match: match.start)
    kept = list(parts)
    added = []
    for start, end, rule, _ in found[first:stop]:
        part = part_of(start, end, rule.label, offsets)
        if part is None:
            continue
        own = part.stretch(offsets)
        met = [other for other in kept if _overlap(other.stretch(offsets), own)]
        around = [other for other in met if holds(other.stretch(offsets), own)]
        if around and not rule.is_new:
            continue
        may_hold = nests or rule.is_new
        inside = [other for other in met if may_hold and holds(own, other.stretch(offsets))]
        kept = [other for other in kept if other not in met or other in around + inside]
        added.append(part._replace(goes_on=end > offsets[-1][1], confidence=rule.confidence))
    return kept + added


def holds(outer: Stretch, inner: Stretch) -> bool:
    """Tell whether one stretch holds all of another, and more."""
    return outer != inner and outer[0] <= inner[0] and inner[1] <= outer[1]


def _overlap(first: Stretch, second: Stretch) -> bool:
    return first[0] < second[1] and second[0] < first[1]
