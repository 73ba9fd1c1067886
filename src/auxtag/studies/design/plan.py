"""What a study compares: its systems, each with a run for every seed and fold."""

import json
import logging
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce
from itertools import chain, product, starmap
from typing import Any

from auxtag.data.conventions import USUAL, Conventions
from auxtag.data.corpus import Corpus
from auxtag.exceptions import AuxtagError, Unsuited
from auxtag.measures import forecast
from auxtag.measures.scores import Metric
from auxtag.records import fingerprint
from auxtag.steps.scoring import Score
from auxtag.studies.design import grid
from auxtag.studies.design.graph import scoring_steps
from auxtag.studies.design.grid import ALL, Addition, Condition
from auxtag.studies.design.options import Options
from auxtag.studies.design.replicates import Replicates, suits_rotation
from auxtag.studies.results.records import BASELINE, Race
from auxtag.training.recipe import Recipe
from auxtag.training.run import Run, choose_metric
from auxtag.training.tasks.auxiliary import Aux, as_auxes
from auxtag.training.tasks.reader import WHOLE, TaskReader, free_name
from auxtag.training.tasks.resource_reader import read_resources

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class System:
    candidate: str
    addition: Addition
    condition: Condition
    runs: list[list[Run]]
    """By seed, then by fold."""
    twin_of: str | None = None
    dropped: bool = False

    @property
    def name(self) -> str:
        return _named(self.candidate, self.condition)

    @property
    def baseline(self) -> str:
        return _named(BASELINE, self.condition)

    @property
    def identity(self) -> str:
        """A key that leaves the seed out."""
        return replace(self.runs[0][0], seed=0).key


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Condition by condition, a baseline and then each candidate, on the same seeds."""

    options: Options
    reader: TaskReader
    metric: Metric
    replicates: Replicates
    seeds: list[int]
    """Of the system that has most."""
    other_tests: dict[str, Corpus]
    """By the stem of their files."""
    systems: Sequence[System] = ()
    smaller: Mapping[str, Sequence[System]] = field(default_factory=dict)
    """For a forecast: some of those, by name, on smaller shares of their training sentences."""
    race: Race | None = None

    @classmethod
    def of(cls, options: Options, conventions: Conventions = USUAL) -> "Plan":
        options = grid.with_preset(options)
        grid.check_runs(options)
        grid.candidates(options)  # A misspelt task is named before any corpus is read.
        keys = "dev", "test", "also_test", "noisy", "folds", "outside", "scheme"
        given = {key: getattr(options, key) for key in keys}
        given["locate"] = options.locate
        rotate_if = partial(suits_rotation, options, conventions)
        reader = TaskReader(options.source, conventions=conventions, rotate_if=rotate_if, **given)
        replicates = Replicates.of(options, reader)
        options = options.model_copy(update={"settings": replicates.settings | options.settings})
        resources = read_resources(options, reader)
        conditions = grid.conditions(options, sentences=len(reader.folds[0].train))
        recipe, _ = grid.recipe_and_size(options, grid.resolved(conditions[0], ()))
        plan = cls(
            options=options,
            reader=reader,
            metric=choose_metric(options.metric, reader.system((), recipe)[0].task),
            replicates=replicates,
            seeds=list(range(options.seed, options.seed + replicates.seeds)),
            other_tests={f"test-{reader.digest(test)[:12]}": test for test in reader.other_tests},
        )
        if len(plan.other_tests) < len(reader.other_tests):
            raise AuxtagError("--also-test names the same sentences twice; give them once")

        groups: dict[str, list[tuple[Addition, Condition]]] = {}
        for condition, addition in product(
            conditions, [Addition(), *grid.additions(options, resources)]
        ):
            own = grid.resolved(condition, addition.auxes)
            group = groups.setdefault(_named("", own), [(Addition(), own)])
            # A width that follows the number of tasks can meet one that was given outright.
            if addition and (own is condition or (addition, own) not in group):
                group.append((addition, own))
        if options.budget and len(groups) > 1:
            raise AuxtagError(
                f"--budget races candidates against one baseline, but varying {min(conditions[0])} "
                "makes several; give it one value"
            )
        unsuited = []
        for addition, condition in chain.from_iterable(groups.values()):
            try:
                plan = plan._with(plan._system(addition, condition, plan.seeds))
            except Unsuited as error:
                unsuited.append(error)
                logger.warning(
                    "%s: %s",
                    _named(f"{addition.name or 'a candidate'} is left out", condition),
                    error,
                )
        if unsuited and not any(system.addition for system in plan.systems):
            raise unsuited[0]
        for kind, note in plan.notes.items():
            logger.info("%s: %s", kind, note)
        _ = plan.primary  # which fails now, not after the work
        return plan

    def narrowed(self, race: Race) -> "Plan":
        """With only the baseline and the finalists to be run, on the final's seeds."""
        final = race.final
        assert final is not None
        systems = [
            replace(
                s,
                runs=s.runs[: final.seeds],
                dropped=bool(s.addition) and s.name not in final.systems,
            )
            for s in self.systems
        ]
        return replace(self, race=race, seeds=self.seeds[: final.seeds], systems=systems)

    def extended(self, names: Container[str], seeds: int) -> "Plan":
        """With so many seeds for the systems of these names."""
        more = list(range(self.seeds[0], self.seeds[0] + seeds))
        systems = [
            replace(s, runs=[[replace(run, seed=seed) for run in s.runs[0]] for seed in more])
            if s.name in names
            else s
            for s in self.systems
        ]
        return replace(self, seeds=more, systems=systems)

    def on_everything(self, system: System, best: Run) -> Run:
        """Make the run of a system that learns from the sentences that were set aside too.

        Args:
            system: One of the plan's.
            best: Its best run. That is the answer if the user gave dev and test, or a `train_size`.
        """
        if self.replicates.rotates:
            return self._runs(system.addition, system.condition, [WHOLE])[0]
        _, size = self._recipe_and_size(system.addition, system.condition)
        if size != 1 or not self.reader.sets_aside:
            return best
        (whole,) = self._runs(system.addition, system.condition, [WHOLE])
        has_dev = bool(self.reader.main.dev)
        if self.options.folds:  # A fold's model has learnt any dev and test split of the user's.
            return whole if has_dev else whole.unstopped()
        return whole.after(best, has_dev=has_dev)

    def with_control(self, name: str) -> "Plan":
        """Also with the system of this name, but with what it adds in random order."""
        (system,) = (system for system in self.systems if system.name == name)
        added, words = system.addition, list(system.runs[0][0].tasks[0].word_counts)
        auxes = [replace(aux, shuffled=True) for aux in added.auxes]
        shuffled = replace(added, auxes=auxes, resources=added.resources.control(words))
        control = self._system(shuffled, system.condition, self.seeds[: len(system.runs)])
        if any(other.identity == control.identity for other in self.systems):
            return self
        control = replace(control, candidate=f"{system.candidate} shuffled", twin_of=name)
        return replace(self, systems=[*self.systems, control])

    def with_smaller(self, name: str) -> "Plan":
        """Also with the learning curves of the system of this name, and of its baseline."""
        by_name = {system.name: system for system in self.systems}
        seeds = self.seeds[: len(self.reader.folds) if self.replicates.rotates else forecast.SEEDS]

        def shares(system: System) -> list[System]:
            whole = len(system.runs[0][0].tasks[0].corpus.train)
            sizes = sorted({round(share * whole) for share in forecast.SHARES} - {0, 1, whole})
            conditions = (system.condition | {"train_size": size} for size in sizes)
            found = (self._system(system.addition, c, seeds) for c in conditions)
            return [replace(one, candidate=f"{system.candidate}, forecast") for one in found]

        return replace(
            self, smaller={n: shares(by_name[n]) for n in (by_name[name].baseline, name)}
        )

    @property
    def identity(self) -> str:
        """A hash of all that decides a race: the systems, the seeds and the budget."""
        systems = [(system.name, system.identity) for system in self.systems]
        return fingerprint([systems, self.seeds, self.primary, self.options.budget])

    @property
    def trained(self) -> list[System]:
        return [*self.systems, *chain(*self.smaller.values())]

    def runs(self) -> Iterator[tuple[str, Run]]:
        """Each run with its name, seed by seed, so that an unfinished study holds whole pairs."""
        for place, seed in enumerate(self.seeds):
            for system in (s for s in self.trained if s.runs[place:] and not s.dropped):
                for fold, run in enumerate(system.runs[place], start=1):
                    of_folds = f", fold {fold}" * bool(self.options.folds)
                    yield f"{system.name}, seed {seed}{of_folds}", run

    @cached_property
    def notes(self) -> dict[str, str]:
        """What each resource holds, and how much of it is used."""
        notes: dict[str, str] = {}
        for system in reversed(self.systems):  # The last of each condition has the most.
            notes = system.runs[0][0].notes() | notes
        return notes

    @cached_property
    def steps(self) -> dict[str, list[Score]]:
        """By each run's key, the steps that score it: on the main test set, then on the others."""
        return scoring_steps(list(self.runs()), self.other_tests)

    def _system(self, addition: Addition, condition: Condition, seeds: Sequence[int]) -> System:
        if addition.name == ALL:
            joined = partial(self._joined, self._recipe_and_size(addition, condition)[0])
            addition = replace(addition, auxes=reduce(joined, addition.auxes, addition.auxes[:0]))
        runs = self._runs(addition, condition, range(len(self.reader.folds)))
        tasks = zip(runs[0].tasks[1:], addition.auxes, strict=True)
        name = addition.name or "+".join(data.task.name + aux.suffix for data, aux in tasks)
        return System(
            candidate=_named(name or BASELINE, addition.sampling),
            addition=addition,
            condition=condition,
            runs=[
                [replace(run, seed=seed) for run in self.replicates.of_seed(seed, runs)]
                for seed in seeds
            ],
        )

    def _runs(self, addition: Addition, condition: Condition, folds: Iterable[int]) -> list[Run]:
        """On the first seed."""
        recipe, size = self._recipe_and_size(addition, condition)
        runs = (
            Run(
                tasks=self.reader.system(addition.auxes, recipe, fold=fold, train_size=size),
                recipe=recipe,
                metric=self.metric,
                seed=self.seeds[0],
                resources=addition.resources,
            )
            for fold in folds
        )
        return [run if self.replicates.has_dev else run.unstopped() for run in runs]

    def _recipe_and_size(self, addition: Addition, condition: Condition) -> tuple[Recipe, float]:
        return grid.recipe_and_size(
            self.options,
            condition | addition.sampling,
            documents=self.reader.kind == "spans",
            leaning=addition.resources.has_vectors,
            lean=addition.resources.suit_lean and not addition.auxes,
        )

    def _joined(self, recipe: Recipe, auxes: Sequence[Aux], aux: Aux) -> Sequence[Aux]:
        """With one task more, unless it is a variant of another or cannot go with them."""
        if any(other.source == aux.source for other in auxes):
            return auxes
        try:
            self.reader.system([*auxes, aux], recipe)
        except Unsuited as error:
            logger.warning("%s leaves a task out: %s", ALL, error)
            return auxes
        return [*auxes, aux]

    def _with(self, system: System) -> "Plan":
        for other in self.systems:
            ours, theirs = system.runs[0][0], other.runs[0][0]
            if ours.key == theirs.key and system.addition.name != ALL:
                same = f"{system.name} is the same system as {other.name}"
                if ours.describe() == theirs.describe():
                    raise AuxtagError(f"{same}; give it once")
                logger.warning("%s on this data, so they share their runs", same)
        taken = {other.candidate for other in self.systems if other.condition == system.condition}
        system = replace(system, candidate=free_name(system.candidate, taken))
        return replace(self, systems=[*self.systems, system])

    @cached_property
    def primary(self) -> str | None:
        """Find the declared comparison among the candidates, as it was given or by its name."""
        primary, candidates = self.options.primary, [s for s in self.systems if s.addition]
        if primary is None:
            return None
        auxes = as_auxes(primary) if primary in self.options.aux else None
        names = [s.candidate for s in candidates if s.addition.auxes == auxes]
        names += [s.candidate for s in candidates if s.candidate == primary]
        if not names:
            choices = ", ".join(dict.fromkeys(system.candidate for system in candidates))
            raise AuxtagError(f"--primary is none of the candidates; give one of {choices}")
        return names[0]


def _named(candidate: str, condition: Condition) -> str:
    def shown(key: str, value: Any) -> str:
        if key == "train_size" and value <= 1:
            return f"{key}={100 * value:g}%"
        return f"{key}={value if isinstance(value, str) else json.dumps(value, default=str)}"

    return (
        f"{candidate} [{', '.join(starmap(shown, condition.items()))}]" if condition else candidate
    )
