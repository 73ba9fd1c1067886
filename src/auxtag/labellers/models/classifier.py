"""A Hugging Face token classifier as a labeller.

It is read as a teacher is: a sentence at a time, in windows, and by each word's first piece.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import TypeAlias

from auxtag.data.corpus import Tokens
from auxtag.data.document import Document
from auxtag.exceptions import AuxtagError
from auxtag.labellers.base import Labeller
from auxtag.runtime.rules import Offsets, shape_of
from auxtag.runtime.schemes import Extent, spans, split_label
from auxtag.runtime.screening import screened
from auxtag.runtime.tokeniser import ATOMS, Cut

Classify: TypeAlias = Callable[[Sequence[Tokens]], list[str]]
"""Gives the label of each word of some sentences, all in one list."""


def claims(name: str) -> bool:
    """Take any name, since only the hub can tell whether it has that model."""
    return True


def load(name: str) -> Labeller:
    """Open a token classifier, from a folder or by its name on the hub, as a labeller."""
    from auxtag.nn.devices import find_device
    from auxtag.nn.pretrained import hub
    from auxtag.nn.pretrained.frozen import FrozenEncoder

    hub.logger.addFilter(_is_about_loading)
    try:
        described = hub.describe(name)
    finally:
        hub.logger.removeFilter(_is_about_loading)
    if not described.head_labels:
        raise AuxtagError(
            f"{name}: has no head that labels tokens; give a token classifier such as "
            "dslim/bert-base-NER, a spaCy pipeline or an auxtag model"
        )
    labels = hub.load(described).model.config.id2label
    encoder = FrozenEncoder(described)
    device = find_device("auto", for_encoder=True)

    def classify(sentences: Sequence[Tokens]) -> list[str]:
        chances = encoder.states(sentences, device)[:, described.width :]
        return [_with_prefix(labels[number]) for number in chances.argmax(axis=1).tolist()]

    return partial(_label, classify)


def _is_about_loading(notice: logging.LogRecord) -> bool:
    """Leave out the notice on what training does with a classifier."""
    return "--tune-encoder" not in notice.msg


def _with_prefix(label: str) -> str:
    """Make each run of a label that has no prefix one span."""
    if label in ("O", "o"):
        return label
    _, type_ = split_label(label)
    return label if type_ else f"I-{label}"


def _label(classify: Classify, documents: Sequence[Document]) -> Iterator[Document]:
    for document in documents:
        cuts, _ = screened(document.text, ATOMS)
        sentences = [_words(cut) for cut in cuts]
        labels = iter(classify([sentence.tokens for sentence in sentences]))
        extents: list[Extent] = []
        for _, offsets in sentences:
            sentence_labels = list(islice(labels, len(offsets)))
            for first, stop, type_ in spans(sentence_labels):
                start, _ = offsets[first]
                _, end = offsets[stop - 1]
                extents.append((start, end, type_))
        yield document.with_spans(_joined(extents, document.text))


def _joined(extents: Sequence[Extent], text: str) -> list[Extent]:
    """Join spans of one type that meet at a sign.

    A model that was trained with `J.` as one word may begin a span at each of its pieces.
    """
    joined: list[Extent] = []
    for start, end, type_ in extents:
        if joined:
            _, last_end, last_type = joined[-1]
            meets = last_end == start and last_type == type_
            if meets and not text[start - 1 : start + 1].isalnum():
                start, _, _ = joined.pop()
        joined.append((start, end, type_))
    return joined


def _words(atoms: Cut) -> Cut:
    """Join the letters and digits that touch, as in `McDonald` and `A320`."""
    words: list[str] = []
    offsets: Offsets = []
    for atom, (start, end) in zip(*atoms, strict=True):
        if offsets:
            word_start, word_end = offsets[-1]
            seam = words[-1][-1:] + atom[:1]
            if word_end == start and set(shape_of(seam)) <= set("a0m"):
                words[-1] += atom
                offsets[-1] = word_start, end
                continue
        words.append(atom)
        offsets.append((start, end))
    return Cut(tuple(words), offsets)
