"""How often a verdict is false, and how often a true effect is found: docs/calibration.md.

python -m benchmarks.calibration simulated
python -m benchmarks.calibration raced
python -m benchmarks.calibration real FOLDER    of a study with the baseline alone, on many seeds

`simulated` runs 5,000 studies with no true effect in each of eight worlds, with 3 to 20 seeds and
1 to 21 candidates. In some worlds the test set is the main source of noise, and in others some
systems are up to ten times noisier than the rest. The worst case has 5.7% false verdicts, and for
a race 5.5%. An interval that ignores that errors come by the document has 87.6%.

`simulation` describes the intervals that are tested.
"""

import argparse
from collections import defaultdict
from itertools import combinations, product
from pathlib import Path
from typing import Any

import numpy as np

from auxtag.measures.intervals import Counts, Doubles, by_unit, scores_of, uncertainty
from auxtag.reports.sheets import TEXT, Sheet
from auxtag.steps.records import MAIN_TEST
from auxtag.studies.results.finished import Finished
from auxtag.studies.results.folder import StudyFolder
from auxtag.studies.results.summary import paper_p
from auxtag.studies.results.verdicts import ALPHA
from benchmarks.simulation import WORLDS, World, documents, noisy, simulate, simulate_race

STUDIES, AT_ONCE = 5000, 100
SEEDS, CANDIDATES = (3, 5, 10), (1, 3, 7, 21)
EFFECTS = (2, 3)
METHODS = ("auxtag", "pooled", "unpooled")


def judge(counts: Counts) -> tuple[Doubles, dict[str, Doubles]]:
    """The differences [studies, candidates], and each method's half-widths."""
    candidates, seeds = counts.shape[1] - 1, counts.shape[2]
    means, spread = scores_of(counts).mean(axis=-1), uncertainty(counts)
    pooled_freedom, sidak = candidates * (seeds - 1), 1 - (1 - ALPHA) ** (1 / candidates)
    return means[:, 1:] - means[:, :1], {
        "auxtag": spread.half_width(seeds, comparisons=candidates, alpha=ALPHA),
        "pooled": spread.mean().reach(spread.pooled / seeds, pooled_freedom, candidates, ALPHA),
        "unpooled": spread.reach(spread.own / seeds, seeds - 1, 1, sidak),
    }


def simulated() -> list[Sheet]:
    false: defaultdict[tuple[object, ...], float] = defaultdict(float)
    found: defaultdict[tuple[object, ...], float] = defaultdict(float)
    cells, rng = list(product(SEEDS, CANDIDATES)), np.random.default_rng(0)
    for cell, (name, world), _ in product(cells, WORLDS.items(), range(STUDIES // AT_ONCE)):
        counts = simulate(rng, world, studies=AT_ONCE, seeds=cell[0], candidates=cell[1])
        deltas, methods = judge(by_unit(counts, documents(world)))
        if world.documents:
            methods["sentences"] = judge(counts)[1]["auxtag"]
        for method, reach in methods.items():
            false[cell, name, method] += 100 * (abs(deltas) > reach).any(axis=1).sum() / STUDIES
            # A true effect moves a difference, and leaves its interval as wide as it was.
            for effect in EFFECTS:
                share = (deltas + effect > reach)[:, noisy(cell[1]) % cell[1] :].mean(axis=1).sum()
                found[cell, name, method, effect] += 100 * share / STUDIES

    def sheet(title: str, columns: dict[str, list[float]], form: str) -> Sheet:
        forms = {"seeds": "{}", "candidates": "{}"} | dict.fromkeys(columns, form)
        rows = [(*cell, *row) for cell, *row in zip(cells, *columns.values(), strict=True)]
        return Sheet(name="", title=title, columns=forms, rows=rows)

    by_world = {name: [false[cell, name, "auxtag"] for cell in cells] for name in WORLDS}
    worst = {m: [max(false[cell, name, m] for name in WORLDS) for cell in cells] for m in METHODS}
    worst["documents ignored"] = [false[cell, "12 documents", "sentences"] for cell in cells]
    power = {
        f"{method}, +{effect}": [found[cell, "equal noise", method, effect] for cell in cells]
        for effect, method in product(EFFECTS, METHODS)
    }
    uneven = {
        f"{name}: {method}": [found[cell, name, method, EFFECTS[-1]] for cell in cells]
        for name in ("noisy candidates", "wild candidates", "noisy baseline")
        for method in ("auxtag", "unpooled")
    }
    return [
        sheet("Studies with a false verdict, in percent", by_world, "{:.1f}"),
        sheet("The same in each method's worst world", worst, "{:.1f}"),
        sheet("True effects that are found, in percent, under equal noise", power, "{:.0f}"),
        sheet("The larger effect, of an ordinary candidate among others", uneven, "{:.0f}"),
    ]


def raced() -> list[Sheet]:
    rng, rows = np.random.default_rng(0), []
    for candidates, share in product(CANDIDATES[2:], (1 / 4, 1 / 2)):
        for fresh in (True, False):
            rates = [
                false_verdicts(rng, world, STUDIES, candidates=candidates, share=share, fresh=fresh)
                for world in WORLDS.values()
            ]
            rows.append((candidates, share, "fresh" if fresh else "the heats'", *rates))
    columns = {"candidates": "{}", "budget": "{:.0%}", "seeds of the final": TEXT}
    columns |= dict.fromkeys(WORLDS, "{:.1f}")
    return [
        Sheet(name="", title="Races with a false verdict, in percent", columns=columns, rows=rows)
    ]


def false_verdicts(rng: np.random.Generator, world: World, studies: int, **terms: Any) -> float:
    false = 0
    for _ in range(studies // AT_ONCE):
        deltas, methods = judge(simulate_race(rng, world, studies=AT_ONCE, **terms))
        false += (abs(deltas) > methods["auxtag"]).any(axis=1).sum()
    return 100 * false / studies


def real(path: Path) -> list[Sheet]:
    """Deal one system's seeds out to several, which therefore cannot differ."""
    folder, rng = StudyFolder(path), np.random.default_rng(0)
    finished = Finished(folder, folder.read_summary())
    baseline, seeds = finished.plan.systems[0], finished.plan.seeds
    runs = np.array([finished.counts(baseline, seed, MAIN_TEST) for seed in seeds])
    rows = []
    for each in SEEDS:
        for systems in sorted({2, len(runs) // each}):
            deals = [rng.permutation(len(runs))[: systems * each] for _ in range(STUDIES)]
            deltas, methods = judge(runs[np.reshape(deals, (STUDIES, systems, each))])
            false = 100 * (abs(deltas) > methods["auxtag"]).any(axis=1).mean()
            rows.append((f"auxtag: {systems} systems of {each} seeds", STUDIES, false))
    pairs = list(combinations([finished.predictions(baseline, seed) for seed in seeds], 2))
    outside = finished.records(baseline, seeds[0])[0].test.outside
    significant = [paper_p(*pair, outside=outside) < ALPHA for pair in pairs]
    rows.append(
        ("the paper's bootstrap: 2 systems of 1 seed", len(pairs), 100 * np.mean(significant))
    )
    columns = {"test": TEXT, "trials": "{:,}", "called different, %": "{:.1f}"}
    return [Sheet(name="", title=f"{len(seeds)} seeds of one system", columns=columns, rows=rows)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["simulated", "raced", "real"])
    parser.add_argument("folder", nargs="?", type=Path)
    arguments = parser.parse_args()
    kinds = {"simulated": simulated, "raced": raced, "real": lambda: real(arguments.folder)}
    for sheet in kinds[arguments.kind]():
        print(sheet.as_markdown())


if __name__ == "__main__":
    main()
