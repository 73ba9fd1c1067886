"""The table of noisy labels in docs/benchmarks.md: `python -m benchmarks.noisy [FOLDER]`.

Each model and result is kept in FOLDER (by default runs/noisy), so it can be interrupted.
"""

import random
import re
import sys
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from benchmarks.documents import SEEDS, Record, read, run_all, trained
from benchmarks.processes import print_table
from benchmarks.students import TEACHER, few_documents

LABELLERS = ("llm", "crowd", "distant")
SETUPS = {"gold": (True, False), "gold, teacher": (True, True), "teacher": (False, True)}
"""Whether each has gold documents, and whether it has an encoder as its teacher."""
CELLS = [
    *((setup, labeller) for setup in SETUPS for labeller in LABELLERS),
    ("gold", "none"),
    ("gold", "random"),
]


def at_random(record: Record) -> Record:
    """Move each of a document's spans to a word that is drawn at random."""
    words = list(re.finditer(r"\w+", record["text"]))
    drawn = random.Random(record["text"]).sample(words, min(len(words), len(record["spans"])))
    spans = [
        {"start": word.start(), "end": word.end(), "label": span["label"]}
        for word, span in zip(drawn, record["spans"], strict=False)
    ]
    return record | {"spans": spans}


def result(folder: Path, setup: str, labeller: str, seed: int) -> dict[str, Any]:
    sources: dict[str, Any] = few_documents(7)
    has_gold, has_teacher = SETUPS[setup]
    if not has_gold:
        del sources["gold"]
    if has_teacher:
        sources["teacher"] = TEACHER
    if labeller == "random":
        sources["noisy"] = list(map(at_random, read("conll2003-noisy", "llm")))
    elif labeller != "none":
        sources["noisy"] = read("conll2003-noisy", labeller)
    return trained(folder, f"{setup}, {labeller}", seed, read("conll2003", "test"), **sources)


def main(folder: Path) -> None:
    jobs = [(*cell, seed) for seed in SEEDS for cell in CELLS]
    results = run_all(result, folder, jobs)
    table = []
    for cell in CELLS:
        runs = [results[*cell, seed] for seed in SEEDS]
        scores = [run["exact"] for run in runs]
        seconds = fmean(run["seconds"] for run in runs)
        table.append((*cell, f"{fmean(scores):.1f} ± {stdev(scores):.1f}", f"{seconds:.0f}"))
    print_table(("Given", "Noisy labels", "Exact F1", "Seconds"), table)


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "runs/noisy"))
