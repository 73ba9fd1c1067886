"""What a derived task is given, and what it gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from auxtag.data.corpus import Sentence

Labeller = Callable[[Sentence], Sequence[str | None]]


@dataclass(frozen=True, kw_only=True)
class Request:
    """The parts of a text such as `pauses:500ms:log.csv`; one that is absent is empty."""

    task: str
    variant: str = ""
    path: str = ""
    encoding: str = "utf-8"
