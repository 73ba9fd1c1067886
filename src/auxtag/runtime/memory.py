"""Document memory: a word leans towards the types that it has elsewhere in its text.

A long text is remembered one *context* at a time: a run of its sentences that depends on that text
alone. So a span does not depend on what else is in the batch.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise, starmap
from typing import TypeVar

import numpy as np

from .arrays import Floats, Indices
from .ragged import Ragged
from .streaming import chunks
from .vocabulary import distinct_words

T = TypeVar("T")

WEIGHT = 1.0
"""What a type's score gains where the word is sure to have that type in all its other places.

More helps some corpora a little, but costs points after noisy labels.
"""
CONTEXT_TOKENS = 4000
"""A context ends with the sentence that brings it to this size."""


def in_contexts(
    sentences: Iterable[T], size: Callable[[T], int], text_of: Callable[[T], Hashable]
) -> Iterator[tuple[list[T], list[int]]]:
    """Divide sentences into batches that keep each context whole.

    Args:
        sentences: The sentences, of which those of one text are adjacent.
        size: Counts a sentence's tokens.
        text_of: Gives what the sentences of one text share.

    Returns:
        Each batch, with the number of each sentence's context.
    """
    texts = (own for _, own in groupby(sentences, text_of))
    contexts = chain.from_iterable(
        chunks(own, size, first=CONTEXT_TOKENS, largest=CONTEXT_TOKENS) for own in texts
    )
    for batch in chunks(contexts, lambda context: sum(map(size, context))):
        numbers = [number for number, context in enumerate(batch) for _ in context]
        yield list(chain.from_iterable(batch)), numbers


def whole_contexts(
    sentences: Sequence[Sequence[str]], contexts: Sequence[int], *, tokens: int
) -> Iterator[slice]:
    """Divide a batch into parts of about so many tokens, between its contexts."""
    starts = np.cumsum([0, *map(len, sentences)])
    openings = np.flatnonzero(np.diff(contexts, prepend=-1))
    _, first_of_each_part = np.unique(starts[openings] // tokens, return_index=True)
    firsts = openings[first_of_each_part]
    return starmap(slice, pairwise([*firsts.tolist(), len(sentences)]))


def same_words(words: Sequence[str], sentences: Ragged, contexts: Sequence[int]) -> Indices:
    """Give one number to the tokens of a context that are the same word in lower case.

    Args:
        words: The distinct words.
        sentences: Each token's place in `words`.
        contexts: The number of each sentence's context.
    """
    _, lowered = distinct_words([list(map(str.lower, words))])
    token_contexts = np.repeat(contexts, sentences.lengths)
    token_words = lowered.values[sentences.values]
    _, groups = np.unique(token_contexts * len(words) + token_words, return_inverse=True)
    return groups


def elsewhere(scores: Floats, types: Floats, groups: Indices) -> Floats:
    """Find the mean chance of each label's type among the other tokens of each token's group.

    Args:
        scores: The scores [tokens, labels], whose softmax gives the chances.
        types: A table [types, labels] with 1 where a label has the type. The outside has none.
        groups: A number from 0 for each token.

    Returns:
        The chances [tokens, labels], with zeros for a token that is alone in its group.
    """
    weights = scores.T.copy()  # Sums over labels are faster with each label's numbers in a row.
    weights -= weights.max(axis=0)
    np.exp(weights, out=weights)
    chances = types @ weights / weights.sum(axis=0)
    others = np.maximum(1, np.bincount(groups) - 1).astype(np.float32)[groups]
    for own in chances:
        totals = np.bincount(groups, own).astype(np.float32)
        own[:] = (totals[groups] - own) / others
    return np.asarray(chances.T @ types)
