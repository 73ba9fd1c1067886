"""What a study found."""

import html
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from auxtag.measures.scores import Metric
from auxtag.studies.results.verdicts import Comparison


@dataclass(frozen=True, kw_only=True)
class SystemScores:
    """Means are over the seeds that have finished, and NaN if none has."""

    name: str
    score: float
    """The mean on test."""
    dev_score: float
    scores: list[float]
    """On test, seed by seed."""
    cut_short: int
    """On how many seeds its best epoch was its last."""
    left_out: int
    """Auxiliary sentences that were left out, being in the main task's dev or test split."""
    condition: dict[str, Any] = field(default_factory=dict)
    """Its value of each setting that the study varies."""


Scored = TypeVar("Scored", bound=SystemScores)


@dataclass(frozen=True, kw_only=True)
class Control(Comparison):
    """A candidate against its twin with shuffled labels; `helps` means that the labels matter."""

    name: str
    score: float
    """The twin's."""


@dataclass(frozen=True, kw_only=True)
class Candidate(Comparison, SystemScores):
    """A system's scores, and how they compare with its baseline's."""

    candidate: str = ""
    """The name without the condition."""
    compared_with: str = "baseline"
    paper_p: float | None = None
    """The p-value of the paper's test, on the first seed alone, if it was asked for."""
    control: Control | None = None


@dataclass(frozen=True, kw_only=True)
class Table:
    """The comparisons on one test set."""

    baseline_system: SystemScores
    """Under the first condition."""
    systems: list[Candidate]
    """The candidates, in the order given, condition by condition."""
    other_baselines: list[Candidate] = field(default_factory=list)
    """Those of the later conditions, each compared with the first."""
    resampled: Literal["sentences", "documents"] = "sentences"
    also_in_training: int = 0
    """Test sentences that the main task's training split has too."""

    @property
    def baseline(self) -> float:
        return self.baseline_system.score


@dataclass(frozen=True)
class Forecast:
    """The winner's score to expect from so many labelled sentences."""

    sentences: int
    score: float
    interval: tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class StudyResult(Table):
    metric: Metric
    seeds: list[int]
    margin: float
    primary: str | None
    looks: int
    """How often verdicts were given on this baseline, with other seeds, candidates or primary."""
    winner: str | None
    """The system with the best mean on dev, once any has finished a seed."""
    rotating_folds: int = 0
    """For a small corpus with no test split: the folds that the seeds are tested on in turn."""
    has_dev: bool = True
    """If not, the scores on dev are those on test, and choose the winner."""
    forecast: list[Forecast] = field(default_factory=list)
    """If it was asked for: at twice and four times the training size."""
    sentences_saved: dict[str, int | None] = field(default_factory=dict)
    """With it: the labels that would gain what each helpful candidate does, if that is known."""
    other_tests: dict[str, Table] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)
    """Each failed run's name and cause."""
    pending: int = 0
    """Runs that have yet to finish."""
    heats: list[dict[str, Any]] = field(default_factory=list)
    """Of a race: each one's `systems`, `seeds`, `epochs`, `keep`, dev `scores` and `seconds`."""
    best: Path = field(compare=False)
    """The winner's model folder: its best seed on dev, or a run on all rotating folds."""
    report: Path | None = field(default=None, compare=False)
    advice: str = ""
    """What to use, how sure that is, and what to do next."""
    caveats: list[str] = field(default_factory=list)
    """What a reader should know before trusting the verdicts."""

    def to_dict(self) -> dict[str, Any]:
        """The result as JSON values."""
        values: dict[str, Any] = _plain(asdict(self) | {"baseline": self.baseline})
        return values

    def _repr_html_(self) -> str | None:
        """In a notebook, a study shows its report."""
        if self.report is None or not self.report.is_file():
            return None
        page = html.escape(self.report.read_text(encoding="utf-8"))
        return f'<iframe srcdoc="{page}" sandbox style="width:100%;height:44em;border:0"></iframe>'


def leader(systems: Iterable[Scored]) -> Scored | None:
    """The best on dev, by the mean of its finished seeds."""
    finished = (system for system in systems if system.scores)
    return max(finished, key=lambda system: system.dev_score, default=None)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, Path):
        return str(value)
    return None if isinstance(value, float) and math.isnan(value) else value
