"""What a study compares: its systems, each with a run for every seed and fold."""

import json
import logging
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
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
    """A baseline or a candidate under one condition, with its runs."""

    candidate: str
    addition: Addition
    condition: Condition
    runs: list[list[Run]]
    """Its runs, by seed and then by fold."""
    twin_of: str | None = None
    """For a control: the name of the system whose additions it has in random order."""
    dropped: bool = False
    """Whether a race left it out of the final."""

    @property
    def name(self) -> str:
        """The candidate's name, followed by the condition."""
        return _named(self.candidate, self.condition)

    @property
    def baseline(self) -> str:
        """The name of the baseline under the same condition."""
        return _named(BASELINE, self.condition)

    @property
    def first_run(self) -> Run:
        """The run of its first seed, on that seed's first fold."""
        return self.runs[0][0]

    @property
    def identity(self) -> str:
        """A key that leaves the seed out."""
        return replace(self.first_run, seed=0).key


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The systems of a study: under each condition, a baseline and then each candidate.

    They all have the same seeds.
    """

    options: Options
    reader: TaskReader
    metric: Metric
    replicates: Replicates
    seeds: list[int]
    """The seeds of the system that has most."""
    other_tests: dict[str, Corpus]
    """The further test sets, by the stem of their files."""
    systems: Sequence[System] = ()
    smaller: Mapping[str, Sequence[System]] = field(default_factory=dict)
    """For a forecast: some systems, by name, on smaller shares of their training sentences."""
    race: Race | None = None

    @classmethod
    def of(cls, options: Options, conventions: Conventions = USUAL) -> "Plan":
        """Read the data that the options name, and plan every system's runs.

        Args:
            options: What the user asks for.
            conventions: Those under which the folder's first study was planned.
        """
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
        main_task = reader.system((), recipe)[0].task
        plan = cls(
            options=options,
            reader=reader,
            metric=choose_metric(options.metric, main_task),
            replicates=replicates,
            seeds=list(range(options.seed, options.seed + replicates.seeds)),
            other_tests={f"test-{reader.digest(test)[:12]}": test for test in reader.other_tests},
        )
        if len(plan.other_tests) < len(reader.other_tests):
            raise AuxtagError("--also-test names the same sentences twice; give them once")

        groups: dict[str, list[tuple[Addition, Condition]]] = {}
        additions = [Addition(), *grid.additions(options, resources)]
        for condition, addition in product(conditions, additions):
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
                left_out = f"{addition.name or 'a candidate'} is left out"
                logger.warning("%s: %s", _named(left_out, condition), error)
        if unsuited and not any(system.addition for system in plan.systems):
            raise unsuited[0]
        for kind, note in plan.notes.items():
            logger.info("%s: %s", kind, note)
        _ = plan.primary  # A wrong --primary fails now, and not after the work.
        return plan

    def narrowed(self, race: Race) -> "Plan":
        """Keep only the baseline and the race's finalists to be run, on the final's seeds."""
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
        """Give the systems of these names `seeds` seeds in all."""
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
        """Add a twin of the system of this name, which has what that adds in random order."""
        (system,) = (system for system in self.systems if system.name == name)
        added = system.addition
        words = list(system.first_run.tasks[0].word_counts)
        auxes = [replace(aux, shuffled=True) for aux in added.auxes]
        shuffled = replace(added, auxes=auxes, resources=added.resources.control(words))
        control = self._system(shuffled, system.condition, self.seeds[: len(system.runs)])
        if any(other.identity == control.identity for other in self.systems):
            return self
        control = replace(control, candidate=f"{system.candidate} shuffled", twin_of=name)
        return replace(self, systems=[*self.systems, control])

    def with_smaller(self, name: str) -> "Plan":
        """Add the learning curves of the system of this name, and of its baseline."""
        by_name = {system.name: system for system in self.systems}
        seed_count = len(self.reader.folds) if self.replicates.rotates else forecast.SEEDS
        seeds = self.seeds[:seed_count]

        def shares(system: System) -> list[System]:
            whole = len(system.first_run.tasks[0].corpus.train)
            sizes = sorted({round(share * whole) for share in forecast.SHARES} - {0, 1, whole})
            conditions = (system.condition | {"train_size": size} for size in sizes)
            found = (self._system(system.addition, c, seeds) for c in conditions)
            return [replace(one, candidate=f"{system.candidate}, forecast") for one in found]

        pair = by_name[name].baseline, name
        return replace(self, smaller={each: shares(by_name[each]) for each in pair})

    @property
    def identity(self) -> str:
        """A hash of all that decides a race: the systems, the seeds and the budget."""
        systems = [(system.name, system.identity) for system in self.systems]
        return fingerprint([systems, self.seeds, self.primary, self.options.budget])

    @property
    def trained(self) -> list[System]:
        """The systems that are compared, and then the smaller ones of a forecast."""
        return [*self.systems, *chain(*self.smaller.values())]

    def runs(self) -> Iterator[tuple[str, Run]]:
        """Yield each run with its name, seed by seed, so that a stopped study has whole pairs."""
        for place, seed in enumerate(self.seeds):
            for system in self.trained:
                if system.dropped or place >= len(system.runs):
                    continue
                for fold, run in enumerate(system.runs[place], start=1):
                    of_folds = f", fold {fold}" if self.options.folds else ""
                    yield f"{system.name}, seed {seed}{of_folds}", run

    @cached_property
    def notes(self) -> dict[str, str]:
        """What each resource holds, and how much of it is used."""
        notes: dict[str, str] = {}
        for system in reversed(self.systems):  # The last of each condition has the most.
            notes = system.first_run.notes() | notes
        return notes

    @cached_property
    def steps(self) -> dict[str, list[Score]]:
        """The steps that score each run, by its key: on the main test set, then on the others."""
        return scoring_steps(list(self.runs()), self.other_tests)

    def _system(self, addition: Addition, condition: Condition, seeds: Sequence[int]) -> System:
        if addition.name == ALL:
            recipe, _ = self._recipe_and_size(addition, condition)
            auxes = addition.auxes[:0]  # Empty, but of the same type, since additions are compared.
            for aux in addition.auxes:
                auxes = self._joined(recipe, auxes, aux)
            addition = replace(addition, auxes=auxes)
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
        """Make a system's run on each of these folds, with the first seed."""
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
        """Add a task to `auxes`, unless it is a variant of one of them or cannot go with them."""
        if any(other.source == aux.source for other in auxes):
            return auxes
        try:
            self.reader.system([*auxes, aux], recipe)
        except Unsuited as error:
            logger.warning("%s leaves a task out: %s", ALL, error)
            return auxes
        return [*auxes, aux]

    def _with(self, system: System) -> "Plan":
        """Add a system under a free name, and refuse one that was given twice."""
        for other in self.systems:
            ours = system.first_run
            theirs = other.first_run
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
        primary = self.options.primary
        candidates = [system for system in self.systems if system.addition]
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
    """Write a candidate's name with its condition, as in `pos [train_size=50%]`."""

    def shown(key: str, value: Any) -> str:
        if key == "train_size" and value <= 1:
            return f"{key}={100 * value:g}%"
        text = value if isinstance(value, str) else json.dumps(value, default=str)
        return f"{key}={text}"

    if not condition:
        return candidate
    settings = ", ".join(starmap(shown, condition.items()))
    return f"{candidate} [{settings}]"
