"""A corpus's conventions for its labels: which one is outside, and their case."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Set
from itertools import chain

from auxtag.data.corpus import Sentence
from auxtag.runtime.schemes import spans, split_label
from auxtag.runtime.spellings import find_spelling

logger = logging.getLogger(__name__)

SHARED_KINDS = 0.5
"""The least share at which labels count as earlier ones that were corrected or have grown."""


def count_labels(sentences: Iterable[Sentence]) -> Counter[str]:
    """Count how often each label occurs. Unlabelled tokens are not counted."""
    counts = Counter(chain.from_iterable(sentence.labels for sentence in sentences))
    return Counter({label: count for label, count in counts.items() if label is not None})


def find_outside(counts: Counter[str], given: str | None = None) -> str | None:
    """Find the label that means "nothing here", if the task has one.

    Args:
        counts: How often each label occurs.
        given: The user's choice, which overrules what the labels show. `none` says there is none.
    """
    if given is not None:
        if given in counts:
            return given
        if given.lower() in ("none", ""):
            return None
        logger.warning("no token has the outside label %r; check --outside", given)
        return given
    for label in ("O", "o", "_"):
        if label in counts:
            return label
    spelling = find_spelling(counts)
    if spelling.has_brackets:
        return "*"
    standard = zip(counts, spelling.read(list(counts), None), strict=True)
    plain = [label for label, read in standard if not split_label(read)[1]]
    if len(counts) > 2 and plain == [counts.most_common(1)[0][0]]:
        return plain[0]  # Span labels with an outside label of their own, such as 0.
    return None


def case_mapping(labels: Set[str], like: Set[str]) -> Mapping[str, str]:
    """Map `labels` to the letter case of `like`, such as `B-NP` to `b-np`.

    The mapping is empty if the two sets share a label with letters other than `O`, since case may
    then carry meaning.
    """
    if any(label.lower() != label.upper() for label in (labels & like) - {"O", "o"}):
        return {}
    spelling = {label.lower(): label for label in sorted(like)}
    mapping = {
        label: spelling[label.lower()] for label in labels - like if label.lower() in spelling
    }
    if mapping:  # A label with no counterpart, such as I-NP beside b-np, must still join its span.
        types = {split_label(label)[1].lower(): label for label in sorted(like)}
        for label in labels - mapping.keys():
            type_ = split_label(label)[1].lower()
            if type_ and type_ in types:
                model = types[type_]
                prefix = label[0].lower() if model[0].islower() else label[0].upper()
                mapping[label] = prefix + model[1:]
    return mapping


def kinds_of(labels: Iterable[str | None], outside: str | None) -> set[str]:
    """Give the span types, or else the labels, whatever their scheme and case."""
    kinds = {(split_label(label)[1] or label).lower() for label in labels if label}
    return kinds - {outside.lower()} if outside else kinds


def are_of_one_task(old: Set[str], new: Set[str]) -> bool:
    """Tell whether two results of `kinds_of` have enough in common."""
    return len(old & new) >= SHARED_KINDS * min(len(old), len(new))


def count_kinds(sentences: Iterable[Sentence], *, has_spans: bool) -> dict[str, int]:
    """Count spans by their type, or else tokens by their label, the most frequent first."""
    if has_spans:
        return dict(Counter(kind for s in sentences for kind in _span_types(s)).most_common())
    return dict(count_labels(sentences).most_common())


def _span_types(sentence: Sentence) -> list[str]:
    if sentence.origin:
        return [span.label for span in sentence.origin.spans]
    return [type_ for *_, type_ in spans(sentence.labels)]
