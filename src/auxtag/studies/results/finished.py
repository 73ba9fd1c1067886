"""The finished runs of a stored plan, by system and seed."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from auxtag.exceptions import AuxtagError
from auxtag.formats.predictions import Tagged
from auxtag.measures.intervals import Counts
from auxtag.steps.records import MAIN_TEST, RunRecord, Tested
from auxtag.studies.results.folder import StudyFolder
from auxtag.studies.results.records import StoredPlan, StoredSystem, Summary


class Finished:
    """A seed of a system counts as finished when all of its folds are, on every test set."""

    def __init__(self, folder: StudyFolder, summary: Summary) -> None:
        if summary.plan is None:
            raise AuxtagError(
                f"{folder.path}: has nothing to report yet, since its study is still in a race's "
                "heats or was stopped early; the same command carries on from there"
            )
        self.folder = folder
        self.plan: StoredPlan = summary.plan
        self.systems = {system.name: system for system in self.plan.systems}
        self._record, self._tested = cache(folder.read_run), cache(folder.read_tested)
        keys = {key for system in self.plan.systems for folds in system.runs for key in folds}
        done = {k for k in keys if all(folder.has_run(k, test.stem) for test in self.plan.tests)}
        self.failures = {key: why for key, why in summary.failures.items() if key in keys - done}
        self.pending = len(keys - done - self.failures.keys())
        self._keys = {
            system.name: {
                seed: folds
                for seed, folds in zip(self.plan.seeds, system.runs, strict=False)
                if done.issuperset(folds)
            }
            for system in self.plan.systems
        }

    def seeds(self, *systems: StoredSystem) -> list[int]:
        """Those that all of `systems` have finished."""
        return [s for s in self.plan.seeds if all(s in self._keys[o.name] for o in systems)]

    def records(self, system: StoredSystem, seed: int) -> list[RunRecord]:
        """One a fold."""
        return [self._record(key) for key in self._keys[system.name][seed]]

    def tested(self, system: StoredSystem, seed: int, test: str = MAIN_TEST) -> Sequence[Tested]:
        if test == MAIN_TEST:
            return self.records(system, seed)
        return [self._tested(key, test) for key in self._keys[system.name][seed]]

    def counts(self, system: StoredSystem, seed: int, test: str) -> Counts:
        """[sentences, 2]. Folds share out the main test set, while each meets all of another."""
        folds = [np.array(tested.test_counts) for tested in self.tested(system, seed, test)]
        return np.concatenate(folds) if test == MAIN_TEST else np.asarray(np.sum(folds, axis=0))

    def predictions(self, system: StoredSystem, seed: int, test: str = MAIN_TEST) -> list[Tagged]:
        """Fold after fold."""
        keys = self._keys[system.name][seed]
        return [tagged for key in keys for tagged in self.folder.read_predictions(key, test)]
