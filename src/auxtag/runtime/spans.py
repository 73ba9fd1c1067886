"""Predictions with character offsets."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from auxtag.data.document import Passage
from auxtag.data.schemes import Extent
from auxtag.spec.labelling import Labelling


@dataclass(frozen=True)
class Span:
    """`text` is the tagged text's `[start:end]`, and `label` has no prefix such as `B-`."""

    start: int
    end: int
    label: str
    text: str

    def to_dict(self) -> dict[str, Any]:
        """As JSON values."""
        return asdict(self)


@dataclass(frozen=True)
class ScoredSpan(Span):
    confidence: float | None
    """The lowest probability among its tokens' labels. A regression has none."""


def extents(labels: Sequence[str], task: Labelling) -> list[Extent]:
    """Where labels are plain, each token is a span unless its label is the outside one."""
    if task.scheme:
        return task.spans(labels)
    if task.traits.per_sentence:
        return [(0, len(labels), labels[0])]
    return [(i, i + 1, label) for i, label in enumerate(labels) if label != task.outside]


def spans_in(
    passage: Passage, labels: Sequence[str], task: Labelling, chances: Sequence[float] = ()
) -> list[Span]:
    """Scored ones, if each label's probability is given."""
    found = []
    for first, stop, label in extents(labels, task):
        start, end = passage.offsets[first][0], passage.offsets[stop - 1][1]
        fields = start, end, label, passage.between(start, end)
        least = round(min(chances[first:stop], default=0), 4)
        scored = ScoredSpan(*fields, None if math.isnan(least) else least)
        found.append(scored if chances else Span(*fields))
    return found
