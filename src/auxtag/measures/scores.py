"""Scores of predicted labels. Each one sums counts over the sentences, and then divides once."""

import logging
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auxtag.data.corpus import Sentence
from auxtag.data.labels import case_mapping, count_labels
from auxtag.exceptions import AuxtagError
from auxtag.measures.guesses import Laid
from auxtag.measures.metric import Metric as Metric
from auxtag.runtime.schemes import Extent, Scheme, spans, split_label
from auxtag.runtime.spans import extents_of
from auxtag.runtime.spellings import STANDARD, Spelling

logger = logging.getLogger(__name__)

Guesses = Sequence[Sequence[str]]
Pairs = list[tuple[str, str]]
"""The gold and the predicted label of each token that has a gold one."""


@dataclass(frozen=True)
class LabelScores:
    """Counts for one label or span type, and the percentages that follow from them."""

    gold: int
    predicted: int
    correct: int
    precision: float
    recall: float
    f1: float

    @classmethod
    def from_counts(cls, gold: int, predicted: int, correct: int) -> "LabelScores":
        """Compute the percentages from the numbers of gold, predicted and correct items."""
        precision = percent(correct, predicted)
        recall = percent(correct, gold)
        f1 = percent(2 * correct, gold + predicted)
        return cls(gold, predicted, correct, precision, recall, f1)


@dataclass(frozen=True)
class WordScores:
    """Token scores on a part of the words."""

    tokens: int
    accuracy: float
    token_f1: float


@dataclass(frozen=True, kw_only=True)
class Scores:
    """Every score, in percent. A score that does not apply to the task is `None`."""

    accuracy: float
    token_precision: float
    token_recall: float
    token_f1: float
    span_precision: float | None
    span_recall: float | None
    span_f1: float | None
    outside_precision: float | None
    invalid_transitions: int | None
    """The number in the predictions, under the gold labels' scheme."""
    seen: WordScores | None
    unseen: WordScores | None
    """Words that training did not have; `None` if those are unknown, or there is no such word."""
    sentences: int
    tokens: int
    """The number of tokens with a gold label."""
    outside: str | None
    scheme: str | None
    labels: dict[str, LabelScores]
    """Token scores by label, the most frequent first."""
    span_types: dict[str, LabelScores]
    signature: str
    """How the scores were computed."""

    def __repr__(self) -> str:
        spans = "" if self.span_f1 is None else f"span_f1 {self.span_f1:.1f}, "
        return (
            f"<Scores: {spans}token_f1 {self.token_f1:.1f}, accuracy {self.accuracy:.1f}, "
            f"on {self.tokens:,} tokens>"
        )

    def to_dict(self) -> dict[str, Any]:
        """Give the fields as strict JSON values."""
        return asdict(self)


def percent(numerator: int, denominator: int) -> float:
    """Compute 100 · numerator / denominator, where 0 / 0 is 0."""
    return 100 * numerator / denominator if denominator else 0.0


def deciding_metric(scheme: Scheme | None, outside: str | None) -> Metric:
    """Choose span F1 for spans, token F1 where there is an outside label, and else accuracy."""
    if scheme is not None:
        return "span_f1"
    return "accuracy" if outside is None else "token_f1"


def sentence_counts(
    gold: Sequence[Sentence], predicted: Guesses, metric: Metric, *, outside: str | None
) -> NDArray[np.int64]:
    """Count a metric's numerator and denominator in each sentence.

    With c correct, g gold and p predicted items, precision is c / p, recall is c / g and F1 is
    2c / (g + p). Items are spans, or tokens whose label is not `outside` (any, for accuracy).

    Returns:
        The counts [sentences, 2]. The score is `percent` of their sums.
    """
    _check_lengths(gold, predicted)
    counts = np.zeros((len(gold), 3), dtype=np.int64)
    ignored = None if metric == "accuracy" else outside
    for index, (sentence, guesses) in enumerate(zip(gold, predicted, strict=True)):
        if metric == "span_f1":
            wanted, found = _span_sets(sentence, guesses)
            counts[index] = len(wanted), len(found), len(wanted & found)
        else:
            counts[index] = _token_counts(zip(sentence.labels, guesses, strict=True), ignored)
    in_gold, in_predicted, correct = counts.T
    if metric in ("token_f1", "span_f1"):
        return np.column_stack([2 * correct, in_gold + in_predicted])
    return np.column_stack([correct, in_predicted if metric == "token_precision" else in_gold])


def evaluate(
    gold: Sequence[Sentence],
    predicted: Guesses,
    *,
    outside: str | None,
    scheme: Scheme | None,
    spelling: Spelling = STANDARD,
    known_words: Container[str] | None = None,
) -> Scores:
    """Score predictions against gold. Tokens whose gold label is `None` are not scored.

    Args:
        gold: The sentences, with labels in the standard spelling.
        predicted: The labels of each, in the standard spelling too.
        outside: The label that marks nothing.
        scheme: The scheme of the gold labels, or `None` if they mark no spans.
        spelling: The spelling in which the result names labels and the scheme.
        known_words: The words of training, for the scores on seen and unseen words.
    """
    _check_lengths(gold, predicted)
    predicted = in_case_of_gold(gold, predicted)
    seen: Pairs = []
    unseen: Pairs = []
    for sentence, guesses in zip(gold, predicted, strict=True):
        for token, label, guess in zip(sentence.tokens, sentence.labels, guesses, strict=True):
            if label is not None:
                is_seen = known_words is None or token in known_words
                group = seen if is_seen else unseen
                group.append((label, guess))
    pairs = seen + unseen
    labels = _scores_by_name(
        Counter(label for label, _ in pairs),
        Counter(guess for _, guess in pairs),
        Counter(label for label, guess in pairs if label == guess),
    )
    tokens = _micro(row for label, row in labels.items() if label != outside)
    span_types = _span_table(gold, predicted) if scheme else {}
    all_spans = _micro(span_types.values())
    signature = f"average:micro|outside:{outside or 'none'}|"
    if scheme:
        by_offsets = any(isinstance(guesses, Laid) for guesses in predicted)
        reading = "offsets" if by_offsets else "conlleval"
        signature += f"scheme:{spelling.name(scheme)}|spans:{reading}"
    else:
        signature += "scheme:plain"
    return Scores(
        accuracy=_micro(labels.values()).recall,
        token_precision=tokens.precision,
        token_recall=tokens.recall,
        token_f1=tokens.f1,
        span_precision=all_spans.precision if scheme else None,
        span_recall=all_spans.recall if scheme else None,
        span_f1=all_spans.f1 if scheme else None,
        outside_precision=labels[outside].precision if outside in labels else None,
        invalid_transitions=sum(map(scheme.invalid, predicted)) if scheme else None,
        seen=None if known_words is None else _word_scores(seen, outside),
        unseen=_word_scores(unseen, outside),
        sentences=len(gold),
        tokens=len(pairs),
        outside=outside,
        scheme=spelling.name(scheme) if scheme else None,
        labels={spelling.shown(label): row for label, row in labels.items()},
        span_types=span_types,
        signature=signature,
    )


def _token_counts(pairs: Iterable[tuple[str | None, str]], outside: str | None) -> list[int]:
    """Count the gold, the predicted and the correct labels other than `outside`."""
    gold = predicted = correct = 0
    for label, guess in pairs:
        if label is not None:
            gold += label != outside
            predicted += guess != outside
            correct += label == guess != outside
    return [gold, predicted, correct]


def _span_sets(sentence: Sentence, guesses: Sequence[str]) -> tuple[set[Extent], set[Extent]]:
    """Give the gold and the predicted spans: by their offsets in a document, or else by tokens."""
    if sentence.origin and isinstance(guesses, Laid):
        return extents_of(sentence.origin.spans), extents_of(guesses.spans)
    scored: Sequence[str | None] = guesses
    if None in sentence.labels:
        scored = [label and guess for label, guess in zip(sentence.labels, guesses, strict=True)]
    return set(spans(sentence.labels)), set(spans(scored))


def _span_table(gold: Sequence[Sentence], predicted: Guesses) -> dict[str, LabelScores]:
    pairs = list(map(_span_sets, gold, predicted))
    return _scores_by_name(
        Counter(type_ for wanted, _ in pairs for *_, type_ in wanted),
        Counter(type_ for _, found in pairs for *_, type_ in found),
        Counter(type_ for wanted, found in pairs for *_, type_ in wanted & found),
    )


def _scores_by_name(
    gold: Counter[str], predicted: Counter[str], correct: Counter[str]
) -> dict[str, LabelScores]:
    """Score each label or type from its counts, the most frequent in gold first."""
    names = sorted(gold | predicted, key=lambda name: (-gold[name], name))
    return {n: LabelScores.from_counts(gold[n], predicted[n], correct[n]) for n in names}


def _micro(table: Iterable[LabelScores]) -> LabelScores:
    """Score the summed counts of some rows."""
    rows = list(table)
    return LabelScores.from_counts(
        sum(row.gold for row in rows),
        sum(row.predicted for row in rows),
        sum(row.correct for row in rows),
    )


def _word_scores(pairs: Pairs, outside: str | None) -> WordScores | None:
    if not pairs:
        return None
    everything = LabelScores.from_counts(*_token_counts(pairs, None))
    inside = LabelScores.from_counts(*_token_counts(pairs, outside))
    return WordScores(everything.gold, everything.recall, inside.f1)


def in_case_of_gold(gold: Sequence[Sentence], predicted: Guesses) -> Guesses:
    """Respell predicted labels that differ from gold's only in letter case, and warn of it."""
    mapping = case_mapping(set(chain.from_iterable(predicted)), set(count_labels(gold)))
    if not mapping:
        return predicted
    logger.warning(
        "the predicted labels differ from the gold labels in case, so %s is read as %s",
        *min(mapping.items()),
    )
    types = {split_label(old)[1]: split_label(new)[1] for old, new in mapping.items()}

    def mapped(guesses: Sequence[str]) -> Sequence[str]:
        labels = [mapping.get(guess, guess) for guess in guesses]
        if not isinstance(guesses, Laid):
            return labels
        return Laid(labels, [replace(s, label=types.get(s.label, s.label)) for s in guesses.spans])

    return list(map(mapped, predicted))


def _check_lengths(gold: Sequence[Sentence], predicted: Guesses) -> None:
    if len(gold) != len(predicted):
        raise AuxtagError(f"expected predictions for {len(gold)} sentences; got {len(predicted)}")
    for number, (sentence, guesses) in enumerate(zip(gold, predicted, strict=True), 1):
        if len(sentence.tokens) != len(guesses):
            raise AuxtagError(
                f"sentence {number}: expected {len(sentence.tokens)} predicted labels, "
                f"one a token; got {len(guesses)}"
            )
