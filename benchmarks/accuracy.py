"""The table of docs/benchmarks.md: `python -m benchmarks.accuracy [FOLDER]`.

Each result is kept in FOLDER (by default runs/accuracy), so the command can be interrupted.
"""

import json
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from auxtag import read_corpus, score
from benchmarks.peers import crfsuite
from benchmarks.processes import data_folder, measure, print_table

SEEDS = (1, 2, 3)


@dataclass(frozen=True)
class Row:
    corpus: str
    metrics: tuple[str, ...]
    paper: float | None = None
    """Martínez Alonso & Plank's baseline, for the first metric."""
    options: tuple[str, ...] = ()


TOKENS = ("token_recall", "token_f1")
ROWS = (
    Row("semtraits", TOKENS, 70.42),
    Row("supersenses", TOKENS, 62.36),
    Row("ner", TOKENS, 90.60),
    Row("mpqa", TOKENS, 28.26),
    Row("mpqa", TOKENS, 28.26, ("--metric", "token_f1")),
    Row("frames", TOKENS, 38.93),
    Row("pos", ("accuracy",), 94.36),
    # Some of this gold is illegal, and a decoder that is always legal cannot match it.
    Row("chunk", TOKENS, 94.76, ("--unconstrained",)),
    Row("deprels", ("accuracy",), 88.70),
    Row("conll2003", ("span_f1",)),
    Row("wnut17", ("span_f1",)),
    *(Row(f"ud/{language}", ("accuracy",)) for language in ("da", "eu", "id")),
)


def result(folder: Path, row: Row, seed: int | None) -> dict[str, Any]:
    """auxtag's result with this seed, or CRFsuite's for `None`."""
    name = "".join((row.corpus.replace("/", "-"), *(row.options if seed else ())))
    path = folder / f"{name}.{seed or 'crfsuite'}.json"
    if not path.exists():
        source = data_folder() / row.corpus
        with tempfile.TemporaryDirectory() as scratch:
            model, output = Path(scratch, "model"), Path(scratch, "output")
            if seed is None:
                usage = measure(__spec__.name, "--crfsuite", source, model, output=output)
            else:
                options = "--seed", seed, "--device", "cpu", "--json", "--out", model, *row.options
                usage = measure("auxtag", "train", source, *options, output=output)
            path.write_text(json.dumps(json.loads(output.read_bytes()) | asdict(usage)))
    return json.loads(path.read_text())


def run_crfsuite(source: str, model: Path) -> None:
    corpus = read_corpus(source)
    crfsuite.train(corpus.train, model)
    predicted = list(crfsuite.tag(model, (sentence.tokens for sentence in corpus.test)))
    print(json.dumps({"test": score(corpus.test, predicted, outside=corpus.outside).to_dict()}))


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    jobs = [(row, seed) for seed in (*SEEDS, None) for row in ROWS]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = dict(zip(jobs, pool.map(lambda job: result(folder, *job), jobs), strict=True))
    table = []
    for row in ROWS:
        runs = [results[row, seed] for seed in SEEDS]
        cost = [f"{max(run[key] for run in runs):.0f}" for key in ("seconds", "megabytes")]
        for place, metric in enumerate(row.metrics):
            scores = [run["test"][metric] for run in runs]
            table.append(
                (
                    "" if place else " ".join((row.corpus, *row.options)),
                    metric,
                    f"{row.paper:.2f}" if row.paper and not place else "",
                    f"{results[row, None]['test'][metric]:.2f}",
                    f"{fmean(scores):.2f} ± {stdev(scores):.2f}",
                    *(("", "") if place else cost),
                )
            )
    print_table(("Corpus", "Metric", "Paper", "CRFsuite", "auxtag", "Seconds", "Peak MB"), table)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--crfsuite"]:
        run_crfsuite(sys.argv[2], Path(sys.argv[3]))
    else:
        main(Path(sys.argv[1] if sys.argv[1:] else "runs/accuracy"))
