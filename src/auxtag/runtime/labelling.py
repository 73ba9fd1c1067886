"""All that turns a head's scores into labels and spans."""

from collections.abc import Sequence
from dataclasses import dataclass

from .kinds import KINDS, Kind, KindName
from .patterns import Rule
from .schemes import Extent, Scheme, spans
from .spellings import STANDARD, Spelling

Calibration = tuple[tuple[float, float], tuple[float, float]]
"""A slope and an offset for a label's log odds: for the outside label, and for all others."""


@dataclass(frozen=True, kw_only=True)
class Labelling:
    """These fields of a `Task`, in a form that an exported model has without pydantic."""

    name: str
    labels: tuple[str, ...]
    crf: bool
    inner_scheme: Scheme | None
    scheme: Scheme | None
    outside: str | None
    kind: KindName
    levels: int = 1
    memory: float = 0.0
    calibration: Calibration | None = None
    outside_bias: float = 0.0
    spelling: Spelling = STANDARD
    rules: tuple[Rule, ...] = ()

    @property
    def traits(self) -> Kind:
        return KINDS[self.kind]

    def spans(self, labels: Sequence[str]) -> list[Extent]:
        """In a sentence's predictions, as the tagger gives them."""
        return spans(self.spelling.read(labels, self.outside))
