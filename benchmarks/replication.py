"""The tables of docs/replication.md, from those in replication/results.

python -m benchmarks.replication
"""

from collections import defaultdict
from math import inf
from statistics import fmean

from auxtag.reports.sheets import DIFFERENCE, INTERVAL, SCORE, TEXT, Cell, Sheet
from benchmarks.grids import MAIN_TASKS, read_table

PUBLISHED = {
    "Table 2: the best system of each task": [
        ("frames", "freqbin@3", -8.13),
        ("mpqa", "pos@1+freqbin@1", 0.96),
        ("ner", "freqbin@1", -0.58),
        ("semtraits", "freqbin@3", 1.24),
        ("supersenses", "pos@1+freqbin@1", -0.13),
    ],
    "Table 4: FREQBIN, where Table 2 has another system": [
        ("mpqa", "freqbin@3", 0.44),
        ("ner", "freqbin@3", -1.31),
        ("supersenses", "freqbin@3", -0.69),
        ("chunk", "freqbin@3", -0.14),
        ("pos", "freqbin@3", 0.21),
        ("deprels", "freqbin@3", -0.16),
    ],
    "Table 3, and the variants of FREQBIN": [
        ("mpqa", "pos@3", -5.62),
        ("mpqa", "pos-ptb@3", -13.53),
        ("mpqa", "wsj@3", -14.81),
        ("mpqa", "freqbin:skewed5@3", None),
        ("mpqa", "freqbin:skewed10@3", None),
    ],
    "Table 5: words only": [
        ("words-ner", "baseline [characters=false]", -8.05),
        ("words-mpqa", "baseline [characters=false]", 2.91),
        ("words-frames", "baseline [characters=false]", 2.39),
        ("words-pos", "baseline [characters=false]", -3.18),
    ],
    "Epochs, data size and width, for which the paper prints no figures": [
        *(("epochs-mpqa", f"baseline [epochs={n}]", None) for n in (5, 15, 50)),
        *(("size-mpqa", f"pos@1+freqbin@1 [train_size={n}%]", None) for n in (75, 50, 25)),
        ("width-mpqa", "baseline [width_factor=2]", None),
        ("width-mpqa", "pos@1+freqbin@1 [width_factor=2]", None),
    ],
    "FREQBIN under the paper's recipe": [
        ("recipe-mpqa", "freqbin@3", 0.44),
        ("recipe-semtraits", "freqbin@3", 1.24),
    ],
}
"""Study, system, and the paper's difference from the baseline."""


def reading(published: float | None, measured: tuple[float, float] | None) -> str:
    """Whether the effect is there, in the paper's direction; or its figure is ruled out."""
    if published is None:
        return ""
    low, high = measured or (-inf, inf)
    if low * published > 0 and high * published > 0:
        return "holds"
    return "undecided" if low <= published <= high else "does not hold"


def interval(row: dict[str, str], column: str) -> tuple[float, float] | None:
    """One seed gives none."""
    low, high = row[f"{column}, low"], row[f"{column}, high"]
    return (float(low), float(high)) if low else None


def comparison(study: str, system: str, published: float | None) -> list[Cell]:
    try:
        rows = read_table(f"paper/{study}", "tokens")
    except FileNotFoundError:
        return [study, system, published, *[None] * 6, "not run"]
    (row,) = (row for row in rows if row["system"] == system)
    cells: list[Cell] = [study, system, published]
    for metric in ("recall", "F1"):
        difference = float(row[f"{metric} difference"])
        cells += float(row[metric]) - difference, difference, interval(row, f"{metric} interval")
    return [*cells, reading(published, interval(row, "recall interval"))]


def comparisons() -> list[Sheet]:
    columns = {"study": TEXT, "system": TEXT, "paper": DIFFERENCE}
    for metric in ("recall", "F1"):
        columns |= {f"baseline {metric}": SCORE, f"Δ {metric}": DIFFERENCE}
        columns[f"{metric} interval"] = INTERVAL
    return [
        Sheet(
            name="",
            title=title,
            columns=columns | {"reading": TEXT},
            rows=[comparison(*row) for row in rows],
        )
        for title, rows in PUBLISHED.items()
    ]


def by_layer() -> Sheet:
    runs = defaultdict(list)
    for row in read_table("mpqa", "runs"):
        runs[row["system"]].append(row)

    def gain(system: str, metric: str) -> float:
        own, baseline = (fmean(float(r[metric]) for r in runs[s]) for s in (system, "baseline"))
        return own - baseline

    cells = [(metric, layer) for metric in ("recall", "f1") for layer in "123"]
    return Sheet(
        name="",
        title="The 22 systems on MPQA: differences from the baseline, by the tasks' layer",
        columns={"tasks": TEXT} | {f"{m.replace('f1', 'F1')} @{n}": DIFFERENCE for m, n in cells},
        rows=[
            (name.replace("@1", ""), *(gain(name.replace("1", n), f"token_{m}") for m, n in cells))
            for name in runs
            if "@1" in name
        ],
    )


def shift() -> Sheet:
    """Whether the tasks' cost in recall outlasts a bias that is chosen for each run."""
    scores = {"precision": "token_precision", "recall": "token_recall", "F1": "token_f1"}
    rows: list[list[Cell]] = []
    for name, study in {"no bias": "all-mpqa-unbiased", "dev's bias": "all-mpqa"}.items():
        runs = read_table(f"paper/{study}", "runs")
        for baseline in (run for run in runs if run["system"] == "baseline"):
            others = [r for r in runs if r["seed"] == baseline["seed"] and r is not baseline]
            rows.append([name, baseline["seed"]])
            for score in scores.values():
                own = float(baseline[score])
                rows[-1] += own, fmean(float(run[score]) for run in others) - own
    columns = {"decoding": TEXT, "seed": TEXT}
    for name in scores:
        columns |= {f"baseline {name}": SCORE, f"Δ {name}": DIFFERENCE}
    title = "The mean of the 21 systems with tasks, against the baseline"
    return Sheet(name="", title=title, columns=columns, rows=rows)


def low_resource() -> Sheet:
    studies = {task: read_table(f"low-resource/{task}", "verdicts") for task in MAIN_TASKS}
    table: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for task, (baseline, *rows) in studies.items():
        table["baseline"][task] = SCORE.format(float(baseline["test"]))
        for row in rows:
            verdict = "" if row["verdict"].startswith("undecided") else f" {row['verdict']}"
            reach = float(row["95% interval, high"]) - (difference := float(row["difference"]))
            table[row["system"]][task] = f"{difference:+.1f} ± {reach:.1f}{verdict}"
    return Sheet(
        name="",
        title="500 training sentences",
        columns=dict.fromkeys(("system", *studies), TEXT),
        rows=[(system, *map(row.get, studies)) for system, row in table.items()],
    )


def sheets() -> list[Sheet]:
    return [*comparisons(), by_layer(), shift(), low_resource()]


if __name__ == "__main__":
    print(*(sheet.as_markdown() for sheet in sheets()), sep="\n")
