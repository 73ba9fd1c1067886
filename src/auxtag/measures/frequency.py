"""How much a task's labels tell about word frequency (Martínez Alonso & Plank 2017, §4.4)."""

import logging
from collections.abc import Sequence

import numpy as np

from auxtag.data.corpus import Sentence, count_words

logger = logging.getLogger(__name__)

_FOLDS = 10


def frequency_r2(sentences: Sequence[Sentence]) -> float | None:
    """Compute R² of a ridge regression from a token's label trigram to ln(count of its word).

    The previous, own and next label are each one-hot. The result is the mean over ten
    consecutive folds, or `None` where there is too little text for that.
    """
    from scipy import sparse
    from scipy.sparse.linalg import cg

    counts = count_words(sentences)
    ids: dict[str | None, int] = {None: 0}  # A sentence's edge is like an unlabelled neighbour.
    trigrams = []
    frequencies = []
    for sentence in sentences:
        padded = [0, *(ids.setdefault(label, len(ids)) for label in sentence.labels), 0]
        for i, token in enumerate(sentence.tokens):
            if padded[i + 1]:
                trigrams.append(padded[i : i + 3])
                frequencies.append(counts[token])

    targets = np.log(frequencies)
    if any(len(set(fold)) < 2 for fold in np.array_split(targets, _FOLDS)):
        logger.warning(
            "no label-frequency R²: each of %d folds of the training split needs words that "
            "differ in frequency",
            _FOLDS,
        )
        return None
    # The last feature is the intercept, which alone has no penalty.
    label_columns = np.array(trigrams) + len(ids) * np.arange(3)
    intercept_column = np.full(len(targets), 3 * len(ids))
    hot = np.c_[label_columns, intercept_column]
    row_starts = np.arange(0, hot.size + 1, 4)
    features = sparse.csr_array((np.ones(hot.size), hot.ravel(), row_starts))
    penalty = sparse.diags_array(np.r_[np.ones(3 * len(ids)), 0])
    shares = []
    for fold in np.array_split(np.arange(len(targets)), _FOLDS):
        rest = np.delete(np.arange(len(targets)), fold)
        seen = features[rest]
        weights, _ = cg(seen.T @ seen + penalty, seen.T @ targets[rest], rtol=1e-8)
        errors = features[fold] @ weights - targets[fold]
        shares.append(np.mean(errors**2) / targets[fold].var())
    return float(1 - np.mean(shares))
