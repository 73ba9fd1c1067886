"""How much two tasks have to do with each other, from their words and labels alone."""

from collections import Counter
from collections.abc import Sequence, Set

import numpy as np
from scipy import sparse, stats

from auxtag.data.corpus import Sentence


def label_information(first: Sequence[Sentence], second: Sequence[Sentence]) -> float:
    """Measure, from 0 to 1, how well a word's label in one task predicts its label in the other.

    This follows Schröder & Biemann (2020). Each word w that both tasks have adds
    c₁(w, a) · p₂(b | w) + c₂(w, b) · p₁(a | w) to a table of label pairs (a, b), whose mutual
    information is divided by its joint entropy.
    """
    counts = [_word_labels(first), _word_labels(second)]
    shared = sorted({word for word, _ in counts[0]} & {word for word, _ in counts[1]})
    if not shared:
        return 0.0
    a, b = (_by_word(count, shared) for count in counts)
    word_weights = sparse.diags_array(1 / a.sum(axis=1) + 1 / b.sum(axis=1))
    table = (a.T @ word_weights @ b).toarray()
    joint = stats.entropy(table.ravel())
    mutual = stats.entropy(table.sum(axis=0)) + stats.entropy(table.sum(axis=1)) - joint
    return float(np.clip(mutual / joint, 0, 1)) if joint else 0.0


def share_within(words: Sequence[str] | Set[str], known: Set[str]) -> float:
    """Give the share of `words` that are `known`, or 0 if there are no words."""
    return sum(word in known for word in words) / max(1, len(words))


def _word_labels(sentences: Sequence[Sentence]) -> Counter[tuple[str, str]]:
    return Counter(
        (token, label)
        for sentence in sentences
        for token, label in zip(sentence.tokens, sentence.labels, strict=True)
        if label
    )


def _by_word(counts: Counter[tuple[str, str]], words: Sequence[str]) -> sparse.csr_array:
    """Lay out the counts of these words as a matrix [words, labels]."""
    rows = {word: row for row, word in enumerate(words)}
    found = [(rows[word], label, n) for (word, label), n in counts.items() if word in rows]
    places, labels, numbers = zip(*found, strict=True)
    _, columns = np.unique(labels, return_inverse=True)
    return sparse.csr_array((numbers, (places, columns)))
