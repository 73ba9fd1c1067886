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
    """A system's scores. Means are over the seeds that have finished, and NaN if none has."""

    name: str
    score: float
    """The mean on test."""
    dev_score: float
    scores: list[float]
    """The scores on test, seed by seed."""
    cut_short: int
    """On how many seeds its best epoch was its last."""
    left_out: int
    """Auxiliary sentences that were left out, being in the main task's dev or test split."""
    condition: dict[str, Any] = field(default_factory=dict)
    """Its value of each setting that the study varies."""


AnyScores = TypeVar("AnyScores", bound=SystemScores)


@dataclass(frozen=True, kw_only=True)
class Control(Comparison):
    """A candidate against its twin with shuffled labels; `helps` means that the labels matter."""

    name: str
    score: float
    """The twin's mean on test."""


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
class ResultTable:
    """The comparisons on one test set."""

    baseline_system: SystemScores
    """The baseline under the first condition."""
    systems: list[Candidate]
    """The candidates, in the order given, condition by condition."""
    other_baselines: list[Candidate] = field(default_factory=list)
    """The baselines of the later conditions, each compared with the first."""
    resampled: Literal["sentences", "documents"] = "sentences"
    also_in_training: int = 0
    """Test sentences that the main task's training split has too."""

    @property
    def baseline(self) -> float:
        """The first baseline's mean on this test set."""
        return self.baseline_system.score


@dataclass(frozen=True)
class Forecast:
    """The winner's score to expect from so many labelled sentences."""

    sentences: int
    score: float
    interval: tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class StudyResult(ResultTable):
    """What a study found: the comparisons on its main test set, its winner and its advice."""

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
    """Whether there is a dev split. If not, the scores on test stand in and choose the winner."""
    forecast: list[Forecast] = field(default_factory=list)
    """The scores to expect at twice and four times the training size, if they were asked for."""
    sentences_saved: dict[str, int | None] = field(default_factory=dict)
    """With a forecast: the labels that would gain what each helpful candidate does, if known."""
    other_tests: dict[str, ResultTable] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)
    """Each failed run's name and cause."""
    pending: int = 0
    """Runs that have yet to finish."""
    heats: list[dict[str, Any]] = field(default_factory=list)
    """A race's heats, each with `systems`, `seeds`, `epochs`, `keep`, dev `scores`, `seconds`."""
    best: Path = field(compare=False)
    """The winner's model folder: its best seed on dev, or a run on all rotating folds."""
    report: Path | None = field(default=None, compare=False)
    advice: str = ""
    """What to use, how sure that is, and what to do next."""
    caveats: list[str] = field(default_factory=list)
    """What a reader should know before trusting the verdicts."""

    def __repr__(self) -> str:
        return (
            f"<StudyResult: {self.metric} {self.baseline:.1f} for the baseline, "
            f"{len(self.systems)} candidates, winner {self.winner!r}>"
        )

    def to_dict(self) -> dict[str, Any]:
        """Convert the result to JSON values."""
        values: dict[str, Any] = _plain(asdict(self) | {"baseline": self.baseline})
        return values

    def _repr_html_(self) -> str | None:
        """Show the study's report in a notebook."""
        if self.report is None or not self.report.is_file():
            return None
        page = html.escape(self.report.read_text(encoding="utf-8"))
        return f'<iframe srcdoc="{page}" sandbox style="width:100%;height:44em;border:0"></iframe>'


def leader(systems: Iterable[AnyScores]) -> AnyScores | None:
    """Find the system with the best mean on dev, among those that have finished a seed."""
    finished = (system for system in systems if system.scores)
    return max(finished, key=lambda system: system.dev_score, default=None)


def _plain(value: Any) -> Any:
    """Replace paths by text and NaN by `None`, at any depth."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, Path):
        return str(value)
    return None if isinstance(value, float) and math.isnan(value) else value
