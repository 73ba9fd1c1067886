"""A study folder. Each run lies under the hash of its data, settings and seed:

study.json              the latest result, and how often the results have been looked at
runs/KEY/run.json       settings, scores and counts by sentence; written last, so it means "done"
runs/KEY/test.conll     token, gold and predicted label; dev.conll likewise
runs/KEY/model/         kept for each system's best seed
best/                   the model of the system that won on dev
"""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from auxtag.corpus.data import Sentence
from auxtag.errors import AuxtagError
from auxtag.measures.scores import Scores
from auxtag.records import claim_folder, read_record, write_atomically, write_record

FORMAT_VERSION = 1


class RunRecord(BaseModel):
    """What a finished run leaves behind."""

    settings: dict[str, Any]
    versions: dict[str, str]
    device: str
    threads: int
    seconds: float
    train_tokens_per_second: float
    curve: list[float]
    kept_epoch: int
    cut_short: bool
    dev: Scores
    test: Scores
    test_counts: list[tuple[int, int]]
    """The deciding metric's numerator and denominator in each test sentence."""

    @property
    def dev_score(self) -> float:
        return self.curve[self.kept_epoch - 1]


class Look(BaseModel):
    """One occasion on which verdicts were given."""

    baseline: str
    """The key of its run with seed 0, which stands for the data and the settings."""
    seeds: list[int]
    candidates: list[str]
    primary: str | None


class Summary(BaseModel):
    result: dict[str, Any] | None = None
    runs: dict[str, list[str]] = {}
    """The keys of each system's runs, seed by seed."""
    looks: list[Look] = []


Record = TypeVar("Record", RunRecord, Summary)


def _read(model: type[Record], path: Path, kind: str) -> Record:
    remedy = "delete it, and that run is repeated" if kind == "run" else "use another folder"
    try:
        return model.model_validate(
            read_record(path, kind=kind, version=FORMAT_VERSION, remedy=remedy)
        )
    except ValidationError:
        raise AuxtagError(f"{path}: is damaged; {remedy}") from None


@dataclass(frozen=True)
class StudyFolder:
    path: Path

    @property
    def best(self) -> Path:
        return self.path / "best"

    def claim(self) -> None:
        claim_folder(self.path, "study.json", kind="study", version=FORMAT_VERSION)
        if not (self.path / "study.json").exists():
            self.write_summary(Summary())

    def read_summary(self) -> Summary:
        return _read(Summary, self.path / "study.json", "study")

    def write_summary(self, summary: Summary) -> None:
        record = summary.model_dump(mode="json")
        write_record(self.path / "study.json", record, kind="study", version=FORMAT_VERSION)

    def has_run(self, key: str) -> bool:
        return self._run(key, "run.json").exists()

    def read_run(self, key: str) -> RunRecord:
        return _read(RunRecord, self._run(key, "run.json"), "run")

    def write_run(self, key: str, record: RunRecord) -> None:
        content = record.model_dump(mode="json")
        write_record(self._run(key, "run.json"), content, kind="run", version=FORMAT_VERSION)

    def write_predictions(
        self, key: str, split: str, gold: Sequence[Sentence], predicted: Sequence[Sequence[str]]
    ) -> None:
        lines = []
        for sentence, guesses in zip(gold, predicted, strict=True):
            rows = zip(sentence.tokens, sentence.labels, guesses, strict=True)
            # Unlabelled tokens are not scored, and a column file has no way to mark them.
            lines += ["\t".join((t, label, guess)) + "\n" for t, label, guess in rows if label]
            lines.append("\n")
        write_atomically(self._run(key, f"{split}.conll"), "".join(lines).encode())

    def model(self, key: str) -> Path:
        return self._run(key, "model")

    def drop_model(self, key: str) -> None:
        shutil.rmtree(self.model(key), ignore_errors=True)

    def _run(self, key: str, name: str) -> Path:
        return self.path / "runs" / key / name
