"""The kinds of task, and all that differs between them short of the network's arithmetic."""

from typing import Literal, NamedTuple

KindName = Literal["tags", "spans", "number", "next word", "previous word", "sentence"]
"""`tags` label a file's own tokens, and `spans` are those of documents, which `codec` writes."""


class Kind(NamedTuple):
    """Holds the traits of one kind of task."""

    is_sequence: bool = False
    """Whether labels depend on their neighbours, so that they may mark spans or take a CRF."""
    has_classes: bool = True
    """Whether labels are classes. If not, they are numbers, with no scores or label measures."""
    per_sentence: bool = False
    """Whether a sentence has one label, which stands on its first token."""
    direction: Literal[0, 1] | None = None
    """The direction of reading that has not met the label, if that is a neighbouring word."""


KINDS: dict[KindName, Kind] = {
    "tags": Kind(is_sequence=True),
    "spans": Kind(is_sequence=True),
    "number": Kind(has_classes=False),
    "next word": Kind(direction=0),
    "previous word": Kind(direction=1),
    "sentence": Kind(per_sentence=True),
}
