"""The label measures of Martínez Alonso & Plank (2017, Table 1)."""

import math
from collections.abc import Collection
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

from auxtag.data.corpus import Corpus, count_words
from auxtag.data.labels import count_labels
from auxtag.data.respelling import standardised
from auxtag.measures.frequency import frequency_r2
from auxtag.runtime.schemes import detect_scheme


@dataclass(frozen=True, kw_only=True)
class LabelStats:
    """Measures of a corpus with its splits pooled. One that is undefined for it is `None`."""

    name: str
    sentences: int
    tokens: int
    ttr: float
    """Distinct words over tokens, case-sensitive."""
    labels: int
    outside_share: float | None
    """The share of the labelled tokens that have the outside label, from 0 to 1."""
    kurtosis: float | None
    entropy: float
    entropy_no_outside: float
    frequency_r2: float | None
    outside: str | None
    scheme: str | None
    label_counts: dict[str, int]
    """The most frequent first."""

    def __repr__(self) -> str:
        sizes = f"{self.sentences:,} sentences, {self.tokens:,} tokens, {self.labels:,} labels"
        return f"<LabelStats of {self.name!r}: {sizes}>"

    def to_dict(self) -> dict[str, Any]:
        """Give the fields as strict JSON values."""
        return asdict(self)


def label_stats(corpus: Corpus, *, r2: bool = False) -> LabelStats:
    """Measure a corpus's labels. With `r2`, also fit the regression for `frequency_r2`."""
    corpus = standardised(corpus)
    sentences = corpus.sentences
    outside = corpus.outside
    words = count_words(sentences)
    counts = count_labels(sentences)
    scheme = detect_scheme((sentence.labels for sentence in sentences), outside)
    by_count = sorted(counts, key=lambda label: (-counts[label], label))
    return LabelStats(
        name=corpus.name,
        sentences=len(sentences),
        tokens=words.total(),
        ttr=len(words) / words.total(),
        labels=len(counts),
        outside_share=None if outside is None else counts[outside] / counts.total(),
        kurtosis=kurtosis(counts.values()),
        entropy=entropy(counts.values()),
        entropy_no_outside=entropy([n for label, n in counts.items() if label != outside]),
        frequency_r2=frequency_r2(corpus.train) if r2 else None,
        outside=outside,
        scheme=corpus.spelling.name(scheme) if scheme else None,
        label_counts={corpus.spelling.shown(label): counts[label] for label in by_count},
    )


def entropy(counts: Collection[int]) -> float:
    """Compute Σ p ln(1 / p) over the shares p of positive counts, in nats."""
    total = sum(counts)
    return math.fsum(count / total * math.log(total / count) for count in counts)


def kurtosis(counts: Collection[int]) -> float | None:
    """Compute Fisher's m₄ / m₂² - 3 from biased central moments, or `None` for equal counts."""
    mean = fmean(counts)
    m2, m4 = (fmean((count - mean) ** power for count in counts) for power in (2, 4))
    return m4 / m2**2 - 3 if m2 else None
