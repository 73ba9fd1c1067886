"""Items that look annotated, though no person has worked on them.

These are a model's spans that came back unchanged, and the last texts, which nobody got to.
"""

import hashlib
import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from auxtag.data.document import Document
from auxtag.formats.annotated.offsets.items import REVIEWED, Item

MODEL_LABELLED = "model_labelled"
"""The key of a fingerprint of a model's spans. A document has it only while they are unreviewed."""
LABELLED_BY = "labelled_by"
"""The key that names that model. A list under `reviewed` then says what the model answered."""

_CHANCE = 0.001
_FEWEST = 3
_SHARE = 0.05
"""A shorter tail costs little if it is learnt, so it is always taken as it stands."""


def fingerprint(document: Document) -> str:
    """Digest its spans, and those that a project of doccano keeps if it allows no overlap."""
    spans = [(span.start, span.end, span.label) for span in document.spans]
    flat: list[tuple[int, int, str]] = []
    for start, end, label in sorted(spans, key=lambda span: span[0]):
        if not flat or flat[-1][1] <= start:
            flat.append((start, end, label))
    digests = [_digest(spans)] if flat == spans else [_digest(spans), _digest(flat)]
    return " ".join(dict.fromkeys(digests))


def _digest(spans: Iterable[tuple[int, int, str | None]]) -> str:
    written = json.dumps(sorted(set(spans), key=str))
    return hashlib.sha256(written.encode()).hexdigest()[:12]


def is_suggestion(item: Item) -> bool:
    """Tell whether an item has just the spans that a model gave it, and nobody accepted them."""
    digests = item.meta.get(MODEL_LABELLED)
    reviewed = item.meta.get(REVIEWED)
    is_accepted = reviewed is True or (reviewed is not None and LABELLED_BY not in item.meta)
    if not isinstance(digests, str) or is_accepted:
        return False
    spans = ((m.start, m.end, m.label) for marks in item.layers.values() for m in marks)
    return _digest(spans) in digests.split()


def without_suggestions(items: Iterable[Item]) -> list[Item]:
    """Make those items unreviewed whose spans are a model's."""
    doubt = (
        "has model-labelled spans that nobody changed or accepted, so it counts as not reviewed; "
        f'give "{REVIEWED}": true to each such text that is right'
    )
    return [_doubted(item, doubt) if MODEL_LABELLED in item.meta else item for item in items]


def without_tail(items: Sequence[Item], remedy: str) -> list[Item]:
    """Make the last items unreviewed, if too many of them in a row have no span."""
    doubt = (
        "from here to the end no text has a span, so these count as not annotated yet; if they "
        f"truly have none, {remedy}"
    )
    listed = [item for item in items if not (item.is_partial or item.doubt)]
    start = _tail_start([item.may_be_unseen for item in listed])
    tail = set(listed[start:])
    return [_doubted(item, doubt) if item in tail else item for item in items]


def vouched_for(documents: Sequence[Document]) -> list[Document]:
    """Say outright that the last document was reviewed, if a reader would doubt it."""
    listed = [d for d in documents if d.known and MODEL_LABELLED not in d.meta]
    if _tail_start([d.reviewed is None and not d.spans for d in listed]) == len(listed):
        return list(documents)
    return [replace(d, reviewed=d.known) if d is listed[-1] else d for d in documents]


def _doubted(item: Item, doubt: str) -> Item:
    return replace(item, reviewed=[], doubt=doubt)


def _tail_start(are_empty: Sequence[bool]) -> int:
    """Find where annotation stopped, or else give the number of texts.

    Related texts come together, so the empty ones at the end must far outrun any earlier run,
    besides being too many for a shuffled file.
    """
    texts = len(are_empty)
    if not (texts and are_empty[-1]):
        return texts
    *earlier, tail = (len(list(run)) for is_empty, run in groupby(are_empty) if is_empty)
    if tail < max(_FEWEST, _SHARE * texts, 2 * max(earlier, default=0)):
        return texts
    marked = texts - sum(are_empty)
    chance = math.prod((texts - tail - taken) / (texts - taken) for taken in range(marked))
    return texts - tail if chance < _CHANCE else texts
