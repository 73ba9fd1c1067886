"""The table of documents in docs/benchmarks.md: `python -m benchmarks.documents [FOLDER]`.

Each model and result is kept in FOLDER (by default runs/documents), so it can be interrupted.
The score is worked out here from offsets, and shares no code with the one that `train` prints.
"""

import json
import os
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from auxtag import Tagger
from benchmarks.processes import ONE_THREAD, data_folder, measure, print_table

SEEDS = (1, 2, 3)

Record = dict[str, Any]


def read(corpus: str, split: str) -> list[Record]:
    with (data_folder() / "documents" / corpus / f"{split}.jsonl").open(encoding="utf-8") as file:
        return list(map(json.loads, file))


def write(path: Path, records: list[Record]) -> Path:
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def exact_f1(tagger: Tagger, records: list[Record]) -> float:
    """Score the spans found in the bare texts. One is right if its offsets and type are gold's."""
    found = tagger.tag_texts([record["text"] for record in records])
    predicted = {(i, s.start, s.end, s.label) for i, spans in enumerate(found) for s in spans}
    gold = {
        (i, s["start"], s["end"], s["label"]) for i, r in enumerate(records) for s in r["spans"]
    }
    return 200 * len(predicted & gold) / (len(predicted) + len(gold))


def half_reviewed(record: Record) -> Record:
    """Keep the whole text, with labels up to the first space past its middle and outside a span."""
    text, spans = record["text"], record["spans"]
    middle = next(
        place
        for place in range(len(text) // 2, len(text))
        if text[place] == " " and not any(s["start"] <= place < s["end"] for s in spans)
    )
    return record | {"spans": [s for s in spans if s["end"] <= middle], "reviewed": [[0, middle]]}


def half_cut_out(record: Record) -> Record:
    half = half_reviewed(record)
    ((_, middle),) = half.pop("reviewed")
    return half | {"text": half["text"][:middle]}


@dataclass(frozen=True)
class Row:
    corpus: str
    documents: int | None = None
    """So many training documents, evenly spread, or else all."""
    change: Callable[[Record], Record] = dict

    @property
    def name(self) -> str:
        changed = [] if self.change is dict else [self.change.__name__.replace("_", " ")]
        return ", ".join([self.corpus, str(self.documents or "all"), *changed])

    def labelled(self) -> list[Record]:
        train = read(self.corpus, "train")
        count = self.documents or len(train)
        return list(map(self.change, train[:: len(train) // count][:count]))


ROWS = (
    Row("meddocan", 20),
    Row("litbank"),
    Row("bc5cdr", 100, half_reviewed),
    Row("bc5cdr", 100, half_cut_out),
    Row("meddocan"),
    Row("conll2003"),
)


def model_of(folder: Path, name: str, seed: int) -> Path:
    return folder / "models" / f"{name}, seed {seed}"


def trained(
    folder: Path, name: str, seed: int, test: list[Record] | Path, **sources: object
) -> dict[str, Any]:
    """Run `train`, and score the saved model on the test split.

    Args:
        folder: Keeps the model and the result.
        name: Of the row.
        seed: Of the run.
        test: Documents, or a column file, of which only `train`'s own score is kept.
        sources: The value of each option, and `gold` for the labels. A list holds documents, and
            a tuple several values.
    """
    path = folder / f"{name}, seed {seed}.json"
    if not path.exists():
        with tempfile.TemporaryDirectory() as scratch:
            model, output = model_of(folder, name, seed), Path(scratch, "output")
            arguments = ["--seed", seed, "--json", "--out", model]
            for option, value in (sources | {"test": test}).items():
                if isinstance(value, list):
                    value = write(Path(scratch, f"{option}.jsonl"), value)
                for each in value if isinstance(value, tuple) else [value]:
                    arguments += [each] if option == "gold" else [f"--{option}", each]
            usage = measure(
                "auxtag", "train", *arguments, output=output, env=os.environ | ONE_THREAD
            )
            found = json.loads(output.read_bytes())
        printed = found["test"]["span_f1"]
        scores = {
            "printed": printed,
            "exact": exact_f1(Tagger.load(model), test) if isinstance(test, list) else printed,
            "teacher": found["teacher"] and found["teacher"]["test"]["span_f1"],
        }
        path.write_text(json.dumps(scores | asdict(usage)))
    return json.loads(path.read_text())


def run_all(
    run: Callable[..., dict[str, Any]], folder: Path, jobs: list[Any]
) -> dict[Any, dict[str, Any]]:
    """Call `run(folder, *job)` for each job, one to a core, and give the results by job."""
    folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return dict(zip(jobs, pool.map(lambda job: run(folder, *job), jobs), strict=True))


def result(folder: Path, row: Row, seed: int) -> dict[str, Any]:
    return trained(folder, row.name, seed, read(row.corpus, "test"), gold=row.labelled())


def main(folder: Path) -> None:
    jobs = [(row, seed) for row in ROWS for seed in SEEDS]
    results = run_all(result, folder, jobs)
    table = []
    for row in ROWS:
        runs = [results[row, seed] for seed in SEEDS]
        scores = [run["exact"] for run in runs]
        gap = max(abs(run["printed"] - run["exact"]) for run in runs)
        table.append((row.name, f"{fmean(scores):.1f} ± {stdev(scores):.1f}", f"{gap:.2f}"))
    print_table(("Training documents", "Exact F1", "Printed score differs by"), table)


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "runs/documents"))
