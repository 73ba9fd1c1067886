"""A study folder, as docs/studies.md lays it out: a store of steps, and what they add up to."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel

from auxtag.data.conventions import USUAL, Conventions
from auxtag.exceptions import AuxtagError
from auxtag.formats.predictions import LABELS, SPANS, Tagged, read_tagged
from auxtag.migrations import add_training_records, inherited_folder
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
from auxtag.steps.step import Step, Store
from auxtag.studies.results.records import Race, Summary


class _WordCounts(BaseModel):
    counts: dict[str, int]


@dataclass(frozen=True)
class StudyFolder(Store):
    """A study's store of steps, with the records that say what they add up to.

    Its methods know a run by `key`, the name of the run's folder, and a test set by `test`, the
    stem of its files.
    """

    @property
    def best(self) -> Path:
        """The folder of the model that the study hands over."""
        return self.path / "best"

    @property
    def report(self) -> Path:
        """The file of the study's page."""
        return self.path / "report.html"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Lock the folder for this study, and set it up. One that is in use is refused."""
        kind = FolderKind(name="study", marker="study.json", version=FORMAT_VERSION)
        with kind.claimed(self.path, wait=False):
            add_training_records(self.path)
            if not (self.path / "study.json").exists():
                self.write_summary(Summary())
            yield

    @cached_property
    def conventions(self) -> Conventions:
        """The conventions of the folder's first study."""
        is_new = not (self.path / "study.json").is_file()
        return USUAL if is_new else self.read_summary().conventions

    def folder(self, step: Step) -> Path:
        """Give the folder of a step's outputs, which may be one that an earlier release made."""
        inherited = self.conventions.inherits_runs and inherited_folder(self.path, step)
        return inherited or super().folder(step)

    def read_summary(self) -> Summary:
        """Read `study.json`, and refuse a folder that has none."""
        if not (self.path / "study.json").is_file():
            raise AuxtagError(f"{self.path}: holds no study; give the --out of `auxtag study`")
        return read(Summary, self.path / "study.json", "study", "use another folder")

    def write_summary(self, summary: Summary) -> None:
        """Replace `study.json`."""
        write(summary, self.path / "study.json", "study")

    def read_race(self) -> Race | None:
        """Read the folder's latest race, if it has had one."""
        path = self.path / "race.json"
        return read(Race, path, "race") if path.exists() else None

    def write_race(self, race: Race) -> None:
        """Replace `race.json`."""
        write(race, self.path / "race.json", "race")

    def has_run(self, key: str, test: str = MAIN_TEST) -> bool:
        """Tell whether a run has been scored on a test set."""
        return self._record(key, test).exists()

    def read_run(self, key: str) -> RunRecord:
        """Read a run's record, with its scores on dev and on the main test set."""
        return read(RunRecord, self._record(key, MAIN_TEST), "run")

    def read_tested(self, key: str, test: str) -> Tested:
        """Read a run's result on one test set."""
        return read(Tested, self._record(key, test), "run")

    def read_predictions(self, key: str, test: str) -> list[Tagged]:
        """Read a run's tagged test sentences, and refuse files that do not match its record."""
        path = self.path / "runs" / key / f"{test}{LABELS}"
        record = self.read_tested(key, test)
        with suppress(FileNotFoundError, ValueError, TypeError, KeyError):
            spans = path.with_suffix(SPANS)
            files = [path, spans] if spans.exists() else [path]
            texts = [file.read_bytes().decode().replace("\r\n", "\n") for file in files]
            sentences = list(read_tagged(*texts))
            is_altered = record.predictions not in (None, checksum("".join(texts)))
            if len(sentences) == len(record.test_counts) and not is_altered:
                return sentences
        raise AuxtagError(
            f"{path}: is missing, cut or altered; delete its folder, and repeat the study"
        )

    def write_word_counts(self, digest: str, counts: Mapping[str, int]) -> None:
        """Store how often each test word is in the training split of the corpus of this digest."""
        write(_WordCounts(counts=dict(counts)), self._words(digest), "word counts")

    def read_word_counts(self, digest: str) -> dict[str, int] | None:
        """Read what `write_word_counts` stored for this digest, or give `None` if it is missing."""
        path = self._words(digest)
        return read(_WordCounts, path, "word counts").counts if path.exists() else None

    def _record(self, key: str, test: str) -> Path:
        return self.path / "runs" / key / record_name(test)

    def _words(self, digest: str) -> Path:
        return self.path / "words" / f"{digest[:16]}.json"
