"""Labels that more likely come from a wrong column, a header row or a slip than from a task."""

import logging
import re
from collections import Counter

from auxtag.data.corpus import Corpus
from auxtag.data.schemes import split_label

logger = logging.getLogger(__name__)

_OTHER_SPELLING = re.compile(r"[BI]_.+|.+[-_][BI]")


def warn_of_odd_labels(corpus: Corpus, counts: Counter[str]) -> None:
    inside = counts.keys() - {corpus.outside, "-X-"}  # -X- fills the columns of -DOCSTART- rows.
    plain = sorted(label for label in inside if not split_label(label)[1])
    first, sample = corpus.sentences[0], corpus.sentences[:200]
    pairs = {(t, a) for s in sample for t, a in zip(s.tokens, s.labels, strict=True) if a}
    spelt_alike = {label for token, label in pairs if label[:3].lower() == token[:3].lower()}
    misspelt = [label for label in plain if _OTHER_SPELLING.fullmatch(label)]
    types = {split_label(label)[1] for label in inside}
    spellings = Counter(type_.lower() for type_ in types)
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
    elif twins := sorted(type_ for type_ in types if spellings[type_.lower()] > 1):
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
