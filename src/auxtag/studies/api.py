"""The `study` verb."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from auxtag.corpus.sources import Source
from auxtag.errors import AuxtagError
from auxtag.measures.scores import Metric
from auxtag.model.devices import find_device
from auxtag.model.storage import holds_model
from auxtag.model.tagger import Tagger
from auxtag.studies.execution import execute
from auxtag.studies.plan import System, plan_systems
from auxtag.studies.result import Candidate, StudyResult, SystemScores
from auxtag.studies.store import RunRecord, StudyFolder
from auxtag.studies.verdicts import compare
from auxtag.training.auxiliary import AuxLike, as_auxes
from auxtag.training.recipe import make_recipe
from auxtag.training.run import Run, choose_metric
from auxtag.training.tasks import TaskReader

logger = logging.getLogger(__name__)


def study(
    source: Source,
    *,
    aux: AuxLike | Sequence[AuxLike | Sequence[AuxLike]] = (),
    out: str | Path,
    seeds: int = 5,
    margin: float = 0.5,
    primary: str | None = None,
    jobs: int | None = None,
    dev: Source | None = None,
    test: Source | None = None,
    outside: str | None = None,
    encoding: str = "utf-8",
    metric: Metric | None = None,
    recipe: str = "default",
    seed: int = 1,
    device: str = "auto",
    threads: int = 1,
    **settings: Any,
) -> StudyResult:
    """Compare each candidate in `aux` with the baseline, on `seeds` paired seeds from `seed` on.

    A candidate is one auxiliary task or a list of them. Runs that `out` already holds are reused,
    and the best model is left in `out/best`. The other arguments are those of `train`.
    """
    for name, value in (("seeds", seeds), ("jobs", jobs), ("threads", threads)):
        if value is not None and value < 1:
            raise AuxtagError(f"expected 1 or more {name}; got {value}")
    if not 0 <= margin <= 100:
        raise AuxtagError(f"expected a margin in points, from 0 to 100; got {margin}")
    chosen, place = make_recipe(recipe, settings), find_device(device)
    given = [aux] if isinstance(aux, AuxLike) else list(aux)
    candidates = [as_auxes(candidate) for candidate in given]
    reader = TaskReader(
        source, recipe=chosen, dev=dev, test=test, outside=outside, encoding=encoding
    )
    metric = choose_metric(metric, reader.main.task)
    systems = plan_systems(reader, candidates, metric=metric, seeds=range(seed, seed + seeds))
    declared = _place_of(primary, given, systems)
    folder = StudyFolder(Path(out).expanduser())
    folder.claim()

    def carry_out(runs: Mapping[str, Run]) -> None:
        execute(runs, folder, device=place, threads=threads, jobs=jobs)

    # Seed by seed, so that an interrupted study holds whole pairs and time left is well estimated.
    runs = {f"{s.name}, seed {s.runs[i].seed}": s.runs[i] for i in range(seeds) for s in systems}
    missing = {name: run for name, run in runs.items() if not folder.has_run(run.key)}
    logger.info("%d runs to train, %d to reuse", len(missing), len(runs) - len(missing))
    carry_out(missing)

    records = {run.key: folder.read_run(run.key) for run in runs.values()}
    looks = folder.looks()
    result = _result(systems, records, margin, declared, _note_look(looks, systems[0]))
    for system in systems:
        best = max(system.runs, key=lambda run: records[run.key].dev_score)
        if system.name == result.winner:
            if not holds_model(folder.model(best.key)):
                carry_out({f"{system.name}, seed {best.seed}, again for its model": best})
            Tagger.load(folder.model(best.key)).save(folder.best)
        for run in system.runs:
            if run is not best:
                folder.drop_model(run.key)
    keys = {system.name: [run.key for run in system.runs] for system in systems}
    folder.write_summary(looks=looks, runs=keys, result=result.to_dict())
    return result


def _place_of(
    primary: str | None, given: Sequence[object], systems: Sequence[System]
) -> int | None:
    """Find the declared comparison among the candidates, as it was typed or by its name."""
    if primary is None:
        return None
    names = [system.name for system in systems[1:]]
    for spellings in (given, names):
        if primary in spellings:
            return spellings.index(primary)
    raise AuxtagError(f"--primary {primary} is none of the candidates; give {', '.join(names)}")


def _note_look(looks: dict[str, list[list[int]]], baseline: System) -> int:
    """Add this set of seeds to those on which verdicts were given, and count them."""
    seeds = [run.seed for run in baseline.runs]
    earlier = looks.setdefault(replace(baseline.runs[0], seed=0).key, [])
    if len(seeds) > 1 and seeds not in earlier:
        earlier.append(seeds)
    return len(earlier)


def _result(
    systems: Sequence[System],
    records: Mapping[str, RunRecord],
    margin: float,
    primary: int | None,
    looks: int,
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
        winner=max(summaries, key=lambda summary: summary.dev_score).name,
    )
