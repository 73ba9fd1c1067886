"""How much of a corpus a file of word vectors covers."""

from auxtag.data.corpus import Corpus
from auxtag.formats.vectors import Vectors


def coverage(vectors: Vectors, corpus: Corpus) -> dict[str, float]:
    """In percent: of training tokens, of distinct ones, and of unseen dev and test ones."""
    tokens = [token for sentence in corpus.train for token in sentence.tokens]
    words = set(tokens)
    unseen = (t for sentence in corpus.dev + corpus.test for t in sentence.tokens if t not in words)
    groups = {"tokens": tokens, "words": words, "unseen_tokens": unseen}
    return {name: vectors.coverage(group) for name, group in groups.items()}


def describe_coverage(vectors: Vectors, corpus: Corpus) -> str:
    return (
        "{:,} vectors of {} cover {:.1f}% of the training tokens, {:.1f}% of their distinct words, "
        "and {:.1f}% of the dev and test tokens that training lacks"
    ).format(*vectors.table.shape, *coverage(vectors, corpus).values())
