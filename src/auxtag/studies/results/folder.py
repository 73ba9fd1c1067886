"""A study folder, as docs/studies.md lays it out: a store of steps, and what they add up to."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from auxtag.data.splits import SPLIT_VERSION
from auxtag.exceptions import AuxtagError
from auxtag.formats.predictions import Tagged, read_tagged
from auxtag.outputs import FolderKind
from auxtag.steps.records import (
    FORMAT_VERSION,
    MAIN_TEST,
    RunRecord,
    Tested,
    checksum,
    read,
    record_name,
    write,
)
from auxtag.steps.step import Store
from auxtag.studies.results.records import Race, Summary


class _WordCounts(BaseModel):
    counts: dict[str, int]


@dataclass(frozen=True)
class StudyFolder(Store):
    @property
    def best(self) -> Path:
        return self.path / "best"

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        kind = FolderKind(name="study", marker="study.json", version=FORMAT_VERSION)
        with kind.claimed(self.path, wait=False):
            # In formats 1 to 3, a run's record was that of its training too.
            for run in (model.parent for model in self.path.glob("runs/*/model")):
                if self.has_run(run.name) and not (run / "training.json").exists():
                    write(self.read_run(run.name), run / "training.json", "training")
            if not (self.path / "study.json").exists():
                self.write_summary(Summary(split_version=SPLIT_VERSION))
            yield

    def split_version(self) -> int:
        """A folder keeps the rule by which its first study set dev and test sentences aside."""
        is_new = not (self.path / "study.json").is_file()
        return SPLIT_VERSION if is_new else self.read_summary().split_version

    def read_summary(self) -> Summary:
        if not (self.path / "study.json").is_file():
            raise AuxtagError(f"{self.path}: holds no study; give the --out of `auxtag study`")
        return read(Summary, self.path / "study.json", "study", "use another folder")

    def write_summary(self, summary: Summary) -> None:
        write(summary, self.path / "study.json", "study")

    def read_race(self) -> Race | None:
        """The folder's latest."""
        path = self.path / "race.json"
        return read(Race, path, "race") if path.exists() else None

    def write_race(self, race: Race) -> None:
        write(race, self.path / "race.json", "race")

    def has_run(self, key: str, test: str = MAIN_TEST) -> bool:
        return self._record(key, test).exists()

    def read_run(self, key: str) -> RunRecord:
        return read(RunRecord, self._record(key, MAIN_TEST), "run")

    def read_tested(self, key: str, test: str) -> Tested:
        return read(Tested, self._record(key, test), "run")

    def read_predictions(self, key: str, test: str) -> list[Tagged]:
        path, record = self.path / "runs" / key / f"{test}.conll", self.read_tested(key, test)
        with suppress(FileNotFoundError, ValueError, TypeError):
            text = path.read_bytes().decode().replace("\r\n", "\n")
            sentences, is_altered = (
                list(read_tagged(text)),
                record.predictions not in (None, checksum(text)),
            )
            if len(sentences) == len(record.test_counts) and not is_altered:
                return sentences
        raise AuxtagError(
            f"{path}: is missing, cut or altered; delete its folder, and repeat the study"
        )

    def write_word_counts(self, digest: str, counts: Mapping[str, int]) -> None:
        write(_WordCounts(counts=dict(counts)), self._words(digest), "word counts")

    def read_word_counts(self, digest: str) -> dict[str, int] | None:
        """How often each test word is in the training split of the corpus with this digest."""
        path = self._words(digest)
        return read(_WordCounts, path, "word counts").counts if path.exists() else None

    def _record(self, key: str, test: str) -> Path:
        return self.path / "runs" / key / record_name(test)

    def _words(self, digest: str) -> Path:
        return self.path / "words" / f"{digest[:16]}.json"
