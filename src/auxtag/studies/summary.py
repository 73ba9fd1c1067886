"""From a plan and its stored runs to the study's result."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from auxtag.studies.plan import System
from auxtag.studies.result import Candidate, StudyResult, SystemScores
from auxtag.studies.store import RunRecord
from auxtag.studies.verdicts import compare


def summarise(
    systems: Sequence[System],
    records: Mapping[str, RunRecord],
    *,
    margin: float,
    primary: int | None,
    looks: int,
    best: Path,
) -> StudyResult:
    metric = systems[0].runs[0].metric
    table = [[records[run.key] for run in system.runs] for system in systems]
    summaries = []
    for system, row in zip(systems, table, strict=True):
        scores = [getattr(record.test, metric) for record in row]
        summaries.append(
            SystemScores(
                name=system.name,
                score=fmean(scores),
                dev_score=fmean(record.dev_score for record in row),
                scores=scores,
                cut_short=sum(record.cut_short for record in row),
                left_out=system.left_out,
            )
        )
    counts = np.array([[record.test_counts for record in row] for row in table])
    comparisons = compare(counts, margin=margin, primary=primary)
    return StudyResult(
        metric=metric,
        baseline_system=summaries[0],
        systems=[
            Candidate(**vars(summary), **vars(comparison))
            for summary, comparison in zip(summaries[1:], comparisons, strict=True)
        ],
        seeds=[run.seed for run in systems[0].runs],
        margin=margin,
        primary=None if primary is None else systems[1 + primary].name,
        looks=looks,
        best=best,
        winner=max(summaries, key=lambda summary: summary.dev_score).name,
    )
