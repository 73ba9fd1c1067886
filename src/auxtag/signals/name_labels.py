"""A list of names beside a task's labels: which types are which labels, and how well they agree."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from auxtag.data.corpus import Sentence, Tokens
from auxtag.measures.scores import percent
from auxtag.runtime.lookups.names import Names
from auxtag.runtime.schemes import Extent, Scheme, spans


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """How well a list of names agrees with the labels of training sentences.

    An item is a span, or a token with a plain label other than the outside one.
    """

    names: int
    labels: dict[str, str]
    """The label or span type that each type of the list stands for, where their names agree."""
    coverage: float
    """The percentage of items that a name matches exactly."""
    precision: float
    """The percentage of matches that are an item, and of a right type where the types map."""
    trusted: list[str]
    """The types that map, and whose matches are not mostly wrong."""

    def __str__(self) -> str:
        mapping = ", ".join(f"{type_} as {label}" for type_, label in self.labels.items())
        types = f"types are read as labels: {mapping}" if mapping else "no type is named as a label"
        return (
            f"{self.names:,} names cover {self.coverage:.1f}% of what is labelled in training, "
            f"and {self.precision:.1f}% of their matches are right; {types}"
        )


def agreement(
    names: Names, sentences: Sequence[Sentence], *, has_spans: bool, outside: str | None
) -> Agreement:
    """Compare a list's matches with the labels of some sentences.

    Args:
        names: The list.
        sentences: Labelled sentences. A match that starts on an unlabelled token is skipped.
        has_spans: Whether the labels mark spans.
        outside: The label that marks nothing.
    """

    def items(sentence: Sentence) -> dict[tuple[int, int], str]:
        if has_spans:
            return {(start, end): type_ for start, end, type_ in spans(sentence.labels)}
        return {(i, i + 1): a for i, a in enumerate(sentence.labels) if a and a != outside}

    gold = [items(sentence) for sentence in sentences]
    labels = map_types(names.types, {label for found in gold for label in found.values()})
    covered = matched = right = 0
    balance = Counter[str]()
    for sentence, wanted in zip(sentences, gold, strict=True):
        for start, end, types in extents(names, sentence.tokens, has_spans=has_spans):
            if sentence.labels[start] is None:
                continue
            label = wanted.get((start, end))
            named = names.named(types)
            is_right = label is not None and any(labels.get(t, label) == label for t in named)
            covered += bool(label)
            matched += 1
            right += is_right
            balance.update(dict.fromkeys(named, 1 if is_right else -1))
    return Agreement(
        names=len(names.entries),
        labels=labels,
        coverage=percent(covered, sum(map(len, gold))),
        precision=percent(right, matched),
        trusted=[type_ for type_ in labels if balance[type_] > 0],
    )


def extents(names: Names, tokens: Tokens, *, has_spans: bool) -> list[tuple[int, int, int]]:
    """Find a list's matches or, for plain labels, each of their tokens.

    Returns:
        The start, the end and the types of each. `names.named` spells those types out.
    """
    if has_spans:
        return list(names.matches(tokens))
    return [
        (i, i + 1, types) for start, end, types in names.matches(tokens) for i in range(start, end)
    ]


def map_types(types: Iterable[str], labels: Iterable[str]) -> dict[str, str]:
    """Find the label that each type stands for, where that leaves no doubt.

    A type is a label of the same name, in any case, or else one with the same beginning, as
    `person` is `PER`.
    """
    mapping = {}
    labels = sorted(labels)
    for type_ in types:
        own = type_.casefold()
        alike = (
            [label for label in labels if label == type_]
            or [label for label in labels if label.casefold() == own]
            or [label for label in labels if _begin_alike(own, label.casefold())]
        )
        if len(alike) == 1:
            mapping[type_] = alike[0]
    return mapping


def _begin_alike(first: str, second: str) -> bool:
    """Tell whether the shorter name has three letters or more, and begins the longer one."""
    short, long = sorted([first, second], key=len)
    return len(short) >= 3 and long.startswith(short)


def labelled_by(
    names: Names, text: Sequence[Tokens], labels: dict[str, str], *, has_spans: bool
) -> list[Sentence]:
    """Label a text by the list alone, where there are no labels to learn its worth from.

    A name of several types stays unlabelled. What the list lacks is outside any span or, for plain
    labels, unlabelled. Where a type's names mostly have capitals, `may` is not taken for `May`.

    Args:
        names: The list.
        text: The tokens of each sentence.
        labels: The label for each type. A type that it lacks is its own label.
        has_spans: Whether to write spans in IOB2, and not plain labels.
    """
    found = [extents(names, tokens, has_spans=has_spans) for tokens in text]
    written = {
        (types, " ".join(tokens[start:end]))
        for tokens, own in zip(text, found, strict=True)
        for start, end, types in own
    }
    capitals = Counter[int]()
    for types, name in written:
        capitals[types] += -1 if name.islower() else 1
    sentences = []
    for tokens, own in zip(text, found, strict=True):
        spelt: list[str | None] = ["O" if has_spans else None] * len(tokens)
        for start, end, types in own:
            if has_spans and capitals[types] > 0 and " ".join(tokens[start:end]).islower():
                continue
            label, *others = {labels.get(type_, type_) for type_ in names.named(types)}
            extent: Extent = (0, end - start, label)
            sure = Scheme("IOB2").encode([extent], end - start) if has_spans else [label]
            spelt[start:end] = [None] * (end - start) if others else sure
        sentences.append(Sentence(tokens, tuple(spelt)))
    return sentences
