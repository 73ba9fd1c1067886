"""What a study folder's JSON files hold. None of it needs the corpora, or PyTorch, to be read."""

from itertools import chain
from typing import Any

from pydantic import BaseModel

from auxtag.data.conventions import USUAL, Conventions
from auxtag.measures.label_stats import LabelStats
from auxtag.measures.scores import Metric
from auxtag.steps.records import MAIN_TEST

BASELINE = "baseline"


def fold_of(seed: int, folds: int) -> int:
    """Give the rotating fold that a seed is tested on, counted from 0."""
    return (seed - 1) % folds


class Heat(BaseModel):
    """A round of a race, in which systems are trained part of the way and the best go on."""

    systems: list[str]
    seeds: int
    epochs: int
    keep: int
    scores: dict[str, float] = {}
    """The mean on dev of each system that did not fail, once the heat has been run."""
    seconds: float = 0

    @property
    def survivors(self) -> list[str]:
        """The systems that go on, best first.

        A tie, such as that of runs that have yet to learn, drops nobody.
        """
        ranking = sorted(self.scores, key=lambda name: -self.scores[name])
        least = min(self.scores[name] for name in ranking[: self.keep])
        return [name for name in ranking if self.scores[name] >= least]


class Final(BaseModel):
    """The last round of a race, whose runs are whole and are scored on test."""

    systems: list[str]
    """The candidates that get a verdict."""
    seeds: int


class Race(BaseModel):
    """The heats that a budget has paid for so far, and the final once it is chosen."""

    identity: str
    """A hash of the systems, the seeds and the budget."""
    budget: float
    heats: list[Heat] = []
    epoch_seconds: dict[str, float] = {}
    final: Final | None = None


class CorpusPasses(BaseModel):
    """How a system goes through an auxiliary corpus's training sentences."""

    sentences: int
    passes: float
    """How often it goes through them in each epoch of the main task."""


class StoredSystem(BaseModel):
    """A system of a stored plan, with the keys of its runs."""

    name: str
    candidate: str
    """The name without the condition."""
    baseline: str
    """The name of the baseline under the same condition; a baseline's own."""
    runs: list[list[str]]
    """The keys of its runs, by seed and then by fold; none if it was dropped in a race."""
    condition: dict[str, Any] = {}
    corpora: list[str] = []
    """The names of its auxiliary corpora."""
    readings: list[CorpusPasses] = []
    """How it goes through each of those corpora, if the folder has recorded that."""
    train_sentences: int | None = None
    left_out: int = 0
    twin_of: str | None = None
    """For a control: the system whose auxiliary labels it has in random order."""

    @property
    def is_baseline(self) -> bool:
        """Whether it is the baseline of its condition."""
        return self.name == self.baseline


class StoredTest(BaseModel):
    """A test set of a stored plan."""

    name: str = MAIN_TEST
    stem: str = MAIN_TEST
    """The stem of its files in each run's folder."""
    documents: list[int | None] = []
    """The document of each sentence. The main test set's folds follow one another."""
    also_in_training: int = 0
    rotating_folds: list[int] = []
    """The number of sentences in each fold, if a seed is tested on only one of them."""


class StoredCorpus(BaseModel):
    """The measures and the hash of a corpus that a study uses."""

    stats: LabelStats
    digest: str
    has_classes: bool = True
    """Whether its labels are classes. The label measures of a regression mean nothing."""


class StoredPlan(BaseModel):
    """All that gives the runs their meaning. It is written before the first of them starts."""

    metric: Metric
    seeds: list[int]
    margin: float
    primary: str | None
    systems: list[StoredSystem]
    looks: int
    tests: list[StoredTest] = [StoredTest()]
    corpora: dict[str, StoredCorpus] = {}
    """The corpora by name, with the main task's first."""
    vectors: dict[str, str] = {}
    """The coverage of each table of word vectors, by its digest."""
    resources: dict[str, str] = {}
    """A note on each kind of resource that was given."""
    smaller: dict[str, list[StoredSystem]] = {}
    """For a forecast: some of the systems, by name, on fewer training sentences."""
    labelled: int = 0
    """The sentences that a forecast multiplies."""
    in_stages: bool = False
    """Whether seeds were added where they could settle a verdict."""
    has_dev: bool = True
    """Whether there is a dev split. If not, a run's test sentences stood in and chose nothing."""
    paper_test: bool = False
    race: Race | None = None
    command: str | None = None
    study_file: str | None = None

    @property
    def trained(self) -> list[StoredSystem]:
        """The systems that are compared, and then the smaller ones of a forecast."""
        return [*self.systems, *chain(*self.smaller.values())]


class Analysis(BaseModel):
    """One occasion on which verdicts were given."""

    baseline: str
    """The key of its run with seed 0, which stands for the data and the settings."""
    seeds: list[int]
    candidates: list[str]
    primary: str | None


class Summary(BaseModel):
    """The content of `study.json`: the folder's latest plan, its result and its history."""

    plan: StoredPlan | None = None
    result: dict[str, Any] | None = None
    """The result as JSON values, once the plan has been carried out."""
    runs: dict[str, list[str]] = {}
    """The keys of each system's runs, seed by seed."""
    looks: list[Analysis] = []
    conventions: Conventions = USUAL
    handed_over: str | None = None
    """The key of the training whose model is in best/."""
    best: str | None = None
    """The checksum of that model's description, where known. A handover under way has none."""
    failures: dict[str, str] = {}
    """Why a run failed, by its key."""
