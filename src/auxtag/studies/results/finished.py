"""The finished runs of a stored plan, by system and seed."""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from auxtag.exceptions import AuxtagError
from auxtag.formats.predictions import Tagged
from auxtag.measures.intervals import Counts
from auxtag.steps.records import MAIN_TEST, RunRecord, Tested
from auxtag.studies.results.folder import StudyFolder
from auxtag.studies.results.records import StoredPlan, StoredSystem, Summary, fold_of


class Finished:
    """The runs of a stored plan that have finished.

    A seed of a system counts as finished when all of its folds are, on every test set.
    """

    def __init__(self, folder: StudyFolder, summary: Summary) -> None:
        if summary.plan is None:
            raise AuxtagError(
                f"{folder.path}: has nothing to report yet, since its study is still in a race's "
                "heats or was stopped early; the same command carries on from there"
            )
        self.folder = folder
        self.plan: StoredPlan = summary.plan
        self.systems = {system.name: system for system in self.plan.systems}
        self._record = cache(folder.read_run)
        self._tested = cache(folder.read_tested)
        keys = {key for system in self.plan.trained for folds in system.runs for key in folds}
        done = {k for k in keys if all(folder.has_run(k, test.stem) for test in self.plan.tests)}
        self.failures = {key: why for key, why in summary.failures.items() if key in keys - done}
        self.pending = len(keys - done - self.failures.keys())
        self._keys = {
            system.name: {
                seed: folds
                for seed, folds in zip(self.plan.seeds, system.runs, strict=False)
                if done.issuperset(folds)
            }
            for system in self.plan.trained
        }

    def seeds(self, *systems: StoredSystem) -> list[int]:
        """List the seeds that all of `systems` have finished."""
        return [
            seed
            for seed in self.plan.seeds
            if all(seed in self._keys[system.name] for system in systems)
        ]

    def rounds(self, *systems: StoredSystem) -> list[list[int]]:
        """Group their finished seeds into rounds, each tested once on the same sentences."""
        seeds = self.seeds(*systems)
        folds = len(self.plan.tests[0].rotating_folds) or 1
        by_fold = [[s for s in seeds if fold_of(s, folds) == fold] for fold in range(folds)]
        tested_folds = [own_seeds for own_seeds in by_fold if own_seeds]
        return [list(one_round) for one_round in zip(*tested_folds, strict=False)]

    def places(self, seeds: Iterable[int]) -> list[int]:
        """List the places in the main test set of the sentences that these seeds are tested on."""
        test = self.plan.tests[0]
        sizes = test.rotating_folds or [len(test.documents)]
        places: list[int] = []
        for seed in seeds:
            fold = fold_of(seed, len(sizes))
            start = sum(sizes[:fold])
            places.extend(range(start, start + sizes[fold]))
        return places

    def records(self, system: StoredSystem, seed: int) -> list[RunRecord]:
        """Read the records of a system's seed, one for each fold."""
        return [self._record(key) for key in self._keys[system.name][seed]]

    def tested(self, system: StoredSystem, seed: int, test: str = MAIN_TEST) -> Sequence[Tested]:
        """Read a seed's results on the test set of this stem, one for each fold."""
        if test == MAIN_TEST:
            return self.records(system, seed)
        return [self._tested(key, test) for key in self._keys[system.name][seed]]

    def counts(self, system: StoredSystem, seed: int, test: str) -> Counts:
        """Gather the metric's numerator and denominator in each sentence of a test set.

        Folds share out the main test set, while each meets all of another. The sentences of the
        rotating folds that a seed was not tested on count as zeros.

        Args:
            system: One of the plan's systems.
            seed: A seed that it has finished.
            test: The stem of the test set's files.

        Returns:
            The counts, [sentences, 2].
        """
        folds = [np.array(tested.test_counts) for tested in self.tested(system, seed, test)]
        if test != MAIN_TEST:
            return np.asarray(np.sum(folds, axis=0))
        sizes = self.plan.tests[0].rotating_folds
        if not sizes:
            return np.concatenate(folds)
        counts = np.zeros((sum(sizes), 2), np.int64)
        counts[self.places([seed])] = folds[0]
        return counts

    def predictions(self, system: StoredSystem, *seeds: int, test: str = MAIN_TEST) -> list[Tagged]:
        """Read the tagged sentences of the test set of this stem, seed by seed and fold by fold."""
        keys = (key for seed in seeds for key in self._keys[system.name][seed])
        return [tagged for key in keys for tagged in self.folder.read_predictions(key, test)]

    def word_counts(self, system: StoredSystem, *seeds: int) -> list[dict[str, int]] | None:
        """Give the counts of words in training, for each sentence of `predictions`.

        A folder that holds no word counts gives `None`.
        """
        known: list[dict[str, int]] = []
        for seed in seeds:
            for record in self.records(system, seed):
                main_task = record.settings["tasks"][0]
                counts = self.folder.read_word_counts(main_task["data"])
                if counts is None:
                    return None
                known += [counts] * record.test.sentences
        return known
