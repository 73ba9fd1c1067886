"""The `study` verb."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, overload

from auxtag.exceptions import AuxtagError
from auxtag.formats.corpora import SourceLike
from auxtag.formats.paths import user_path
from auxtag.measures.scores import Metric
from auxtag.reports.page import write_report
from auxtag.steps.executors import executor_for
from auxtag.studies.design.command import command_line
from auxtag.studies.design.plan import Plan
from auxtag.studies.design.study_file import options_for
from auxtag.studies.estimate import Estimate, estimate, machines_to_time, stopwatch_for
from auxtag.studies.execution import Execution, explaining_stops
from auxtag.studies.racing.budget import Budget
from auxtag.studies.results.folder import StudyFolder
from auxtag.studies.results.result import StudyResult
from auxtag.studies.succession import check_succession
from auxtag.training.tasks.auxiliary import Candidates


@overload
def study(
    source: SourceLike, *, dry_run: Literal[False] = False, **options: Any
) -> StudyResult: ...
@overload
def study(source: SourceLike, *, dry_run: Literal[True], **options: Any) -> Estimate: ...
def study(
    source: SourceLike,
    *,
    aux: Candidates | None = None,
    out: str | Path | None = None,
    seeds: int | None = None,
    vary: Mapping[str, Sequence[Any]] | None = None,
    metric: Metric | None = None,
    dry_run: bool = False,
    **options: Any,
) -> StudyResult | Estimate:
    """Compare each candidate with the baseline, on paired seeds.

    Args:
        source: The main task, or a study file whose options the other arguments override.
        aux: The candidates. Each is one auxiliary task or a list of them.
        out: The study's folder. Runs that it already holds are reused, and the best model and the
            report are left there.
        seeds: The runs of each system. By default there are 5, and those that settle a verdict.
        vary: Settings, each with the values to try.
        metric: What is compared. By default it is span F1 for spans, token F1 if there is an
            outside label, and else accuracy.
        dry_run: Whether only to list the runs and estimate their time, and train or write nothing.
        options: The other keys of a study file, which include those of `train`.

    Returns:
        The study's result or, with `dry_run`, the estimate.
    """
    began = time.monotonic()
    given = {"aux": aux, "seeds": seeds, "vary": vary, "metric": metric, **options, "out": out}
    asked, text = options_for(source, given)
    folder = None if asked.out is None else StudyFolder(user_path(asked.out))
    if not (folder or dry_run):
        raise AuxtagError("a study needs a folder; give --out")
    plan = Plan.of(asked, folder.conventions) if folder else Plan.of(asked)
    if dry_run or not folder:
        with executor_for(machines_to_time(asked)) as timed:
            return estimate(plan, folder, stopwatch_for(plan, timed), workers=timed.workers)
    command = command_line({"source": source} | given)
    with explaining_stops(folder), executor_for(asked) as executor, folder.claimed():
        check_succession(plan, folder)
        complete = Execution(folder, executor, command=command, study_file=text).complete
        if asked.budget is None:
            complete(plan)
        else:
            Budget(plan, folder, executor, seconds=asked.budget, began=began).spend(complete)
        return write_report(folder)
