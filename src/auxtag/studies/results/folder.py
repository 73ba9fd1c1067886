"""A study folder, as docs/studies.md lays it out. Each run lies under its key.

Every file appears whole or not at all. A run's `run.json` is written last, so it means "done".
"""

import hashlib
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from auxtag.data.corpus import Sentence
from auxtag.errors import AuxtagError
from auxtag.formats.predictions import Tagged, as_text, read_tagged
from auxtag.records import DRAFTS, claim_folder, read_record, write_atomically, write_record
from auxtag.studies.results.records import MAIN_TEST, Race, RunRecord, Summary, Tested

FORMAT_VERSION = 3

Record = TypeVar("Record", bound=BaseModel)


class _WordCounts(BaseModel):
    counts: dict[str, int]


@dataclass(frozen=True)
class StudyFolder:
    path: Path

    @property
    def best(self) -> Path:
        return self.path / "best"

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Be the folder's one writer. The system drops the lock when the process dies."""
        claim_folder(self.path, "study.json", kind="study", version=FORMAT_VERSION)
        try:
            lock = FileLock(self.path / ".lock", blocking=False).acquire()
        except Timeout:
            raise AuxtagError(
                f"{self.path}: another auxtag process is running a study in it; wait for that to "
                "end, or give another --out"
            ) from None
        with lock:
            for draft in self.path.rglob(DRAFTS):
                draft.unlink(missing_ok=True)
            if not (self.path / "study.json").exists():
                self.write_summary(Summary())
            yield

    def read_summary(self) -> Summary:
        if not (self.path / "study.json").is_file():
            raise AuxtagError(f"{self.path}: holds no study; give the --out of `auxtag study`")
        return _read(Summary, self.path / "study.json", "study", "use another folder")

    def write_summary(self, summary: Summary) -> None:
        _write(summary, self.path / "study.json", "study")

    def read_race(self) -> Race | None:
        """The folder's latest."""
        path = self.path / "race.json"
        return _read(Race, path, "race") if path.exists() else None

    def write_race(self, race: Race) -> None:
        _write(race, self.path / "race.json", "race")

    def has_run(self, key: str, test: str = MAIN_TEST) -> bool:
        return self._record(key, test).exists()

    def read_run(self, key: str) -> RunRecord:
        return _read(RunRecord, self._record(key, MAIN_TEST), "run")

    def read_tested(self, key: str, test: str) -> Tested:
        return _read(Tested, self._record(key, test), "run")

    def write_run(self, key: str, record: Tested, test: str = MAIN_TEST) -> None:
        _write(record, self._record(key, test), "run")

    def write_predictions(
        self, key: str, split: str, gold: Sequence[Sentence], predicted: Sequence[Sequence[str]]
    ) -> str:
        """Gives the file's checksum."""
        text = as_text(gold, predicted)
        write_atomically(self._run(key, f"{split}.conll"), text.encode())
        return _checksum(text)

    def read_predictions(self, key: str, test: str) -> list[Tagged]:
        path, record = self._run(key, f"{test}.conll"), self.read_tested(key, test)
        with suppress(FileNotFoundError, ValueError, TypeError):
            text = path.read_bytes().decode().replace("\r\n", "\n")
            sentences, is_altered = (
                list(read_tagged(text)),
                record.predictions not in (None, _checksum(text)),
            )
            if len(sentences) == len(record.test_counts) and not is_altered:
                return sentences
        raise AuxtagError(
            f"{path}: is missing, cut or altered; delete its folder, and repeat the study"
        )

    def write_word_counts(self, digest: str, counts: Mapping[str, int]) -> None:
        _write(_WordCounts(counts=dict(counts)), self._words(digest), "word counts")

    def read_word_counts(self, digest: str) -> dict[str, int] | None:
        """How often each test word is in the training split of the corpus with this digest."""
        path = self._words(digest)
        return _read(_WordCounts, path, "word counts").counts if path.exists() else None

    def model(self, key: str) -> Path:
        return self._run(key, "model")

    def drop_model(self, key: str) -> None:
        # First the file that vouches for the rest, so that half a model is never taken for one.
        (self.model(key) / "model.json").unlink(missing_ok=True)
        shutil.rmtree(self.model(key), ignore_errors=True)

    def checkpoint(self, key: str) -> Path:
        return self._run(key, "checkpoint.safetensors")

    def drop_checkpoint(self, key: str) -> None:
        self.checkpoint(key).unlink(missing_ok=True)
        with suppress(OSError):  # Only a run that was stopped for good leaves an empty folder.
            self.checkpoint(key).parent.rmdir()

    def _record(self, key: str, test: str) -> Path:
        return self._run(key, "run.json" if test == MAIN_TEST else f"{test}.json")

    def _run(self, key: str, name: str) -> Path:
        return self.path / "runs" / key / name

    def _words(self, digest: str) -> Path:
        return self.path / "words" / f"{digest[:16]}.json"


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _read(
    model: type[Record], path: Path, kind: str, remedy: str = "delete it, and repeat the study"
) -> Record:
    try:
        return model.model_validate(
            read_record(path, kind=kind, version=FORMAT_VERSION, remedy=remedy)
        )
    except (ValidationError, KeyError):
        raise AuxtagError(f"{path}: is damaged; {remedy}") from None


def _write(record: BaseModel, path: Path, kind: str) -> None:
    write_record(path, record.model_dump(mode="json"), kind=kind, version=FORMAT_VERSION)
