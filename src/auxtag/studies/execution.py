"""Carrying out a plan in its folder: what is missing is trained, and the best model handed over."""

import errno
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache, partial

from auxtag.errors import AuxtagError
from auxtag.nn.storage import holds_model
from auxtag.progress import metering
from auxtag.runtime.tagger import Tagger
from auxtag.steps.executors import Executor
from auxtag.studies.description import describe, store_word_counts
from auxtag.studies.design.plan import Plan, System
from auxtag.studies.jobs import Job, make_jobs, note_failure
from auxtag.studies.results.finished import Finished
from auxtag.studies.results.folder import StudyFolder
from auxtag.studies.results.records import MAIN_TEST, Summary
from auxtag.studies.results.result import StudyResult, leader
from auxtag.studies.results.summary import summarise
from auxtag.training.run import Run

logger = logging.getLogger(__name__)


@contextmanager
def explaining_stops(folder: StudyFolder) -> Iterator[None]:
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


def missing_jobs(plan: Plan, folder: StudyFolder | None) -> list[Job]:
    missing = (
        named for named in plan.runs() if not (folder and _is_done(plan, folder, named[1].key))
    )
    return _jobs(missing, plan, folder)


def _is_done(plan: Plan, folder: StudyFolder, key: str) -> bool:
    return all(folder.has_run(key, stem) for stem in (MAIN_TEST, *plan.other_tests))


def _jobs(runs: Iterable[tuple[str, Run]], plan: Plan, folder: StudyFolder | None) -> list[Job]:
    device, threads = str(plan.options.device), plan.options.threads
    return make_jobs(runs, folder, other_tests=plan.other_tests, device=device, threads=threads)


def _winners(result: StudyResult) -> list[str]:
    """Each candidate that helps on some test set, and the one that is best on dev."""
    tables = result, *result.other_tests.values()
    helpful = {s.name for table in tables for s in table.systems if s.verdict == "helps"}
    return [s.name for s in result.systems if s.name in helpful or s is leader(result.systems)]


class Execution:
    """Of one plan, in a folder that has been claimed."""

    def __init__(
        self,
        plan: Plan,
        folder: StudyFolder,
        executor: Executor,
        *,
        command: str | None,
        study_file: str | None,
    ) -> None:
        self.plan, self.folder, self.executor = plan, folder, executor
        self.earlier = earlier = folder.read_summary()
        self.summary = Summary(looks=earlier.looks, handed_over=earlier.handed_over)
        look = plan.look()
        self.looks = [*earlier.looks, look] if look and look not in earlier.looks else earlier.looks
        looks = plan.count_looks(self.looks)
        self.describe = partial(describe, plan, looks=looks, command=command, study_file=study_file)
        self.is_done = partial(_is_done, plan, folder)
        self.dev_score = cache(lambda key: folder.read_run(key).dev_score)

    def complete(self) -> None:
        store_word_counts(self.plan, self.folder)
        result = self._train_what_is_missing()
        if self.plan.options.controls and (winners := _winners(result)):
            for name in winners:
                self.plan.add_twin(name)
            logger.info("controls with shuffled labels for %s", ", ".join(winners))
            result = self._train_what_is_missing()
        if result.winner is None:
            raise AuxtagError(f"no system finished a seed: {result.failures[0]}")
        self._hand_over(next(s for s in self.plan.systems if s.name == result.winner))
        self.summary.result = result.to_dict()
        self._record()

    def _record(self) -> None:
        """From now on the folder shows this plan's results, which makes it a look."""
        self.summary.looks = self.looks
        self.folder.write_summary(self.summary)

    def _train_what_is_missing(self) -> StudyResult:
        summary = self.summary
        summary.plan = self.describe()
        summary.runs = {s.name: [k for keys in s.runs for k in keys] for s in summary.plan.systems}
        if self.earlier.result is None:  # A finished study stands until there is more to show.
            self.folder.write_summary(summary)
        jobs = missing_jobs(self.plan, self.folder)
        jobs = [job for job in jobs if job.runs[-1].key not in summary.failures]
        missing, planned = sum(len(job.runs) for job in jobs), sum(map(len, summary.runs.values()))
        logger.info("%d runs to train, %d to reuse", missing, planned - missing)
        self._train(jobs)
        self._tidy()
        return summarise(Finished(self.folder, summary))

    def _train(self, jobs: Sequence[Job]) -> None:
        if not jobs:
            return
        with (
            metering(f"{len(jobs)} runs") as meter,
            closing(self.executor.run(jobs, self.folder)) as ended,
        ):
            for done, (job, error) in enumerate(ended, start=1):
                meter.advance_to(done / len(jobs))
                if error:
                    reason = note_failure(job, error)
                    self.summary.failures |= {run.key: reason for run in job.runs}
                else:
                    score = f"dev {self.plan.metric} {self.dev_score(job.runs[-1].key):.2f}"
                    meter.note(f"run {done}/{len(jobs)}: {job.name}: {score}")
                if error or done == 1:
                    self._record()
                self._tidy(job)

    def _tidy(self, job: Job | None = None) -> None:
        """Keep one model a system, and no checkpoint of a finished run."""
        for system in self.plan.systems:
            keys = [run.key for folds in system.runs for run in folds]
            if job is None or any(run.key in keys for run in job.runs):
                finished = sorted(filter(self.is_done, keys), key=self.dev_score, reverse=True)
                for key in finished:
                    self.folder.drop_checkpoint(key)
                for key in finished[1:]:
                    self.folder.drop_model(key)

    def _hand_over(self, winner: System) -> None:
        finished = (run for folds in winner.runs for run in folds if self.is_done(run.key))
        best = max(finished, key=lambda run: self.dev_score(run.key))
        if not holds_model(self.folder.model(best.key)):
            name = f"{winner.name}, seed {best.seed}, again for its model"
            self._train(_jobs([(name, best)], self.plan, self.folder))
        Tagger.load(self.folder.model(best.key), device="cpu").save(self.folder.best)
        earlier, self.summary.handed_over = self.summary.handed_over, best.key
        is_displaced = all(run.key != earlier for _, run in self.plan.runs())
        if earlier and is_displaced and holds_model(model := self.folder.model(earlier)):
            logger.warning("best/ held a system that is not in this study; it remains in %s", model)
