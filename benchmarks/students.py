"""The table of students in docs/benchmarks.md: `python -m benchmarks.students [FOLDER]`.

Each model and result is kept in FOLDER (by default runs/students), so it can be interrupted.
"""

import re
import sys
import tempfile
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from benchmarks.documents import SEEDS, Record, Row, read, run_all, trained
from benchmarks.few_labels import cut
from benchmarks.processes import data_folder, print_table, write_tokens

TEACHER = "FacebookAI/roberta-base"
DOMAINS = ("politics", "music", "ai")
ROWS = ("500 sentences", "35 documents", "35 documents, small", "bc5cdr", *DOMAINS)


def reviewed_in_part(split: str, count: int) -> list[Record]:
    """Keep all of CoNLL-2003's text, with labels on so many of its lines, evenly spread."""
    records = read("conll2003", split)
    lines = [(n, m.span()) for n, r in enumerate(records) for m in re.finditer(".+", r["text"])]
    marked = [record | {"spans": [], "reviewed": []} for record in records]
    for number, (start, end) in lines[:: len(lines) // count][:count]:
        marked[number]["reviewed"].append([start, end])
        marked[number]["spans"] += [
            s for s in records[number]["spans"] if start <= s["start"] < end
        ]
    return marked


def few_documents(count: int) -> dict[str, list[Record]]:
    """Give so many of CoNLL-2003's training documents as gold, and the others as bare text."""
    gold = Row("conll2003", count).labelled()
    others = (record for record in read("conll2003", "train") if record not in gold)
    return {"gold": gold, "unlabelled": [{"id": r["id"], "text": r["text"]} for r in others]}


def sources_of(row: str, scratch: Path) -> dict[str, Any]:
    """Give the arguments of `trained` for a row."""
    data = data_folder()
    if row in DOMAINS:
        others = [data / "crossner" / other for other in DOMAINS if other != row]
        text = tuple(folder / f"{split}.txt" for folder in others for split in ("train", "dev"))
        own = data / "crossner" / row
        return {"gold": own, "test": own / "test.txt", "unlabelled": text, "teacher": TEACHER}
    if row == "bc5cdr":
        few, text = cut("bc5cdr")
        files = {name: scratch / f"{name}.conll" for name in ("gold", "dev", "test", "unlabelled")}
        for name, sentences in (("gold", few.train), ("dev", few.dev), ("test", few.test)):
            write_tokens(files[name], sentences, tokens=sum(len(s.tokens) for s in sentences))
        files["unlabelled"].write_text("".join("\n".join(tokens) + "\n\n" for tokens in text))
        return files | {"names": data / "names/bc5cdr.txt"}
    shared = {"test": read("conll2003", "test"), "teacher": TEACHER}
    if row == "500 sentences":
        return shared | {
            "gold": reviewed_in_part("train", 500),
            "dev": reviewed_in_part("dev", 200),
        }
    return shared | few_documents(35) | {"recipe": "small" if "small" in row else "default"}


def result(folder: Path, row: str, seed: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        return trained(folder, row, seed, **sources_of(row, Path(scratch)))


def main(folder: Path) -> None:
    jobs = [(row, seed) for seed in SEEDS for row in ROWS]
    results = run_all(result, folder, jobs)
    table = []
    for row in ROWS:
        scores, teachers = ([results[row, s][key] for s in SEEDS] for key in ("exact", "teacher"))
        table.append((row, f"{fmean(scores):.1f} ± {stdev(scores):.1f}", f"{fmean(teachers):.1f}"))
    print_table(("Labels", "Student", "Its teacher"), table)


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "runs/students"))
