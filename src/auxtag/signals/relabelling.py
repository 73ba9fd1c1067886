"""Coarser views of the main task's own labels."""

from auxtag.data.corpus import Corpus, Sentence
from auxtag.data.labels import count_labels
from auxtag.exceptions import AuxtagError
from auxtag.formats.plumbing.tables import read_table
from auxtag.runtime.schemes import Scheme, detect_scheme, spans, split_label
from auxtag.signals.request import Labeller, Request


def contains(request: Request, corpus: Corpus) -> Labeller:
    """Label each sentence with whether it has some label or span type (Cheng et al. 2015).

    If the request names none, any label but the outside one counts.
    """
    labels = count_labels(corpus.sentences).keys()
    if request.variant:
        wanted = {label for label in labels if request.variant in (label, split_label(label)[1])}
    else:
        wanted = labels - {corpus.outside} if corpus.outside else set()
    if not wanted:
        names = sorted({split_label(label)[1] or label for label in labels} - {corpus.outside})
        more = ", ..." if len(names) > 30 else ""
        raise AuxtagError(
            f"contains needs a label of {corpus.name}, as in contains:LABEL; give one of "
            f"{', '.join(names[:30])}{more}"
        )

    def label(sentence: Sentence) -> list[str | None]:
        answer: str | None
        if wanted.intersection(sentence.labels):
            answer = "yes"
        elif None in sentence.labels:
            answer = None
        else:
            answer = "no"
        return [answer] + [None] * (len(sentence.tokens) - 1)

    return label


def boundaries(_: Request, corpus: Corpus) -> Labeller:
    """Label the same spans in IOB2, all with one type."""
    if detect_scheme((sentence.labels for sentence in corpus.train), corpus.outside) is None:
        raise AuxtagError(f"boundaries needs span labels such as B-PER; {corpus.name} has none")

    def label(sentence: Sentence) -> list[str | None]:
        untyped = [(start, end, "span") for start, end, _ in spans(sentence.labels)]
        spelt = Scheme("IOB2").encode(untyped, len(sentence.tokens))
        return [old and new for old, new in zip(sentence.labels, spelt, strict=True)]

    return label


def coarse(request: Request, corpus: Corpus) -> Labeller:
    """Map labels through a table whose rows name a whole label, or a span type with any prefix."""
    table: dict[str, str] = {}
    for place, cells in read_table(request.source):
        pair = [cell for cell in cells if cell]
        if len(pair) != 2:
            raise AuxtagError(
                f"{place}: expected a label and its coarser label; got {cells!r:.80}. Remove any "
                "title row and further columns"
            )
        fine, coarser = pair
        if table.setdefault(fine, coarser) != coarser:
            raise AuxtagError(f"{place}: {fine} is already mapped to {table[fine]}")
    if corpus.outside:
        table.setdefault(corpus.outside, corpus.outside)
    mapping = {
        label: table.get(label) or table.get(split_label(label)[1])
        for label in count_labels(corpus.sentences)
    }
    missing = sorted(label for label, new in mapping.items() if new is None)
    if missing:
        raise AuxtagError(
            f"{request.source.name}: has no row for {len(missing)} labels of {corpus.name}, "
            f"such as {', '.join(missing[:5])}; add them, in its first column"
        )
    return lambda sentence: [label and mapping[label] for label in sentence.labels]
