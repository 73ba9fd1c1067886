"""What a study found, and the advice that follows from it."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from auxtag.measures.scores import Metric
from auxtag.studies.verdicts import Comparison


@dataclass(frozen=True, kw_only=True)
class SystemScores:
    name: str
    score: float
    """The mean over seeds, on test."""
    dev_score: float
    scores: list[float]
    """On test, seed by seed."""
    cut_short: int
    """How many of its runs had their best epoch last."""
    left_out: int
    """Auxiliary sentences that were left out, being in the main task's dev or test split."""


@dataclass(frozen=True, kw_only=True)
class Candidate(Comparison, SystemScores):
    """A candidate's scores, and how they compare with the baseline's."""


@dataclass(frozen=True, kw_only=True)
class StudyResult:
    metric: Metric
    baseline_system: SystemScores
    systems: list[Candidate]
    """The candidates, in the order given."""
    seeds: list[int]
    margin: float
    primary: str | None
    looks: int
    """How often verdicts were given on this baseline, with other seeds, candidates or primary."""
    winner: str
    """The system with the best mean on dev."""
    best: Path = field(compare=False)
    """The model folder of the winner's best seed on dev."""

    @property
    def baseline(self) -> float:
        return self.baseline_system.score

    @property
    def advice(self) -> str:
        """One sentence on what to do."""
        if not self.systems:
            return "Only the baseline was trained, so add candidates with --aux to compare."
        if len(self.seeds) == 1:
            return "One seed gives no verdict, so run again with --seeds 5 before you choose."
        winner = next((s for s in self.systems if s.name == self.winner), None)
        if winner and winner.verdict == "helps":
            return f"Train with {winner.name}: it adds {winner.delta:.2f} points of {self.metric}."
        chosen = f"best/ holds {self.winner if winner else 'the baseline'}, which led on dev"
        if winner and winner.verdict == "hurts":
            return f"Dev and test disagree: {chosen} but hurts on test, so prefer the baseline."
        if helpful := [s.name for s in self.systems if s.verdict == "helps"]:
            return f"The test set shows a gain from {' and '.join(helpful)}, but {chosen}."
        undecided = [s for s in self.systems if s.verdict == "undecided"]
        if not any(s.detectable for s in self.systems):
            return "No run differs from the baseline's, so give more or harder data."
        if not undecided:
            return f"No candidate helps, so train on the main task alone; {chosen}."
        needed = [s.seeds_needed for s in undecided if s.seeds_needed]
        remedy = (
            f"about {min(needed)} seeds would settle one"
            if needed
            else "the test set is too small for more seeds to settle it"
        )
        return f"No candidate is shown to help, and {remedy}; {chosen}."

    @property
    def caveats(self) -> list[str]:
        """What a reader should know before trusting the verdicts."""
        systems, notes = [self.baseline_system, *self.systems], []
        if not any(s.score for s in systems):
            notes.append("Every run scored zero: give more training data or more --epochs.")
        if late := [f"{s.name} {s.cut_short}/{len(self.seeds)}" for s in systems if s.cut_short]:
            notes.append(
                f"Runs whose best epoch was their last: {', '.join(late)}. Slower learning can "
                "look like harm; more --epochs would tell."
            )
        notes += [
            f"{s.name}: {s.left_out:,} auxiliary sentences were left out, being in dev or test."
            for s in systems
            if s.left_out
        ]
        if self.looks > 1:
            notes.append(
                f"This is look {self.looks} at these results. Changing seeds, candidates or the "
                "primary until a verdict appears makes false verdicts likelier than 5%."
            )
        return notes

    def to_dict(self) -> dict[str, Any]:
        """The result as JSON values."""
        derived = {"baseline": self.baseline, "advice": self.advice, "caveats": self.caveats}
        return asdict(self) | derived | {"best": str(self.best)}
