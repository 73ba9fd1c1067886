"""How much of a corpus a file of word vectors covers."""

from auxtag.data.corpus import Corpus
from auxtag.formats.vectors import Vectors


def coverage(vectors: Vectors, corpus: Corpus) -> dict[str, float]:
    """Measure the percentage of tokens that have a vector.

    Returns:
        That of the training `tokens`, of their distinct `words`, and of the `unseen_tokens` of dev
        and test.
    """
    tokens = [token for sentence in corpus.train for token in sentence.tokens]
    words = set(tokens)
    unseen = (t for sentence in corpus.dev + corpus.test for t in sentence.tokens if t not in words)
    groups = {"tokens": tokens, "words": words, "unseen_tokens": unseen}
    return {name: vectors.coverage(group) for name, group in groups.items()}


def describe_coverage(vectors: Vectors, corpus: Corpus) -> str:
    """Put `coverage` into a sentence for users."""
    count, width = vectors.table.shape
    covered = coverage(vectors, corpus)
    return (
        f"{count:,} vectors of {width} cover {covered['tokens']:.1f}% of the training tokens, "
        f"{covered['words']:.1f}% of their distinct words, and {covered['unseen_tokens']:.1f}% of "
        "the dev and test tokens that training lacks"
    )
