"""The `embed` verb: word vectors from unlabelled text."""

import logging
from collections import Counter
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from auxtag.exceptions import AuxtagError, needing_extra, needing_whole_characters
from auxtag.formats.corpora import SourceLike
from auxtag.formats.paths import user_path
from auxtag.formats.plumbing.packed import pack
from auxtag.formats.source import as_source
from auxtag.formats.unlabelled import read_unlabelled
from auxtag.formats.vectors import Vectors
from auxtag.outputs import claim_file, has_receipt, write_file
from auxtag.signals.svd import leading_vectors, pair_counts, positive_information

logger = logging.getLogger(__name__)

_POWERS = 8


def embed(
    text: SourceLike,
    *,
    method: Literal["lsa", "word2vec"] = "lsa",
    out: str | Path | None = None,
    width: int = 64,
    window: int = 2,
    min_count: int = 2,
    seed: int = 1,
    encoding: str = "utf-8",
    overwrite: bool = False,
) -> Vectors:
    """Learn vectors for the words of a text, in lower case.

    Args:
        text: Running text, or a corpus whose labels are ignored.
        method: `lsa` for an SVD of the counts of neighbouring words, or `word2vec` for skip-gram.
        out: A file for the vectors, in word2vec's text format.
        width: The dimensions of a vector.
        window: How many words on each side count as a word's context.
        min_count: How often a word must occur to get a vector.
        seed: The seed of the random numbers.
        encoding: The encoding of the files that are read.
        overwrite: Whether `out` may replace a file that `embed` did not write.

    Returns:
        The vectors, which `train` takes as `vectors=`.
    """
    if method not in ("lsa", "word2vec"):
        raise AuxtagError(f"expected the method lsa or word2vec; got {method!r}")
    if min(width, window, min_count) < 1 or seed < 0:
        raise AuxtagError("expected a width, window and min_count from 1, and a seed from 0")
    path = None if out is None else user_path(out)
    if path:
        claim_file(path, is_own=has_receipt, overwrite=overwrite)
    corpus = read_unlabelled(as_source(text, encoding))
    sentences = [[token.lower() for token in sentence.tokens] for sentence in corpus.train]
    counts = Counter(word for sentence in sentences for word in sentence)
    words = tuple(word for word, count in counts.most_common() if count >= min_count)
    if len(words) <= width:
        raise AuxtagError(
            f"{corpus.name}: only {len(words)} words occur {min_count} times or more; give more "
            f"text, or a --width under that"
        )
    logger.info("%s: %d tokens, and vectors for %d words", corpus.name, counts.total(), len(words))
    if method == "lsa":
        table = _lsa(sentences, words, width=width, window=window, seed=seed)
    else:
        with needing_extra("word2vec", "--method word2vec"):
            from gensim.models import Word2Vec
        # Skip-gram with negative sampling; one worker makes it repeatable.
        options = {"window": window, "min_count": min_count, "seed": seed, "sg": 1, "workers": 1}
        epochs = min(50, max(5, 3_000_000 // counts.total()))  # a short text needs more passes
        table = Word2Vec(sentences, vector_size=width, epochs=epochs, **options).wv[words]
    vectors = Vectors(words, table.astype(np.float32))
    if path:
        with needing_whole_characters():
            content = "".join(vectors.as_text()).encode()
        write_file(path, pack(content, path), receipt=True)
    return vectors


def _lsa(
    sentences: list[list[str]], words: tuple[str, ...], *, width: int, window: int, seed: int
) -> NDArray[np.float64]:
    """Compute U·√Σ of the positive pointwise mutual information between neighbouring words."""
    numbers = {word: number for number, word in enumerate(words)}
    gap = [""] * window
    text = np.array([numbers.get(word, -1) for sentence in sentences for word in sentence + gap])
    pairs = sparse.csr_array((len(words), len(words)))
    for distance in range(1, window + 1):
        left, right = text[:-distance], text[distance:]
        known = (left >= 0) & (right >= 0)
        pairs += pair_counts(left[known], right[known], pairs.shape)
    information = positive_information(pairs + pairs.T, smoothing=1)
    return leading_vectors(information.tocsr(), width, seed=seed, powers=_POWERS)
