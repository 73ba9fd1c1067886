"""How much a task's labels tell about word frequency (Martínez Alonso & Plank 2017, §4.4)."""

import logging
from collections.abc import Sequence

import numpy as np

from auxtag.data.corpus import Sentence, count_words

logger = logging.getLogger(__name__)

_FOLDS = 10


def frequency_r2(sentences: Sequence[Sentence]) -> float | None:
    """R² of a ridge regression from a token's label trigram to ln(count of its word).

    The previous, own and next label are each one-hot. The result is the mean over ten
    consecutive folds, or `None` where there is too little text for that.
    """
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import cross_val_score
    from sklearn.preprocessing import OneHotEncoder

    counts = count_words(sentences)
    ids: dict[str | None, int] = {None: 0}  # A sentence's edge is like an unlabelled neighbour.
    trigrams, frequencies = [], []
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
    features = OneHotEncoder().fit_transform(np.array(trigrams))
    return float(cross_val_score(Ridge(alpha=1.0), features, targets, cv=_FOLDS).mean())
