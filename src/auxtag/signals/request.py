"""What a derived task is given, and what it gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from auxtag.data.corpus import Sentence

Labeller = Callable[[Sentence], Sequence[str | None]]

Kind = Literal["tags", "number", "next word", "previous word", "sentence"]
"""The head that a task needs. A `sentence` task has its label on the first token alone."""


@dataclass(frozen=True, kw_only=True)
class Request:
    """The parts of a text such as `pauses:500ms:log.csv`; one that is absent is empty."""

    task: str
    variant: str = ""
    path: str = ""
    encoding: str = "utf-8"
