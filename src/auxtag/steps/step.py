"""A step is a pure function, whose outputs a store keeps under a hash of all that decides them."""

import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import ClassVar


@dataclass(frozen=True, kw_only=True, eq=False)
class Step(ABC):
    """A piece of work with declared inputs and outputs. Steps that give the same are equal."""

    name: str
    """What messages call it. It is no part of the key."""
    shelf: ClassVar[str] = "steps"
    """The folder of the store in which each step of this kind has its own."""

    @property
    @abstractmethod
    def key(self) -> str:
        """A hash of its inputs' keys, its settings and its version."""

    @property
    def inputs(self) -> Sequence["Step"]:
        """The steps whose outputs it reads."""
        return ()

    @property
    @abstractmethod
    def outputs(self) -> Sequence[str]:
        """The files that vouch for the rest of its folder, in the order that it writes them."""

    @abstractmethod
    def carry_out(self, store: "Store", compute: "Compute") -> None:
        """Write the outputs or, once the deadline has passed, perhaps only a checkpoint."""

    def tidy(self, store: "Store") -> None:
        """Delete what a finished step needed only while it was under way."""
        store.checkpoint(self).unlink(missing_ok=True)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Step) and (self.key, self.outputs) == (other.key, other.outputs)

    def __hash__(self) -> int:
        return hash(self.key)


@dataclass(frozen=True, kw_only=True)
class Compute:
    """What a step may use. None of it changes what the step gives."""

    device: str
    threads: int
    deadline: float = inf
    """The monotonic time after which a training stops at its next checkpoint."""
    checkpoints: bool = True
    """Whether a training saves its state now and then, so that it can be resumed."""
    shows_epochs: bool = False
    """Whether a training has a meter of its own, and logs each epoch's score."""


@dataclass(frozen=True)
class Store:
    """A folder that keeps the outputs of steps. Every file in it appears whole or not at all."""

    path: Path

    def folder(self, step: Step) -> Path:
        """Give the folder of a step's outputs."""
        return self.path / step.shelf / step.key

    def checkpoint(self, step: Step) -> Path:
        """Give the file from which a step can be resumed."""
        return self.folder(step) / "checkpoint.safetensors"

    def has(self, step: Step) -> bool:
        """Tell whether all outputs of a step are stored."""
        return all((self.folder(step) / name).exists() for name in step.outputs)

    def missing(self, wanted: Iterable[Step]) -> list[Step]:
        """List the steps that must be carried out to have these, each once and after its inputs."""
        found: dict[Step, None] = {}

        def visit(step: Step) -> None:
            if step not in found and not self.has(step):
                for earlier in step.inputs:
                    visit(earlier)
                found[step] = None

        for step in wanted:
            visit(step)
        return list(found)


@contextmanager
def temporary_store() -> Iterator[Store]:
    """Give an empty store, which is deleted afterwards."""
    with tempfile.TemporaryDirectory(prefix="auxtag-") as scratch:
        yield Store(Path(scratch))
