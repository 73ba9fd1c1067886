"""What a study compares: its systems, each with a run for every seed and fold."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, product, starmap
from typing import Any

from auxtag.errors import AuxtagError
from auxtag.studies.design import grid
from auxtag.studies.design.grid import Condition
from auxtag.studies.design.options import Options
from auxtag.studies.results.records import BASELINE, Look, Race
from auxtag.training.run import Run, choose_metric
from auxtag.training.tasks.auxiliary import Aux, as_auxes
from auxtag.training.tasks.data import digest
from auxtag.training.tasks.reader import TaskReader, free_name


@dataclass(frozen=True, kw_only=True)
class System:
    candidate: str
    auxes: Sequence[Aux]
    sampling: Condition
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


class Plan:
    """Condition by condition, a baseline and then each candidate, all on the same seeds."""

    def __init__(self, options: Options) -> None:
        self.options = options = grid.with_preset(options)
        grid.check_runs(options)
        candidates = list(product(grid.candidates(options), grid.samplings(options)))
        self.reader = TaskReader(
            options.source,
            **{key: getattr(options, key) for key in ("dev", "test", "also_test", "folds")},
            outside=options.outside,
            encoding=options.encoding,
        )
        conditions = grid.conditions(options, sentences=len(self.reader.folds[0].train))
        recipe, _ = grid.recipe_and_size(options, grid.resolved(conditions[0], ()))
        self.metric = choose_metric(options.metric, self.reader.system((), recipe)[0].task)
        self.seeds = list(range(options.seed, options.seed + options.seeds))
        self.other_tests = {f"test-{digest(test)[:12]}": test for test in self.reader.other_tests}
        if len(self.other_tests) < len(self.reader.other_tests):
            raise AuxtagError("--also-test names the same sentences twice; give them once")

        groups: dict[str, list[tuple[list[Aux], Condition, Condition]]] = {}
        for condition in conditions:
            for place, (auxes, sampling) in enumerate([([], {}), *candidates]):
                own = grid.resolved(condition, auxes)
                group = groups.setdefault(_named("", own), [([], {}, own)])
                # A width that follows the number of tasks can meet one that was given outright.
                if place and (own is condition or (auxes, sampling, own) not in group):
                    group.append((auxes, sampling, own))
        if options.budget and len(groups) > 1:
            raise AuxtagError(
                f"--budget races candidates against one baseline, but varying {min(conditions[0])} "
                "makes several; give it one value"
            )
        self.race: Race | None = None
        self.systems: list[System] = []
        for entry in chain.from_iterable(groups.values()):
            self._add(self._system(*entry))
        self.primary = self._primary()

    def narrow(self, race: Race) -> None:
        """Leave only the baseline and the finalists to be run, on the final's seeds."""
        assert race.final is not None
        self.race, self.seeds = race, self.seeds[: race.final.seeds]
        self.systems = [
            replace(
                system,
                runs=system.runs[: race.final.seeds],
                dropped=bool(system.auxes) and system.name not in race.final.systems,
            )
            for system in self.systems
        ]

    def add_twin(self, name: str) -> None:
        """Add a control: the system of this name, with its auxiliary labels in random order."""
        (system,) = (system for system in self.systems if system.name == name)
        twin = self._system(
            [replace(a, shuffled=True) for a in system.auxes], system.sampling, system.condition
        )
        if all(other.identity != twin.identity for other in self.systems):
            self.systems.append(
                replace(twin, candidate=f"{system.candidate} shuffled", twin_of=name)
            )

    def runs(self) -> Iterator[tuple[str, Run]]:
        """Each run with its name, seed by seed, so that an unfinished study holds whole pairs."""
        for place, seed in enumerate(self.seeds):
            for system in (system for system in self.systems if not system.dropped):
                for fold, run in enumerate(system.runs[place], start=1):
                    of_folds = f", fold {fold}" * bool(self.options.folds)
                    yield f"{system.name}, seed {seed}{of_folds}", run

    def look(self) -> Look | None:
        """What tells this occasion from others, unless it gives no verdicts."""
        baseline, *others = (s for s in self.systems if not (s.twin_of or s.dropped))
        if not others or len(self.seeds) == 1:
            return None
        return Look(
            baseline=baseline.identity,
            seeds=self.seeds,
            candidates=sorted([*(system.identity for system in others), *self.other_tests]),
            primary=next((s.identity for s in others if s.candidate == self.primary), None),
        )

    def count_looks(self, looks: Sequence[Look]) -> int:
        """Those that share a baseline with this plan."""
        own = {system.identity for system in self.systems if not system.auxes}
        return sum(not own.isdisjoint([look.baseline, *look.candidates]) for look in looks)

    def _system(self, auxes: Sequence[Aux], sampling: Condition, condition: Condition) -> System:
        recipe, size = grid.recipe_and_size(self.options, condition | sampling)
        folds = [
            self.reader.system(auxes, recipe, fold=fold, train_size=size)
            for fold in range(len(self.reader.folds))
        ]
        parts = (data.task.name + aux.suffix for data, aux in zip(folds[0][1:], auxes, strict=True))
        return System(
            candidate=_named("+".join(parts) or BASELINE, sampling),
            auxes=auxes,
            sampling=sampling,
            condition=condition,
            runs=[
                [Run(tasks=tasks, recipe=recipe, metric=self.metric, seed=seed) for tasks in folds]
                for seed in self.seeds
            ],
        )

    def _add(self, system: System) -> None:
        for other in self.systems:
            if other.runs[0][0].key == system.runs[0][0].key:
                raise AuxtagError(f"{system.name} is the same system as {other.name}; give it once")
        taken = {other.candidate for other in self.systems if other.condition == system.condition}
        self.systems.append(replace(system, candidate=free_name(system.candidate, taken)))

    def _primary(self) -> str | None:
        """Find the declared comparison among the candidates, as it was given or by its name."""
        primary, candidates = self.options.primary, [s for s in self.systems if s.auxes]
        if primary is None:
            return None
        auxes = as_auxes(primary) if primary in self.options.aux else None
        names = [s.candidate for s in candidates if s.auxes == auxes]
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
