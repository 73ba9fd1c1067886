"""More text for a teacher to label, where the user has little.

It is the labelled sentences, with some words replaced by those that the encoder holds for similar.
It need not make sense, since the teacher labels it anew.
"""

import random
from collections.abc import Sequence

import numpy as np

from auxtag.data.corpus import Sentence, Tokens
from auxtag.nn.pretrained.pieces import pieces_of
from auxtag.runtime.lookups.pieces import Pieces
from auxtag.spec.config import EncoderName

_NEIGHBOURS = 40
# The chances that a word is replaced, within a span and outside one.
_IN_SPANS = 0.5
_OUTSIDE = 0.2
_SHORTEST = 4
"""A shorter word in lower case mostly carries grammar, and stays."""
_WORDS_AT_ONCE = 256


def invented(
    sentences: Sequence[Sentence], encoder: EncoderName, *, outside: str | None, copies: int
) -> list[Tokens]:
    """Make variants of each sentence. They depend on it alone, so folds share them.

    Args:
        sentences: The labelled sentences.
        encoder: Its word pieces say which words are similar.
        outside: The label that marks nothing. Words that have it are replaced less often.
        copies: The number of variants of each sentence.
    """
    tokens = {token for sentence in sentences for token in sentence.tokens if token.isalpha()}
    words = sorted(word for word in tokens if len(word) >= _SHORTEST or word[0].isupper())
    similar = _neighbours(words, pieces_of(encoder))
    variants = []
    for copy in range(copies):
        for sentence in sentences:
            rng = random.Random(ascii((copy, sentence.tokens)))
            variant = []
            for token, label in zip(sentence.tokens, sentence.labels, strict=True):
                chance = _OUTSIDE if label in (outside, None) else _IN_SPANS
                is_replaced = similar.get(token) and rng.random() < chance
                variant.append(rng.choice(similar[token]) if is_replaced else token)
            variants.append(tuple(variant))
    return variants


def _neighbours(words: Sequence[str], pieces: Pieces) -> dict[str, list[str]]:
    """Find the whole words among the pieces that are nearest to each word, in its letter case."""
    written = (pieces.keys.decode([row]).strip() for row in range(len(pieces.table)))
    spelt = sorted({word for word in written if word.isalpha() and len(word) >= _SHORTEST - 1})
    _, piece_counts = pieces.rows(spelt)
    whole = np.array(spelt, object)[piece_counts == 1]
    found = {}
    for is_capital in (False, True):
        offered = [word for word in whole if word[0].isupper() == is_capital] or list(whole)
        own = [word for word in words if word[0].isupper() == is_capital]
        vectors = pieces([offered])
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
        count = min(_NEIGHBOURS, len(offered))
        if not count:
            continue
        for start in range(0, len(own), _WORDS_AT_ONCE):
            some = own[start : start + _WORDS_AT_ONCE]
            similarities = pieces([some]) @ vectors.T
            nearest = np.argpartition(similarities, -count)[:, -count:]
            for word, places in zip(some, np.sort(nearest), strict=True):
                found[word] = [offered[place] for place in places]
    return found
