"""Finished studies of many candidates, from their tables in replication/results."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from auxtag.measures.intervals import Doubles
from auxtag.studies.design.plan import Plan
from auxtag.studies.design.study_file import options_for

REPLICATION = Path(__file__).parent.parent / "replication"
MAIN_TASKS = ("frames", "mpqa", "ner", "semtraits", "supersenses", "wnut17")
GRIDS = (*(f"low-resource/{task}" for task in MAIN_TASKS), "mpqa")


def read_table(study: str, table: str) -> list[dict[str, str]]:
    path = REPLICATION / "results" / f"{study}-{table}.csv"
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@dataclass(frozen=True, kw_only=True)
class Grid:
    """Arrays are [systems, seeds], with the baseline first."""

    name: str
    plan: Plan
    systems: list[str]
    dev: Doubles
    test: Doubles
    lengths: Doubles
    """In epochs."""
    best_so_far: Doubles
    """[systems, seeds, epochs]: the dev score if training had ended there."""
    epoch_seconds: Doubles
    """[systems]: the least over the seeds, since other work can only have slowed a run."""

    @property
    def main_task(self) -> str:
        return Path(self.name).name

    @property
    def epochs(self) -> int:
        return self.best_so_far.shape[-1]


def read_grid(name: str) -> Grid:
    plan = Plan.of(options_for(REPLICATION / f"{name}.toml", {})[0])
    systems, epochs = [s.name for s in plan.systems], plan.systems[0].runs[0][0].sized.epochs
    runs = {(row["system"], int(row["seed"])): row for row in read_table(name, "runs")}
    curves = defaultdict(list)
    for row in read_table(name, "curves"):
        curves[row["system"], int(row["seed"])].append(float(row["dev"]))

    def column(key: str) -> Doubles:
        return np.array([[float(runs[s, seed][key]) for seed in plan.seeds] for s in systems])

    padded = [[(curves[s, seed] + [0] * epochs)[:epochs] for seed in plan.seeds] for s in systems]
    return Grid(
        name=name,
        plan=plan,
        systems=systems,
        dev=column("dev"),
        test=column(plan.metric),
        lengths=column("epochs"),
        best_so_far=np.maximum.accumulate(padded, axis=-1),
        epoch_seconds=(column("seconds") / column("epochs")).min(axis=1),
    )
