"""The `stats` verb."""

from auxtag.formats.corpora import SourceLike, read_corpus
from auxtag.measures.label_stats import LabelStats, label_stats


def stats(
    source: SourceLike,
    *,
    r2: bool = False,
    keep_docstart: bool = False,
    outside: str | None = None,
    encoding: str = "utf-8",
) -> LabelStats:
    """Measure a corpus's label distribution.

    Args:
        source: A file, a folder of splits, or data in memory. Its splits are pooled.
        r2: Whether to fit the label-frequency regression on the training split too.
        keep_docstart: Whether each `-DOCSTART-` row counts as a sentence, as in the paper.
        outside: The label that marks nothing, or `"none"`. By default it is found from the labels.
        encoding: The encoding of the files.
    """
    corpus = read_corpus(source, outside=outside, encoding=encoding, keep_docstart=keep_docstart)
    return label_stats(corpus, r2=r2)
