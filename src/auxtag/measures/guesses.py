"""What a tagger makes of gold sentences, when it is given only what its users would give it."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

from auxtag.data.corpus import Origin, Sentence
from auxtag.data.document import Document
from auxtag.data.labels import count_kinds
from auxtag.data.views import placed
from auxtag.runtime.schemes import IOB2, split_label
from auxtag.runtime.spans import Span, outermost

if TYPE_CHECKING:
    from auxtag.runtime.tagging import Tagging


class Laid(list[str]):
    """The labels that a document's predicted spans give one of its sentences.

    The labels serve the token scores. Span scores compare the offsets of `spans`.
    """

    def __init__(self, labels: Iterable[str], spans: Sequence[Span]) -> None:
        super().__init__(labels)
        self.spans = spans


def guess(
    tagger: "Tagging", gold: Sequence[Sentence], task: str, *, whole: bool = True
) -> list[Sequence[str]]:
    """Predict the labels of each sentence, in the standard spelling.

    A sentence of a column file is tagged as its tokens. A document is tagged as its bare text, and
    its spans are laid on the sentences afterwards. Spans of a type that only rules give are left
    out if gold has none, since it cannot say whether they are right.

    Args:
        tagger: The tagger, which cuts the texts in its own way.
        gold: The sentences. Only their tokens or their texts reach the tagger.
        task: The name of one of the tagger's tasks.
        whole: Whether a document's text outside these sentences is read too, which takes longer.
    """
    labelling = tagger._tasks[task]
    unjudged = {rule.label for rule in labelling.rules if rule.is_new}
    if unjudged:
        unjudged -= count_kinds(gold, has_spans=True).keys()
    tokens = [sentence.tokens for sentence in gold if not sentence.origin]
    tagged = tagger._predict(tokens, [task], False)[task].labels
    by_tokens = (labelling.spelling.read(labels, labelling.outside) for labels in tagged)
    if unjudged:
        by_tokens = (_without(unjudged, labels, labelling.outside) for labels in by_tokens)

    origins = [sentence.origin for sentence in gold if sentence.origin]
    grouped: dict[Document, list[Origin]] = {}
    for origin in origins:
        grouped.setdefault(origin.document, []).append(origin)
    texts = [document.text if whole else _shares(own) for document, own in grouped.items()]
    found = tagger._spans(texts, task, tagger._tokeniser, confidence=False)
    found = [[span for span in spans if span.label not in unjudged] for spans in found]
    by_text = iter(laid_on(origins, dict(zip(grouped, found, strict=True))))
    return [next(by_text if sentence.origin else by_tokens) for sentence in gold]


def laid_on(origins: Iterable[Origin], found: Mapping[Document, Sequence[Span]]) -> list[Laid]:
    """Give each sentence the spans that were found in its document and can be judged.

    A span can be judged if it touches a stretch whose labels are known.
    """
    laid = []
    for document, group in groupby(origins, lambda origin: origin.document):
        own = list(group)
        known = None if document.reviewed is None else document.known
        judged = replace(document, spans=found[document], reviewed=known).gold
        in_order = sorted(own, key=lambda origin: origin.share)
        shares = [origin.share for origin in in_order]
        cuts = [origin.offsets for origin in in_order]
        by_share = dict(zip(shares, placed(judged, shares, cuts), strict=True))
        for origin in own:
            spans, parts = by_share[origin.share]
            laid.append(Laid(IOB2.encode(outermost(parts), len(origin.offsets)), spans))
    return laid


def _without(types: Container[str], labels: Sequence[str], outside: str | None) -> list[str]:
    """Replace the labels of these types with the outside label."""
    outside = outside or IOB2.outside
    return [outside if split_label(label)[1] in types else label for label in labels]


def _shares(origins: Sequence[Origin]) -> str:
    """Give a document's text with line ends in place of all but these sentences."""
    text = origins[0].document.text
    pieces = []
    done = 0
    for start, end in sorted({origin.share for origin in origins}):
        pieces += ["\n" * (start - done), text[start:end]]
        done = end
    return "".join(pieces)
