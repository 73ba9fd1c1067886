"""What gold labels make of a user's rules."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from auxtag.data.document import Document, covers
from auxtag.runtime.keys import key_of
from auxtag.runtime.patterns import Match, Rule, all_matches, holds
from auxtag.runtime.schemes import split_label

LEAST_RIGHT = 0.6
"""The share of a rule's distinct matches that must be right, once it is granted two that are."""
_GRANTED = 2


@dataclass(frozen=True)
class Ruling:
    """The rules that ship with a model, and those that gold mostly contradicts."""

    kept: tuple[Rule, ...]
    overruled: tuple[Rule, ...]

    def __str__(self) -> str:
        notes = [f"{len(self.kept):,} ship with the model"]
        exceptions = sum(len(rule.exceptions) for rule in self.kept)
        if exceptions:
            notes.append(f"gold overrules {exceptions:,} of their matches")
        if self.overruled:
            shown = ", ".join(f"{r.label} {r.pattern[:40]}" for r in self.overruled[:3])
            notes.append(f"gold overrules {len(self.overruled):,} wholly, such as {shown}")
        new = sorted({rule.label for rule in self.kept if rule.is_new})
        if new:
            notes.append(f"only a split that has {', '.join(new)} is scored on that")
        return "; ".join(notes)


def judged(
    rules: Sequence[Rule], gold: Sequence[Document], types: Sequence[str], *, as_reader: bool
) -> Ruling:
    """Give each rule the exceptions that gold shows, and drop those that it mostly contradicts.

    Args:
        rules: The rules as the user wrote them.
        gold: The documents that judge them.
        types: The network's types. A rule's type is one of them in any letter case, or else new.
        as_reader: Whether patterns are matched in what a reader sees.
    """
    spelling = {type_.casefold(): type_ for type_ in types} | {type_: type_ for type_ in types}
    own = [_in_types(rule, spelling) for rule in rules]
    labelled = {span.label for document in gold for span in document.gold}
    votes: defaultdict[Rule, Counter[int]] = defaultdict(Counter)
    for document in gold:
        for match in all_matches(own, document.text, as_reader=as_reader):
            vote = _vote(match, document, is_labelled=match.rule.label in labelled)
            if vote:
                votes[match.rule][key_of(match.shown.casefold())] += vote
    kept = []
    overruled = []
    for rule in dict.fromkeys(own):
        wrong = sorted(key for key, balance in votes[rule].items() if balance < 0)
        share = 1 - len(wrong) / (len(votes[rule]) + _GRANTED)
        if share < LEAST_RIGHT:
            overruled.append(rule)
        else:
            kept.append(replace(rule, exceptions=tuple(wrong), confidence=round(share, 4)))
    return Ruling(tuple(kept), tuple(overruled))


def _in_types(rule: Rule, spelling: Mapping[str, str]) -> Rule:
    """Spell a rule's type as the network does, also if it has a prefix such as `B-`."""
    names = (rule.label, rule.label.casefold(), split_label(rule.label)[1].casefold())
    label = next((spelling[name] for name in names if name in spelling), None)
    return replace(rule, label=label or rule.label, is_new=not label)


def _vote(match: Match, document: Document, *, is_labelled: bool) -> int:
    """Give 1 if gold confirms a match, -1 if it contradicts it, and 0 if it says nothing.

    Where nobody labelled the type, only a span of another type in just that place contradicts it.
    """
    own = match.start, match.end
    same = {span.label for span in document.gold if (span.start, span.end) == own}
    if same:
        return 1 if match.rule.label in same else -1
    is_held = any(holds((span.start, span.end), own) for span in document.gold)
    is_contradicted = is_labelled and not is_held and covers(document.known, *own)
    return -1 if is_contradicted else 0
