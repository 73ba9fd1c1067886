"""What a derived task is given, and what it gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from auxtag.data.corpus import Sentence
from auxtag.formats.source import Source

Labeller = Callable[[Sentence], Sequence[str | None]]
"""Gives a label for each token of a sentence, or `None` for one that has none."""


@dataclass(frozen=True, kw_only=True)
class Request:
    """The parts of a text such as `pauses:500ms:log.csv`; one that is absent is empty."""

    task: str
    variant: str = ""
    source: Source = field(default_factory=lambda: Source(""))
