"""A study folder. Each run lies under the hash of its data, settings and seed:

study.json              the latest result, and how often the results have been looked at
runs/KEY/run.json       settings, scores and counts by sentence; written last, so it means "done"
runs/KEY/test.conll     token, gold and predicted label; dev.conll likewise
runs/KEY/model/         kept for each system's best seed
best/                   the model of the system that won on dev
"""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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


@dataclass(frozen=True)
class StudyFolder:
    path: Path

    @property
    def best(self) -> Path:
        return self.path / "best"

    def claim(self) -> None:
        claim_folder(self.path, "study.json", kind="study", version=FORMAT_VERSION)
        if not (self.path / "study.json").exists():
            self.write_summary(looks={}, runs={}, result=None)

    def looks(self) -> dict[str, list[list[int]]]:
        """For each baseline, the sets of seeds on which verdicts have been given."""
        record = read_record(self.path / "study.json", kind="study", version=FORMAT_VERSION)
        return dict(record.get("looks", {}))

    def write_summary(
        self,
        *,
        looks: Mapping[str, list[list[int]]],
        runs: Mapping[str, list[str]],
        result: Mapping[str, Any] | None,
    ) -> None:
        record = {"result": result, "runs": runs, "looks": looks}
        write_record(self.path / "study.json", record, kind="study", version=FORMAT_VERSION)

    def has_run(self, key: str) -> bool:
        return self._run(key, "run.json").exists()

    def read_run(self, key: str) -> RunRecord:
        path = self._run(key, "run.json")
        try:
            return RunRecord.model_validate(read_record(path, kind="run", version=FORMAT_VERSION))
        except ValidationError:
            raise AuxtagError(f"{path}: is damaged; delete it, and that run is repeated") from None

    def write_run(self, key: str, record: RunRecord) -> None:
        content = record.model_dump(mode="json")
        write_record(self._run(key, "run.json"), content, kind="run", version=FORMAT_VERSION)

    def write_predictions(
        self, key: str, split: str, gold: Sequence[Sentence], predicted: Sequence[Sequence[str]]
    ) -> None:
        lines = []
        for sentence, guesses in zip(gold, predicted, strict=True):
            rows = zip(sentence.tokens, sentence.labels, guesses, strict=True)
            lines += [
                *(f"{token}\t{label or '_'}\t{guess}\n" for token, label, guess in rows),
                "\n",
            ]
        write_atomically(self._run(key, f"{split}.conll"), "".join(lines).encode())

    def model(self, key: str) -> Path:
        return self._run(key, "model")

    def drop_model(self, key: str) -> None:
        shutil.rmtree(self.model(key), ignore_errors=True)

    def _run(self, key: str, name: str) -> Path:
        return self.path / "runs" / key / name
