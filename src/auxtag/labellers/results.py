"""A labeller's documents as records, in the user's types."""

import logging
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

from auxtag.data.document import Document
from auxtag.formats.annotated.offsets.base import Writing
from auxtag.formats.annotated.offsets.doubts import LABELLED_BY
from auxtag.formats.annotated.offsets.items import REVIEWED, Record
from auxtag.formats.collection import Collection

logger = logging.getLogger(__name__)


def in_types(
    documents: Sequence[Document], rename: Mapping[str, str], types: Container[str] | None
) -> list[Document]:
    """Rename the spans' types, and then keep those that the user wants.

    Args:
        documents: The documents as a labeller gave them.
        rename: The user's name for each of the labeller's types that has another.
        types: The types to keep, by their new names, or `None` to keep all.
    """
    counts = Counter(span.label for document in documents for span in document.spans)
    for name in rename:
        if name not in counts:
            found = ", ".join(sorted(counts)) or "none"
            logger.warning("--rename: no span has the type %s; the model gave %s", name, found)
    names = {name: rename.get(name, name) for name in counts}
    dropped = [old for old, new in names.items() if types is not None and new not in types]
    if dropped:
        logger.info(
            "dropped %d spans of %s, which --types does not list; --rename OLD=NEW maps a type",
            sum(counts[name] for name in dropped),
            ", ".join(sorted(dropped)),
        )
    renamed = []
    for document in documents:
        spans = [replace(s, label=names[s.label]) for s in document.spans if s.label not in dropped]
        renamed.append(replace(document, spans=spans))
    return renamed


def record_of(document: Document, labelled_by: str) -> Record:
    """Write a document as auxtag's own record, which says that a model labelled it, and which."""
    # The key drops repeats, and sorts by start, with an outer span before those within it.
    distinct = {(span.start, -span.end, span.label): span for span in document.spans}
    ordered = replace(document, spans=[distinct[key] for key in sorted(distinct)])

    record = Collection.record(ordered, Writing(are_predicted=True))
    if document.reviewed is not None:  # Even if it is empty, which the writer leaves unsaid.
        record[REVIEWED] = [list(stretch) for stretch in document.reviewed]
    return record | {LABELLED_BY: labelled_by}
