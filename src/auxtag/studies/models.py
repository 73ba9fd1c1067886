"""Which of a system's models is its best, and which of them a study keeps."""

from collections.abc import Sequence
from itertools import chain
from statistics import fmean

from auxtag.steps.scoring import Score
from auxtag.steps.training import Train
from auxtag.studies.design.plan import Plan, System
from auxtag.studies.results.folder import StudyFolder

LARGE_MODEL = 50_000_000
"""The bytes from which a model is large. Such a model holds a table of vectors or an encoder."""


def by_dev_score(plan: Plan, system: System, folder: StudyFolder) -> list[Train]:
    """List the trainings of a system's finished seeds, fold by fold, best mean on dev first."""

    def mean_on_dev(scorings: Sequence[Score]) -> float:
        return fmean(folder.read_run(folder.folder(step).name).dev_score for step in scorings)

    finished = []
    for runs in system.runs:
        by_fold = [plan.steps[run.key] for run in runs]
        if all(map(folder.has, chain(*by_fold))):
            finished.append([main_scoring for main_scoring, *_ in by_fold])
    finished.sort(key=mean_on_dev, reverse=True)
    return [scoring.training for scoring in chain(*finished)]


def one_a_fold(trainings: Sequence[Train]) -> list[Train]:
    """Keep the first of the trainings on each rotating fold."""
    by_fold = {training.run.tasks[0].digests["test"]: training for training in reversed(trainings)}
    return list(by_fold.values())


def make_room(plan: Plan, scored: Score, folder: StudyFolder) -> None:
    """If this step's model is large, delete those of its system that `best/` cannot need."""
    size = sum(file.stat().st_size for file in scored.training.model(folder).glob("*"))
    if size < LARGE_MODEL:
        return
    for system in plan.trained:
        if not system.dropped and any(run.key == scored.key for run in chain(*system.runs)):
            ranked = by_dev_score(plan, system, folder)
            if plan.replicates.rotates:
                for training in set(ranked).difference(one_a_fold(ranked)):
                    training.drop_model(folder)
                continue
            for place, training in enumerate(ranked[1:], start=1):
                # A budget may cut later seeds, and leaves no time to train a model again.
                is_beaten = any(better.run.seed < training.run.seed for better in ranked[:place])
                if is_beaten or not plan.options.budget:
                    training.drop_model(folder)
