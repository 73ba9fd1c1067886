"""The JSON files that steps leave behind. Reading them needs neither the corpora nor PyTorch."""

import hashlib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from auxtag.exceptions import AuxtagError
from auxtag.measures.scores import Scores
from auxtag.migrations import open_record
from auxtag.records import write_record
from auxtag.runtime.labelling import Calibration

FORMAT_VERSION = 5
"""The format of a study folder, and of every record in it."""
MAIN_TEST = "test"

Stored = TypeVar("Stored", bound=BaseModel)


class Trained(BaseModel):
    """How a training went."""

    versions: dict[str, str]
    device: str
    threads: int
    seconds: float
    train_tokens_per_second: float
    curve: list[float]
    kept_epoch: int
    cut_short: bool

    @property
    def dev_score(self) -> float:
        """The score on dev after the epoch that was kept."""
        return self.curve[self.kept_epoch - 1]


class Tested(BaseModel):
    """A model's result on one test set."""

    test: Scores
    test_counts: list[tuple[int, int]]
    """The deciding metric's numerator and denominator in each test sentence."""
    predictions: str | None
    """The checksum of their file, if one was kept."""


class RunRecord(Trained, Tested):
    """A run's training, with its result on dev and on the main test set."""

    settings: dict[str, Any]
    dev: Scores
    calibration: Calibration | None
    outside_bias: float
    """The bias under which `dev`, `test` and `calibration` were found. The curve has none."""

    @property
    def dev_score(self) -> float:
        """The score on dev, under the outside bias if there is one."""
        if self.outside_bias:
            return float(getattr(self.dev, self.settings["metric"]))
        return super().dev_score


def record_name(test: str) -> str:
    """Name the file of the record for the test set whose files have this stem."""
    return "run.json" if test == MAIN_TEST else f"{test}.json"


def checksum(text: str) -> str:
    """Compute the short hash by which a record vouches for its predictions."""
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def read(
    model: type[Stored], path: Path, kind: str, remedy: str = "delete it, and repeat the command"
) -> Stored:
    """Read a record of any release, and check its fields.

    Args:
        model: The class of the record.
        path: The file to read.
        kind: What the file should say that it is, such as `run`.
        remedy: What the user can do if it is damaged.
    """
    try:
        record = open_record(path, kind=kind, version=FORMAT_VERSION, remedy=remedy)
        return model.model_validate(record)
    except (ValidationError, KeyError, TypeError):
        raise AuxtagError(f"{path}: is damaged; {remedy}") from None


def write(record: BaseModel, path: Path, kind: str) -> None:
    """Write a record in today's format, stamped with a `kind` such as `run`."""
    write_record(path, record.model_dump(mode="json"), kind=kind, version=FORMAT_VERSION)
