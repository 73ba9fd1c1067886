"""Labels that more likely come from a wrong column, a header row or a slip than from a task."""

import logging
import re
from collections import Counter
from itertools import groupby

from auxtag.data.corpus import Corpus
from auxtag.data.labels import count_labels
from auxtag.data.respelling import standardised
from auxtag.runtime.schemes import split_label
from auxtag.runtime.spellings import STANDARD, count_nested, has_spans

logger = logging.getLogger(__name__)

_OTHER_SPELLING = re.compile(r"[BI][^\w-].+|[BI]_.+|.+[\W_][BI]")
_NO_LABEL = {"-", "_"}
"""What marks an unlabelled token among spans. spaCy writes the first, and auxtag the second."""


def checked(corpus: Corpus, *, as_io: bool = False) -> Corpus:
    """Turn the marks of unlabelled tokens into `None`, and warn of labels that look odd.

    Every command passes its labels through here, so that all of them say the same.

    Args:
        corpus: Its labels are as the source wrote them.
        as_io: Whether each run of one label is read as a span.
    """
    counts = count_labels(corpus.sentences)
    marks = marks_of_no_label(counts, corpus.outside)
    if marks:
        logger.warning(
            "%s: %d tokens have %s among span labels, and count as unlabelled: they are neither "
            "learnt nor scored; write %s if they are outside any span",
            *(corpus.name, sum(map(counts.__getitem__, marks)), " or ".join(map(repr, marks))),
            corpus.outside,
        )
        corpus = corpus.relabelled(lambda labels: [None if a in marks else a for a in labels])
    if counts:
        standard = standardised(corpus, as_io=as_io)
        _warn_of_odd_labels(standard, count_labels(standard.sentences))
        if standard.spelling.has_brackets:
            _warn_of_nesting(corpus)
        elif standard.spelling == STANDARD and not has_spans(counts):
            _mention_io(corpus)
    return corpus


def marks_of_no_label(counts: Counter[str], outside: str | None) -> list[str]:
    """Find the labels that mean "unlabelled": `-` and `_`, beside spans and an outside label."""
    marks = sorted((counts.keys() & _NO_LABEL) - {outside})
    return marks if marks and outside in counts and has_spans(counts.keys() - {outside}) else []


def _warn_of_nesting(corpus: Corpus) -> None:
    nested = sum(count_nested(sentence.labels) for sentence in corpus.sentences)
    if nested:
        logger.warning("%s: %d spans lie inside others, and are left out", corpus.name, nested)


def _mention_io(corpus: Corpus) -> None:
    """Suggest `--scheme IO` if plain labels often come in runs, as the types of names do."""
    if corpus.outside is None:
        return
    runs = (run for sentence in corpus.sentences[:1000] for run in groupby(sentence.labels))
    is_long = [len(list(run)) > 1 for label, run in runs if label not in (None, corpus.outside)]
    if 5 * sum(is_long) > len(is_long):
        logger.info(
            "%s: the labels have no prefixes such as B-, so they are scored as tokens; with "
            "--scheme IO, score and train take each run of one label as a span",
            corpus.name,
        )


def _warn_of_odd_labels(corpus: Corpus, counts: Counter[str]) -> None:
    """Warn of the first sign of a wrong column, a slip in spelling or a header row."""
    inside = counts.keys() - {corpus.outside, "-X-"}  # -X- fills the columns of -DOCSTART- rows.
    plain = sorted(label for label in inside if not split_label(label)[1])
    first = corpus.sentences[0]
    sample = corpus.sentences[:200]
    pairs = {(t, a) for s in sample for t, a in zip(s.tokens, s.labels, strict=True) if a}
    spelt_alike = {label for token, label in pairs if label[:3].lower() == token[:3].lower()}
    misspelt = [label for label in plain if _OTHER_SPELLING.fullmatch(label)]
    types = {split_label(label)[1] for label in inside}
    spellings = Counter(type_.lower() for type_ in types)
    twins = sorted(type_ for type_ in types if spellings[type_.lower()] > 1)
    if len(spelt_alike) >= 20 and 2 * len(spelt_alike) > len({label for _, label in pairs}):
        logger.warning(
            "%s: its %d labels look like words, so this is likely a column of words or lemmas; "
            "name the column of labels, as in FILE:COLUMN",
            *(corpus.name, len(counts)),
        )
    elif plain and 2 * len(plain) < len(inside):
        logger.warning(
            "%s: the labels mark spans, but these have no prefix such as B- and count as "
            "outside any span: %s",
            *(corpus.name, ", ".join(map(repr, plain[:5]))),
        )
    elif 2 * len(misspelt) > len(inside):
        logger.warning(
            "%s: labels such as %r are read as plain ones; if they mark spans, spell them as in "
            "B-PER and I-PER",
            *(corpus.name, misspelt[0]),
        )
    elif twins:
        logger.warning(
            "%s: these kinds of span differ only in case, and count as different: %s",
            *(corpus.name, ", ".join(twins[:6])),
        )
    elif counts[first.labels[0] or ""] == 1 and counts.total() > 10 * len(counts):
        logger.warning(
            "%s: only the first token, %r, has the label %r; if that row is a header, remove it "
            "or call its columns token and label",
            *(corpus.name, first.tokens[0], first.labels[0]),
        )
