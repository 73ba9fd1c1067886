"""A corpus as the files of a format with offsets."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from auxtag.data.corpus import Corpus, Sentence
from auxtag.data.document import Document
from auxtag.data.labels import count_labels, find_outside
from auxtag.data.respelling import standardised
from auxtag.exceptions import needing_whole_characters
from auxtag.formats.annotated.offsets.base import Writing
from auxtag.formats.annotated.offsets.doubts import vouched_for
from auxtag.formats.annotated.offsets.joining import document_key, document_of, joined
from auxtag.formats.plumbing.lines import BLANKS
from auxtag.formats.plumbing.passage import Passage
from auxtag.formats.registry import with_offsets
from auxtag.runtime.schemes import detect_scheme, spans
from auxtag.runtime.spans import Part

logger = logging.getLogger(__name__)

_FILE_NAME = re.compile(r'[^./\\\0-\x1f<>:"|?*][^/\\\0-\x1f<>:"|?*]*')


def labelled_documents(
    sentences: Sequence[Sentence], passages: Sequence[Passage], to: str, name: str
) -> tuple[list[Document], Writing]:
    """Turn labelled tokens into documents.

    Args:
        sentences: Their labels may be plain, or spans in any scheme.
        passages: The same sentences in their file, for its text and offsets.
        to: The name of the format that they will be written in.
        name: What messages call them.

    Returns:
        The documents, and what their writer must be told about their spans.
    """
    outside = find_outside(count_labels(sentences))
    corpus = standardised(Corpus(name=name, train=tuple(sentences), outside=outside))
    labels = [sentence.labels for sentence in corpus.train]
    outside = corpus.outside
    has_labels = bool(count_labels(corpus.train).keys() - {outside})
    is_plain = has_labels and not detect_scheme(labels, outside)
    are_tags = is_plain and bool(with_offsets()[to].plain)
    if is_plain and not are_tags:
        logger.warning("%s: the labels are plain, so each becomes a span of one token", name)

    def parts(cells: Sequence[str | None]) -> list[Part]:
        if are_tags:
            return [Part(i, i + 1, label) for i, label in enumerate(cells) if label]
        tags = [(i, i + 1, label) for i, label in enumerate(cells) if label and label != outside]
        unknown = spans([None if label else "I-?" for label in cells])
        found = [Part(*extent) for extent in (tags if is_plain else spans(cells))]
        return found + [Part(first, stop, "") for first, stop, _ in unknown]

    documents = []
    for _, group in groupby(zip(passages, labels, strict=True), lambda row: document_key(row[0])):
        own, cells = zip(*group, strict=True)
        documents.append(document_of(own, map(parts, cells)))
    return documents, Writing(are_tags)


@needing_whole_characters()
def write_documents(
    documents: Sequence[Document], writing: Writing, to: str, *, name: str, apart: bool
) -> dict[str, bytes]:
    """Write documents in the format `to`, and warn of what it cannot hold.

    Args:
        documents: All of one split.
        writing: What their spans are.
        to: The name of a format with offsets.
        name: What messages call them.
        apart: Whether each gets files of its own, in a format whose file holds one text.

    Returns:
        Each file's content by its suffix, or if `apart` by its path within a folder.
    """
    format_ = with_offsets()[to]
    ragged = sum(s.text != s.text.strip(BLANKS) for d in documents for s in d.spans)
    if ragged and format_.marks_tokens:
        logger.warning("%s: %d spans lose the white space at their edges in %s", name, ragged, to)
    if not format_.is_one_text:
        return format_.files(vouched_for(documents) if format_.if_unmarked else documents, writing)
    labelled = [document for document in documents if document.known or document.spans]
    partial = [document for document in labelled if document.known != [(0, len(document.text))]]
    if partial:
        logger.warning(
            "%s: %s cannot say what was reviewed, so %d texts will read back as reviewed in full; "
            "--to prodigy keeps that",
            *(name, to, len(partial)),
        )
    if not apart and not labelled:
        return format_.files([replace(joined(documents), reviewed=[])], writing)
    if not apart:
        if len(labelled) < len(documents):
            logger.warning(
                "%s: one file of %s leaves out the %d unreviewed texts; a folder as --out has them",
                *(name, to, len(documents) - len(labelled)),
            )
        return format_.files([joined(labelled)], writing)
    by_stem = dict(zip(_stems(documents, name), documents, strict=True))
    stems = sorted(by_stem, key=lambda stem: Path(stem + format_.suffix))  # As they will be read.
    documents = [by_stem[stem] for stem in stems]
    documents = vouched_for(documents) if format_.if_unmarked else documents
    return {
        stem + suffix: content
        for stem, document in zip(stems, documents, strict=True)
        for suffix, content in format_.files([document], writing).items()
    }


def _stems(documents: Sequence[Document], name: str) -> list[str]:
    """Name each document's files by its ID, or else all of them by their number."""
    ids = ["" if document.id is None else str(document.id) for document in documents]
    if all(map(_is_path, ids)) and len(set(map(str.casefold, ids))) == len(ids):
        return ids
    if any(ids):
        logger.warning(
            "%s: not every document has an ID of its own that can name a file, so the files are "
            "numbered; --to prodigy keeps any ID",
            name,
        )
    digits = len(str(len(ids)))
    return [f"{number:0{digits}}" for number in range(1, len(ids) + 1)]


def _is_path(id_: str) -> bool:
    """Tell whether an ID names a file within a folder, which is not hidden, on any system."""
    return all(_FILE_NAME.fullmatch(part) and len(part.encode()) < 200 for part in id_.split("/"))
