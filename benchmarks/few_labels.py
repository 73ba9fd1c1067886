"""Resources on 500 sentences of column files: `python -m benchmarks.few_labels [FOLDER] [ROW ...]`.

Each result is kept in FOLDER (by default runs/few-labels), so the command can be interrupted.
"""

import json
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory
from typing import Any

import auxtag
from auxtag import Corpus, Sentence
from benchmarks.processes import data_folder, print_table

SEEDS = (1, 2, 3)
BERT, XLMR = "google-bert/bert-base-cased", "FacebookAI/xlm-roberta-base"
DOMAINS = ("politics", "music", "ai")
SETTINGS: dict[str, Any] = {"device": "cpu", "choose_bias": False}


def cut(name: str) -> tuple[Corpus, list[list[str]]]:
    """500 training and 200 dev sentences, evenly spread; and the rest of the training text."""
    whole = auxtag.read_corpus(data_folder() / name)

    def spread(sentences: tuple[Sentence, ...], count: int) -> range:
        return range(len(sentences))[:: max(1, len(sentences) // count)][:count]

    def part(sentences: tuple[Sentence, ...], count: int) -> tuple[Sentence, ...]:
        return tuple(
            Sentence(sentences[i].tokens, sentences[i].labels) for i in spread(sentences, count)
        )

    chosen = spread(whole.train, 500)
    few = replace(
        whole,
        train=part(whole.train, 500),
        dev=part(whole.dev, 200),
        test=part(whole.test, len(whole.test)),
    )
    return few, [list(s.tokens) for i, s in enumerate(whole.train) if i not in chosen]


def studies() -> dict[str, dict[str, Any]]:
    """Options for `study`, which gives verdicts too."""
    (news, news_text), (papers, papers_text) = cut("conll2003"), cut("bc5cdr")
    names = data_folder() / "names/bc5cdr.txt"
    return {
        "conll2003": {"source": news, "unlabelled": news_text, "teacher": BERT},
        "bc5cdr": {"source": papers, "unlabelled": papers_text, "names": names},
    }


def trainings() -> Iterator[tuple[str, dict[str, Any]]]:
    """Options for `train`."""
    data, (news, _), (papers, papers_text) = data_folder(), cut("conll2003"), cut("bc5cdr")
    yield "conll2003 vectors", {"source": news, "vectors": BERT}
    swahili, swahili_text = cut("masakhaner/swa")
    yield "swa alone", {"source": swahili}
    yield "swa teacher", {"source": swahili, "unlabelled": swahili_text, "teacher": XLMR}
    for domain in DOMAINS:
        source, others = data / "crossner" / domain, (o for o in DOMAINS if o != domain)
        files = [data / f"crossner/{o}/{split}.txt" for o in others for split in ("train", "dev")]
        yield f"{domain} teacher", {"source": source, "unlabelled": files, "teacher": BERT}
    yield "conll2003 every label, vectors", {"source": data / "conll2003", "vectors": BERT}
    no_labels = {"dev": papers.dev, "test": papers.test, "unlabelled": papers_text}
    yield "bc5cdr no labels", no_labels | {"names": data / "names/bc5cdr.txt"}
    yield "bc5cdr useless names", {"source": papers, "names": data / "names/conll2003"}
    yield "conll2003 useless text", {"source": news, "unlabelled": swahili_text}


def trained(path: Path, options: dict[str, Any], seed: int) -> dict[str, Any]:
    if not path.exists():
        began = time.process_time()
        with TemporaryDirectory() as model:
            result = auxtag.train(seed=seed, out=model, **SETTINGS, **options)
            size = sum(file.stat().st_size for file in Path(model).iterdir())
        record = {
            "dev": result.dev.span_f1,
            "test": result.test.span_f1,
            "teacher": result.teacher and result.teacher.test.span_f1,
            "seconds": time.process_time() - began,
            "megabytes": size / 1e6,
        }
        path.write_text(json.dumps(record))
    return dict(json.loads(path.read_text()))


def spread_of(scores: list[float]) -> str:
    return f"{fmean(scores):.2f} ± {stdev(scores):.2f}"


def main(folder: Path, wanted: list[str]) -> None:
    def is_wanted(name: str) -> bool:
        return not wanted or name in wanted

    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for name, options in studies().items():
        if is_wanted(name):
            found = auxtag.study(seeds=len(SEEDS), out=folder / name, **SETTINGS, **options)
            rows.append([f"{name} alone", spread_of(found.baseline_system.scores), "", "", "", ""])
            for s in found.systems:
                verdict = "{} [{:+.2f}, {:+.2f}]".format(s.verdict, *s.interval)
                rows.append([f"{name} {s.name}", spread_of(s.scores), verdict, "", "", ""])
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        results = {
            name: [
                pool.submit(trained, folder / f"{name}.{seed}.json", options, seed)
                for seed in SEEDS
            ]
            for name, options in trainings()
            if is_wanted(name)
        }
        for name, futures in results.items():
            runs = [future.result() for future in futures]
            means = (
                f"{fmean(run[key] for run in runs):.1f}" if runs[0][key] else ""
                for key in ("teacher", "seconds", "megabytes")
            )
            rows.append([name, spread_of([run["test"] for run in runs]), "", *means])
    print_table(["row", "span F1", "verdict", "teacher", "seconds", "MB"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "runs/few-labels"), sys.argv[2:])
