"""What a race finds for a share of a full grid's compute, by replaying grids: docs/calibration.md.

python -m benchmarks.racing [--figure FILE] [--on dev]
python -m benchmarks.racing --live FOLDER GRID    judge a real race on that grid's seeds

Races are replayed on the learning curves of seven studies, and each choice is judged on a seed that
it did not see. The 93% of the gain that a quarter of the compute finds is rough: larger budgets did
no better, and it is 85% without WNUT-17. The real race of replication/race.toml drops the better of
two close candidates, and finds 76%. replication/budget.toml overran two budgets by at most 2 s.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import auxtag
from auxtag.measures.intervals import Doubles
from auxtag.reports.sheets import DIFFERENCE, TEXT, Sheet
from auxtag.studies.racing.halving import Schedule
from auxtag.studies.results.records import Heat
from benchmarks.grids import GRIDS, Grid, read_grid

SHARES, TARGET = (0.25, 0.33, 0.5, 0.75), 0.25
PERCENT = "{:.0%}"


@dataclass(frozen=True)
class Outcome:
    gain: float
    """Of the chosen system over a random one, on seeds that took no part in choosing."""
    spent: float
    """As a share of the full grid's compute."""


def replay(grid: Grid, seeds: Sequence[int], share: float) -> tuple[int, float]:
    """The winner, and the share spent. Heats take the first seeds, and the final the last."""
    full = float(grid.epoch_seconds @ grid.lengths[:, seeds].sum(axis=1))
    costs = dict(zip(grid.systems, grid.epoch_seconds, strict=True))
    schedule = Schedule(budget=share * full, costs=costs, epochs=grid.epochs, seeds=len(seeds))
    heats: list[Heat] = []
    trained = np.zeros_like(grid.lengths)
    while heat := schedule.next_heat(heats):
        cells = np.ix_([grid.systems.index(name) for name in heat.systems], seeds[: heat.seeds])
        before, trained[cells] = trained.copy(), np.minimum(heat.epochs, grid.lengths[cells])
        scores = grid.best_so_far[..., heat.epochs - 1][cells].mean(axis=1)
        heat.scores = dict(zip(heat.systems, scores, strict=True))
        heat.seconds = float(grid.epoch_seconds @ (trained - before).sum(axis=1))
        heats.append(heat)
    final = schedule.final(heats)
    rows = [0, *map(grid.systems.index, final.systems)]
    cells = np.ix_(rows, seeds[-final.seeds :])
    spent = grid.epoch_seconds[rows] @ grid.lengths[cells].sum(axis=1)
    spent += sum(heat.seconds for heat in heats)
    return rows[grid.dev[cells].mean(axis=1).argmax()], spent / full


def over_random(scores: Doubles) -> Doubles:
    return np.asarray(scores - scores.mean(axis=0))


def raced(grid: Grid, scores: Doubles, share: float) -> Outcome:
    """Averaged over every order of the seeds; the last one judges."""
    gains, spent = [], []
    for *seeds, judge in permutations(range(scores.shape[1])):
        winner, used = replay(grid, seeds, share)
        gains.append(over_random(scores)[winner, judge])
        spent.append(used)
    return Outcome(float(np.mean(gains)), float(np.mean(spent)))


def exhaustive(grid: Grid, scores: Doubles, *, seeds: int = 4) -> float:
    """The gain of the system that is best on dev, when all are run on this many seeds."""
    gains = [
        over_random(scores)[grid.dev[:, chosen].mean(axis=1).argmax(), judge]
        for *chosen, judge in permutations(range(scores.shape[1]), seeds + 1)
    ]
    return float(np.mean(gains))


def draw(races: dict[float, list[Outcome]], plain: Doubles, path: Path) -> None:
    """`plain` is the gain of grids with fewer seeds, [seeds, grids]."""
    figure, full = Figure(figsize=(7, 3.6), layout="constrained"), plain[-1].sum()
    axes = figure.subplots()
    spent = [100 * np.mean([o.spent for o in outcomes]) for outcomes in races.values()]
    gains = [100 * sum(o.gain for o in outcomes) / full for outcomes in races.values()]
    axes.plot(spent, gains, "o-", label="a race, with its final")
    shares = 100 * np.arange(1, len(plain) + 1) / len(plain)
    axes.plot(shares, 100 * plain.sum(axis=1) / full, "s--", label="the grid, on 1 to 4 seeds")
    axes.plot(100 * TARGET, 90, "k+", markersize=12, label="the target")
    axes.set(xlabel="compute spent, % of the full grid's", ylabel="gain, % of the full grid's")
    axes.set(xlim=(0, 102), ylim=(0, 105))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(path, dpi=110)


def replayed(on: str, figure: Path | None) -> list[Sheet]:
    grids = [(grid, getattr(grid, on)) for grid in map(read_grid, GRIDS)]
    plain = np.array([[exhaustive(*g, seeds=seeds) for g in grids] for seeds in range(1, 5)])
    races = {share: [raced(*g, share) for g in grids] for share in SHARES}
    if figure:
        draw(races, plain, figure)
    by_grid = zip(GRIDS, plain[-1], races[TARGET], strict=True)
    return [
        Sheet(
            name="",
            title=f"All grids together, judged on {on}",
            columns={"budget": PERCENT, "spent": PERCENT, "share of the gain": PERCENT},
            rows=[
                (share, np.mean([o.spent for o in r]), sum(o.gain for o in r) / plain[-1].sum())
                for share, r in races.items()
            ],
        ),
        Sheet(
            name="",
            title=f"Points over a random choice, with a budget of {TARGET:.0%}",
            columns={"grid": TEXT, "full grid": DIFFERENCE, "race": DIFFERENCE, "spent": PERCENT},
            rows=[(name, full, race.gain, race.spent) for name, full, race in by_grid],
        ),
    ]


def live(folder: str, name: str) -> list[Sheet]:
    grid, result = read_grid(name), auxtag.report(folder)
    if set(result.seeds) & set(grid.plan.seeds) or result.winner is None:
        raise SystemExit("finish a race with a --seed past those of the grid")
    gain = over_random(grid.test)[grid.systems.index(result.winner)].mean()
    columns = {"the race's choice": TEXT, "its gain": DIFFERENCE, "the full grid's": DIFFERENCE}
    rows = [(result.winner, gain, exhaustive(grid, grid.test))]
    return [Sheet(name="", title="Points over a random choice", columns=columns, rows=rows)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--on", choices=["dev", "test"], default="test")
    parser.add_argument("--figure", type=Path)
    parser.add_argument("--live", nargs=2, metavar=("FOLDER", "GRID"))
    arguments = parser.parse_args()
    for sheet in (
        live(*arguments.live) if arguments.live else replayed(arguments.on, arguments.figure)
    ):
        print(sheet.as_markdown())


if __name__ == "__main__":
    main()
