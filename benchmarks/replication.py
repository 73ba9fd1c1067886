"""The tables of replication/tables.md, from those in replication/results.

python -m benchmarks.replication
"""

from collections import defaultdict
from math import inf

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
        ("sources-frames", "pos@3", -14.64),
        ("sources-frames", "pos-ptb@3", -16.02),
        ("sources-frames", "wsj@3", -28.18),
        ("mpqa", "freqbin:skewed5@3", None),
        ("mpqa", "freqbin:skewed10@3", None),
    ],
    "Table 5: words only": [
        ("words-ner", "baseline [characters=false]", -8.05),
        ("words-mpqa", "baseline [characters=false]", 2.91),
        ("words-frames", "baseline [characters=false]", 2.39),
        ("words-semtraits", "baseline [characters=false]", -3.62),
        ("words-supersenses", "baseline [characters=false]", -4.44),
        ("words-chunk", "baseline [characters=false]", -0.96),
        ("words-deprels", "baseline [characters=false]", -1.87),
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
ALL_SYSTEMS = {
    "MPQA": "paper/all-mpqa-unbiased",
    "MPQA, with a bias": "paper/all-mpqa",
    "Frames": "paper/all-frames",
}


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
    (row,) = (row for row in read_table(f"paper/{study}", "tokens") if row["system"] == system)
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


def by_layer(name: str, study: str) -> Sheet:
    rows = {row["system"]: row for row in read_table(study, "tokens")}
    cells = [(metric, f"@{layer}") for metric in ("recall", "F1") for layer in (1, 2, 3)]
    return Sheet(
        name="",
        title=f"{name}: differences from the baseline, by the tasks' layer",
        columns={"tasks": TEXT} | {f"{metric} {layer}": DIFFERENCE for metric, layer in cells},
        rows=[
            (
                system.replace("@1", ""),
                *(float(rows[system.replace("@1", at)][f"{m} difference"]) for m, at in cells),
            )
            for system in rows
            if "@1" in system
        ],
    )


def pooled() -> Sheet:
    return Sheet(
        name="",
        title="The 21 systems pooled, with each interval on its own",
        columns={"study": TEXT, "metric": TEXT, "baseline": SCORE}
        | {"difference": DIFFERENCE, "interval": INTERVAL},
        rows=[
            (
                name,
                r["metric"],
                float(r["baseline"]),
                float(r["difference"]),
                interval(r, "interval"),
            )
            for name, study in ALL_SYSTEMS.items()
            for r in read_table(study, "pooled")
        ],
    )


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
    grids = [by_layer(name, ALL_SYSTEMS[name]) for name in ("MPQA", "Frames")]
    grids.append(by_layer("SemTraits", "paper/all-semtraits"))
    return [*comparisons(), *grids, pooled(), low_resource()]


if __name__ == "__main__":
    print(*(sheet.as_markdown() for sheet in sheets()), sep="\n")
