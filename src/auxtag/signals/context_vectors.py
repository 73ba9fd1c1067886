"""Vectors from unlabelled text: each word's neighbours, its spelling, and its use of capitals."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from auxtag.data.corpus import Tokens
from auxtag.runtime.features import lowered, shapes
from auxtag.runtime.keys import as_keys
from auxtag.runtime.lookups.base import SCALE
from auxtag.runtime.lookups.contexts import Contexts
from auxtag.signals.svd import leading_vectors, pair_counts, positive_information

WIDTH = 128
MOST_WORDS = 50_000


def learn_contexts(sentences: Sequence[Tokens], least_count: int = 1) -> Contexts:
    """Learn vectors by an SVD of the positive pointwise mutual information of words and contexts.

    A word's contexts are the word at each of two places on either side, the shapes of it and its
    two neighbours, and its runs of four letters. A word seen under `least_count` times gets none.
    """
    forms = {"": 0}  # which stands between sentences
    tokens = (token for sentence in sentences for token in ("", *sentence))
    text = np.array([forms.setdefault(token, len(forms)) for token in tokens] + [0])

    def viewed(
        view: Callable[[Iterable[str]], Iterable[str]],
    ) -> tuple[NDArray[np.int64], list[str]]:
        """Give the number of each token's value under a view, and the distinct values."""
        values: dict[str, int] = {}
        by_form = np.array([values.setdefault(value, len(values)) for value in view(forms)])
        return by_form[text], list(values)

    words, spellings = viewed(lowered)
    shaped, _ = viewed(shapes)
    word_counts = np.bincount(words)
    kept = 1 + np.argsort(-word_counts[1:], kind="stable")[:MOST_WORDS]

    def beside(values: NDArray[np.int64], offset: int) -> Any:
        """Count the values that stand `offset` places from each kept word, in its sentence."""
        within = words > 0
        if abs(offset) >= 2:  # The token in between must be a word too.
            within &= np.roll(words, -np.sign(offset)) > 0
        neighbours = np.roll(values, -offset)
        return _counts(words[within], neighbours[within], len(spellings))[kept]

    runs: dict[str, int] = {}
    marked = (f"<{spellings[word]}>" for word in kept)
    spelt = [
        (row, runs.setdefault(word[start : start + 4], len(runs)))
        for row, word in enumerate(marked)
        for start in range(max(1, len(word) - 3))
    ]
    parts = [
        *(beside(words, d) for d in (-2, -1, 1, 2)),
        *(beside(shaped, d) for d in (-1, 0, 1)),
    ]
    rows, columns = np.array(spelt).T
    parts.append(_counts(rows, columns, len(kept)))
    vectors = leading_vectors(_information(sparse.hstack(parts)), WIDTH, seed=0, powers=4)
    vectors *= SCALE / (np.sqrt((vectors**2).mean(axis=1, keepdims=True)) + 1e-9)

    # Capitals tell something only within a sentence that is not all in capitals.
    lengths = [1 + len(sentence) for sentence in sentences]
    is_mixed = [not "".join(sentence).isupper() for sentence in sentences]
    mixed = np.repeat([*is_mixed, False], [*lengths, 1])
    telling = mixed & (np.roll(words, 1) > 0)
    capital = np.array([form[:1].isupper() for form in forms])[text]
    cases = np.column_stack(
        [np.bincount(words, telling & case)[kept] for case in (capital, ~capital)]
    )
    shares = 2 * cases / (cases.sum(axis=1, keepdims=True) + 0.5)
    is_common = word_counts[kept] >= least_count
    keys = as_keys(spellings[word] for word in kept[is_common])
    return Contexts.of(keys, np.hstack([vectors, shares])[is_common])


def _counts(rows: NDArray[np.int64], columns: NDArray[np.int64], height: int) -> Any:
    return pair_counts(rows, columns, (height, columns.max(initial=0) + 1))


def _information(counts: Any) -> Any:
    """Give rows of length 1, over the contexts that words share."""
    counts = counts.tocsc()
    words_by_context = np.diff(counts.indptr)
    shared = counts[:, words_by_context > min(1, counts.shape[0] - 1)]
    table = positive_information(shared, smoothing=0.75)
    lengths = np.sqrt(table.multiply(table).sum(axis=1) + 1e-9)
    return (sparse.diags_array(1 / lengths) @ table).tocsr().astype(np.float32)
