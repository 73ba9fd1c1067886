"""Carrying out a plan in its folder: what is missing is trained, and the best model handed over."""

import errno
import logging
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain

from auxtag.exceptions import AuxtagError
from auxtag.progress import metering
from auxtag.spec.folder import holds_model
from auxtag.steps.executors import Executor
from auxtag.steps.scoring import Score
from auxtag.steps.step import Step
from auxtag.steps.training import Train
from auxtag.studies.analyses import count_analyses, with_analysis
from auxtag.studies.description import describe, store_word_counts
from auxtag.studies.design.plan import Plan, System
from auxtag.studies.encoding import PendingEncoding
from auxtag.studies.handover import best_model
from auxtag.studies.models import make_room
from auxtag.studies.results.finished import Finished
from auxtag.studies.results.folder import StudyFolder
from auxtag.studies.results.result import StudyResult, leader
from auxtag.studies.results.summary import summarise
from auxtag.studies.results.verdicts import STAGES
from auxtag.studies.succession import replace_best

logger = logging.getLogger(__name__)


@contextmanager
def explaining_stops(folder: StudyFolder) -> Iterator[None]:
    """Tell the user how to carry on after an interruption or a full disk."""
    try:
        yield
    except KeyboardInterrupt:
        logger.warning("interrupted; the same command carries on from here")
        raise
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise AuxtagError(
            f"{folder.path}: the disk is full ({error.strerror}); nothing is damaged, so free some "
            "space and the same command carries on from here"
        ) from None


def _winners(result: StudyResult) -> list[str]:
    """Name each candidate that helps on some test set, and the one that is best on dev."""
    tables = result, *result.other_tests.values()
    helpful = {s.name for table in tables for s in table.systems if s.verdict == "helps"}
    best_on_dev = leader(result.systems)
    return [s.name for s in result.systems if s.name in helpful or s is best_on_dev]


def _within_reach(result: StudyResult, seeds: int) -> list[str]:
    """Name both systems of each pair on `seeds` seeds that the last stage would settle."""
    pairs = (
        (s.compared_with, s.name)
        for table in (result, *result.other_tests.values())
        for s in table.other_baselines + table.systems
        if len(s.scores) == seeds and s.seeds_needed and s.seeds_needed <= max(STAGES)
    )
    return list(dict.fromkeys(chain.from_iterable(pairs)))


def _possible_bests(plan: Plan, folder: StudyFolder) -> Iterator[str]:
    """Yield the keys of the trainings that could give this plan's `best/`."""
    for system in plan.systems:
        runs = list(chain(*system.runs))
        if plan.replicates.rotates or plan.options.folds:
            runs = runs[:1]
        for run in runs:
            training = Train(name=system.name, run=plan.on_everything(system, run))
            yield folder.folder(training).name


class Execution:
    """The carrying out of one study.

    Args:
        folder: The study's folder, which must have been claimed.
        executor: Where its steps are carried out.
        command: The command that asks for this study, for its report.
        study_file: The text of its study file, for its report.
    """

    def __init__(
        self,
        folder: StudyFolder,
        executor: Executor,
        *,
        command: str | None,
        study_file: str | None,
    ) -> None:
        self.folder = folder
        self.executor = executor
        self.earlier = folder.read_summary()
        self.summary = self.earlier.model_copy(update={"result": None, "failures": {}})
        self.describe = partial(describe, command=command, study_file=study_file)

    def complete(self, plan: Plan) -> None:
        """Carry out a plan, with any further seeds, controls and forecast, and write `best/`."""
        self.analyses = with_analysis(self.earlier.looks, plan)
        store_word_counts(plan, self.folder)
        result = self._carry_out(plan)
        later_stages = list(STAGES)[1:] if plan.replicates.in_stages else []
        for seeds in later_stages:
            names = _within_reach(result, len(plan.seeds))
            if not names:
                break
            logger.info("%d seeds for %s, to settle their verdicts", seeds, ", ".join(names))
            plan = plan.extended(names, seeds)
            result = self._carry_out(plan)
        winners = _winners(result) if plan.options.controls else []
        if winners:
            logger.info("controls with shuffled labels for %s", ", ".join(winners))
            for name in winners:
                plan = plan.with_control(name)
            result = self._carry_out(plan)
        if result.winner is None:
            if self.earlier.result is not None:
                self.folder.write_summary(self.earlier)
            raise AuxtagError(f"no system finished a seed: {result.failures[0]}")
        if plan.options.forecast:
            plan = plan.with_smaller(result.winner)
            result = self._carry_out(plan)
        winner = next(system for system in plan.systems if system.name == result.winner)
        self._hand_over(plan, winner)
        self.summary.result = result.to_dict()
        self._record()

    def _record(self) -> None:
        """Make the folder show this plan's results, which counts as an analysis."""
        self.summary.looks = self.analyses
        self.folder.write_summary(self.summary)

    def _record_after(self, failure: str | None) -> None:
        """Record a first score at once. Record a failure too, but never in place of a result."""
        is_shown = self.summary.looks is self.analyses
        is_first_score = not failure and not is_shown
        is_news = failure and (is_shown or self.earlier.result is None)
        if is_first_score or is_news:
            self._record()

    def _carry_out(self, plan: Plan) -> StudyResult:
        """Train and score what the folder lacks of a plan, and give the verdicts."""
        summary = self.summary
        folder = self.folder
        summary.plan = self.describe(plan, folder, looks=count_analyses(self.analyses, plan))
        summary.runs = {s.name: [k for keys in s.runs for k in keys] for s in summary.plan.systems}
        if self.earlier.result is None:  # A finished study stands until there is more to show.
            folder.write_summary(summary)
        scorings = list(chain.from_iterable(plan.steps.values()))
        missing = folder.missing(
            s for s in scorings if folder.folder(s).name not in summary.failures
        )
        trainings = [scoring.training for scoring, *_ in plan.steps.values()]
        new = len(set(trainings).intersection(missing))
        logger.info("%d runs to train, %d to reuse", new, len(trainings) - new)
        PendingEncoding(plan, folder, workers=self.executor.workers).carry_out()
        self._run(plan, missing)
        for training in filter(folder.has, trainings):
            training.tidy(folder)  # in case a kill came first
        return summarise(Finished(folder, summary))

    def _run(self, plan: Plan, steps: Sequence[Step], *, notes_scores: bool = True) -> None:
        """Carry out steps under a meter, and record their failures."""
        total = sum(isinstance(step, Train) for step in steps)
        done = 0
        with (
            metering(f"{total} trainings") as meter,
            closing(self.executor.run(steps, self.folder)) as ended,
        ):
            meter.advance_to(0)
            for step, failure in ended:
                if isinstance(step, Train):
                    done += 1
                    meter.advance_to(done / total)
                    if notes_scores and not failure:
                        score = f"dev {step.run.metric} {step.record(self.folder).dev_score:.2f}"
                        meter.note(f"run {done}/{total}: {step.name}: {score}")
                elif isinstance(step, Score):
                    if failure:
                        self.summary.failures[self.folder.folder(step).name] = failure
                    self._record_after(failure)
                    make_room(plan, step, self.folder)

    def _hand_over(self, plan: Plan, winner: System) -> None:
        """Put the winner's model in `best/`, and say where one of an earlier study remains."""
        folder = self.folder

        def ensure(training: Train) -> None:
            if not holds_model(training.model(folder)):
                self._run(plan, folder.missing([training]), notes_scores=False)
                if not folder.has(training):
                    raise AuxtagError(f"{training.name} could not be trained for best/; see above")

        model, training = best_model(plan, winner, folder, ensure)
        self.summary.best = replace_best(model, folder)
        earlier = self.summary.handed_over
        if earlier and earlier not in _possible_bests(plan, folder):
            for place in filter(holds_model, folder.path.glob(f"*/{earlier}/model")):
                logger.warning(
                    "best/ held a system that is not in this study; it remains in %s", place
                )
        self.summary.handed_over = folder.folder(training).name
