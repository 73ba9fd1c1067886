"""All that turns a head's scores into labels and spans."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Self

from .errors import AuxtagError
from .kinds import KINDS, Kind, KindName
from .patterns import Rule
from .schemes import Extent, Scheme, spans
from .spellings import STANDARD, Spelling

Calibration = tuple[tuple[float, float], tuple[float, float]]
"""A slope and an offset for a label's log odds: for the outside label, and for all others."""
_MOST_BIAS = 100


@dataclass(frozen=True, kw_only=True)
class Labelling:
    """Holds these fields of a `Task`, in a form that an exported model has without pydantic."""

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
        """The traits of the task's kind."""
        return KINDS[self.kind]

    def with_bias(self, outside_bias: float) -> Self:
        """Give the task another bias on its outside label, or say why it cannot have that."""
        if not (isinstance(outside_bias, Real) and abs(outside_bias) <= _MOST_BIAS):
            raise AuxtagError(
                f"expected an outside bias from -{_MOST_BIAS} to {_MOST_BIAS}, such as -1; "
                f"got {outside_bias!r}"
            )
        if outside_bias != self.outside_bias and self.outside not in self.labels:
            raise AuxtagError(f"{self.name} has no outside label; leave out --outside-bias")
        return replace(self, outside_bias=float(outside_bias))

    def spans(self, labels: Sequence[str]) -> list[Extent]:
        """Read the spans in a sentence's labels, which are spelt as the tagger gives them."""
        return spans(self.spelling.read(labels, self.outside))
