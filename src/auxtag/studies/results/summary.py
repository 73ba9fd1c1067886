"""From a study's stored plan and runs to its result, whether it has ended or not."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from math import nan
from statistics import fmean

import numpy as np

from auxtag.formats.predictions import Tagged
from auxtag.measures.intervals import Counts, Uncertainty, by_unit, scores_of, uncertainty, units_of
from auxtag.measures.paper_test import token_bootstrap
from auxtag.studies.results.finished import Finished
from auxtag.studies.results.forecast import with_forecast
from auxtag.studies.results.records import StoredSystem, StoredTest
from auxtag.studies.results.result import (
    Candidate,
    Control,
    ResultTable,
    StudyResult,
    SystemScores,
    leader,
)
from auxtag.studies.results.usage import unused
from auxtag.studies.results.verdicts import ALPHA, STAGES, Comparison, compare
from auxtag.studies.results.wording import worded


def summarise(finished: Finished) -> StudyResult:
    """Work out a study's verdicts, winner, forecast and advice from the runs that have finished."""
    plan = finished.plan
    folder = finished.folder
    main, *others = (_Comparer(finished, test).table() for test in plan.tests)
    winner = leader([main.baseline_system, *main.other_baselines, *main.systems])
    if winner and not plan.has_dev:
        winner = _plainest(winner, main, margin=plan.margin)
    result = StudyResult(
        **vars(main),
        metric=plan.metric,
        other_tests={test.name: t for test, t in zip(plan.tests[1:], others, strict=True)},
        seeds=plan.seeds,
        rotating_folds=len(plan.tests[0].rotating_folds),
        has_dev=plan.has_dev,
        margin=plan.margin,
        primary=plan.primary,
        looks=plan.looks,
        winner=winner.name if winner else None,
        failures=[
            f"{system.name}, seed {seed}: {finished.failures[key]}"
            for system in plan.trained
            for seed, folds in zip(plan.seeds, system.runs, strict=False)
            for key in folds
            if key in finished.failures
        ],
        pending=finished.pending,
        heats=[heat.model_dump() for heat in plan.race.heats] if plan.race else [],
        best=folder.best,
        report=folder.report,
    )
    return worded(with_forecast(result, finished), more_caveats=unused(finished))


def _plainest(winner: SystemScores, table: ResultTable, *, margin: float) -> SystemScores:
    """Prefer the winner's baseline if the lead is too small, on the sentences that chose it."""
    if isinstance(winner, Candidate) and winner in table.systems and winner.delta <= margin:
        baselines = table.baseline_system, *table.other_baselines
        return next(system for system in baselines if system.name == winner.compared_with)
    return winner


def paper_p(before: Sequence[Tagged], after: Sequence[Tagged], *, outside: str | None) -> float:
    """Compute the p-value of the paper's test, a bootstrap over the tokens of two single runs.

    Args:
        before: The baseline's tagged test sentences.
        after: The same sentences, as the candidate tagged them.
        outside: The gold label whose tokens are left out, if any.
    """
    changes = Counter(
        (new == gold) - (old == gold)
        for first, second in zip(before, after, strict=True)
        for gold, old, new in zip(first.gold, first.predicted, second.predicted, strict=True)
        if gold != outside
    )
    return token_bootstrap(wins=changes[1], losses=changes[-1], tokens=changes.total())


class _Comparer:
    """Makes the comparisons on one test set."""

    def __init__(self, finished: Finished, test: StoredTest) -> None:
        self.finished = finished
        self.test = test
        self.plan = finished.plan
        self.units = units_of(test.documents)
        self.rivals = [s for s in self.plan.systems if s.runs and not s.twin_of]
        # Each family has one reference: a baseline for its candidates, the first for the others.
        self.baselines = [system for system in self.rivals if system.is_baseline]
        self.groups = [[s for s in self.rivals if s.baseline == b.name] for b in self.baselines]
        self.families = [family for family in (self.baselines, *self.groups) if len(family) > 1]
        self.alpha = ALPHA / max(1, len(self.families) * len(self.plan.tests))
        self.folds = len(test.rotating_folds) or 1
        self._noise = cache(self._noise_of)

    def table(self) -> ResultTable:
        """Compare each candidate with its baseline, and the later baselines with the first."""
        found = {s.name: s for group in self.groups for s in self._family(*group)}
        candidates = (s for s in self.plan.systems if not (s.is_baseline or s.twin_of))
        return ResultTable(
            baseline_system=self._scores(self.baselines[0]),
            other_baselines=self._family(*self.baselines),
            systems=[found.get(system.name) or self._dropped(system) for system in candidates],
            resampled="sentences" if self.units is None else "documents",
            also_in_training=self.test.also_in_training,
        )

    def _family(self, reference: StoredSystem, *rivals: StoredSystem) -> list[Candidate]:
        """Compare each rival with the reference, on the seeds that the two have finished."""
        primary = next((s for s in rivals if s.candidate == self.plan.primary), None)
        # Where runs are missing, each is compared on the seeds that it shares with the reference.
        shared = [tuple(self.finished.seeds(reference, system)) for system in rivals]
        others = [i for i, family in enumerate(self.families) if family != [reference, *rivals]]
        found = {
            seeds: self._compare(reference, rivals, seeds, primary, self.alpha, len(rivals), others)
            for seeds in set(shared)
        }
        return [
            Candidate(
                **vars(self._scores(system)),
                **vars(found[seeds][system.name]),
                candidate=system.candidate,
                compared_with=reference.name,
                paper_p=self._paper_p(reference, system, seeds[:1]),
                control=self._control(system),
            )
            for system, seeds in zip(rivals, shared, strict=True)
        ]

    def _dropped(self, system: StoredSystem) -> Candidate:
        scores = vars(self._scores(system))
        return Candidate(**scores, candidate=system.candidate, delta=nan, verdict="dropped")

    def _compare(
        self,
        reference: StoredSystem,
        rivals: Sequence[StoredSystem],
        seeds: Sequence[int],
        primary: StoredSystem | None,
        alpha: float,
        comparisons: int,
        others: Iterable[int] = (),
    ) -> dict[str, Comparison]:
        """Compare the `rivals` that have finished these seeds, and give the results by name.

        `others` are the places in `families` of those that help to estimate the noise.
        """
        if not seeds:
            return {system.name: Comparison(delta=nan) for system in rivals}
        if self.plan.in_stages:
            stage = min(stage for stage in STAGES if stage >= len(seeds))
            alpha *= STAGES[stage]
        ready = self._ready(rivals, seeds)
        # A primary that is not ready gets the place past the end.
        primary_place = [*ready, primary].index(primary) if primary else None
        noises = (self._noise(place, tuple(seeds)) for place in others)
        found = compare(
            self._counts([reference, *ready], seeds),
            margin=self.plan.margin,
            primary=primary_place,
            alpha=alpha,
            comparisons=comparisons,
            folds=self.folds,
            others=[noise for noise in noises if noise],
        )
        return {system.name: comparison for system, comparison in zip(ready, found, strict=True)}

    def _noise_of(self, place: int, seeds: tuple[int, ...]) -> Uncertainty | None:
        """Estimate the noise in the family at `place`, if enough of it has finished these seeds."""
        family = self.families[place]
        ready = self._ready(family, seeds)
        if len(seeds) > 1 and len(ready) > 1 and ready[0] is family[0]:
            return uncertainty(self._counts(ready, seeds), folds=self.folds)
        return None

    def _ready(self, systems: Iterable[StoredSystem], seeds: Sequence[int]) -> list[StoredSystem]:
        """Keep the systems that have finished all of these seeds."""
        return [system for system in systems if set(seeds) <= set(self.finished.seeds(system))]

    def _counts(self, systems: Iterable[StoredSystem], seeds: Sequence[int]) -> Counts:
        """Gather the metric's counts, [systems, seeds, units, 2]."""
        counts = [
            [self.finished.counts(s, seed, self.test.stem) for seed in seeds] for s in systems
        ]
        return by_unit(np.array(counts), self.units)

    def _control(self, system: StoredSystem) -> Control | None:
        """Compare a system with its shuffled twin, if it has one."""
        twin = next((s for s in self.plan.systems if s.twin_of == system.name), None)
        if twin is None:
            return None
        # Winners were picked for their scores, so the interval must hold for any candidate's twin.
        candidates = len(self.rivals) - len(self.baselines)
        group = [s for s in self.rivals if s.baseline == system.baseline]
        seeds = self.finished.seeds(twin, system)
        alpha = ALPHA / len(self.plan.tests)
        found = self._compare(twin, group, seeds, None, alpha, candidates)[system.name]
        return Control(name=twin.name, score=self._scores(twin).score, **vars(found))

    def _paper_p(
        self, reference: StoredSystem, system: StoredSystem, first_seed: Sequence[int]
    ) -> float | None:
        if not (self.plan.paper_test and first_seed):
            return None
        (seed,) = first_seed
        outside = self.finished.records(reference, seed)[0].test.outside
        before = self.finished.predictions(reference, seed, test=self.test.stem)
        after = self.finished.predictions(system, seed, test=self.test.stem)
        return paper_p(before, after, outside=outside)

    def _scores(self, system: StoredSystem) -> SystemScores:
        finished = self.finished
        seeds = finished.seeds(system)
        scores = [float(scores_of(finished.counts(system, s, self.test.stem))) for s in seeds]
        records = [finished.records(system, seed) for seed in seeds]
        return SystemScores(
            name=system.name,
            score=_mean(scores),
            dev_score=_mean(record.dev_score for folds in records for record in folds),
            scores=scores,
            cut_short=sum(any(record.cut_short for record in folds) for folds in records),
            left_out=system.left_out,
            condition=system.condition,
        )


def _mean(values: Iterable[float]) -> float:
    return fmean(list(values) or [nan])
