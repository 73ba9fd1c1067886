"""The `study` verb."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from auxtag.corpus.sources import Source
from auxtag.errors import AuxtagError
from auxtag.measures.scores import Metric
from auxtag.model.devices import find_device
from auxtag.model.storage import holds_model
from auxtag.model.tagger import Tagger
from auxtag.studies.execution import execute
from auxtag.studies.plan import System, plan_systems
from auxtag.studies.result import StudyResult
from auxtag.studies.store import Look, StudyFolder, Summary
from auxtag.studies.summary import summarise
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
    given = [aux] if isinstance(aux, AuxLike) else list(aux or ())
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
    earlier = folder.read_summary()
    looks, n_looks = _with_look(earlier.looks, systems, declared)
    result = summarise(
        systems, records, margin=margin, primary=declared, looks=n_looks, best=folder.best
    )
    for system in systems:
        best = max(system.runs, key=lambda run: records[run.key].dev_score)
        if system.name == result.winner:
            if not holds_model(folder.model(best.key)):
                carry_out({f"{system.name}, seed {best.seed}, again for its model": best})
            Tagger.load(folder.model(best.key), device="cpu").save(folder.best)
        for run in system.runs:
            if run is not best:
                folder.drop_model(run.key)
    keys = {system.name: [run.key for run in system.runs] for system in systems}
    if earlier.result:
        _warn_if_displaced(earlier.runs[earlier.result["winner"]], runs.values(), folder)
    folder.write_summary(Summary(result=result.to_dict(), runs=keys, looks=looks))
    return result


def _warn_if_displaced(winner: Sequence[str], runs: Iterable[Run], folder: StudyFolder) -> None:
    """Say where the folder's earlier winner is, if it took no part this time."""
    if {run.key for run in runs}.isdisjoint(winner):
        for model in filter(holds_model, map(folder.model, winner)):
            logger.warning("best/ held a system that is not in this study; it remains in %s", model)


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


def _with_look(
    earlier: list[Look], systems: Sequence[System], primary: int | None
) -> tuple[list[Look], int]:
    """The looks with this one, if it is new and gives verdicts, and how many share its baseline."""
    baseline, *candidates = (replace(system.runs[0], seed=0).key for system in systems)
    look = Look(
        baseline=baseline,
        seeds=[run.seed for run in systems[0].runs],
        candidates=sorted(candidates),
        primary=None if primary is None else candidates[primary],
    )
    is_new = candidates and len(look.seeds) > 1 and look not in earlier
    looks = [*earlier, look] if is_new else earlier
    return looks, sum(other.baseline == baseline for other in looks)
