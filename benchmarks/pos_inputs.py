"""Words, characters, both, and both with FREQBIN, for parts of speech: docs/experiments.md.

python -m benchmarks.pos_inputs [LANGUAGE...]
"""

import argparse
import logging
import os
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import auxtag
from auxtag.measures.intervals import Counts, scores_of
from auxtag.reports.sheets import INTERVAL, SCORE, TEXT, Sheet
from auxtag.studies.results.finished import Finished
from auxtag.studies.results.folder import StudyFolder
from auxtag.studies.results.records import StoredSystem
from auxtag.studies.results.verdicts import compare

STUDIES = {
    "words": {"characters": False},
    "characters": {"words": False},
    "both": {"aux": "freqbin"},
}
SYSTEMS = ("both", "words", "characters", "both + FREQBIN")
CURVE = {"da": [1, 1000, 300, 100]}


def counts_of(finished: Finished, system: StoredSystem) -> Counts:
    """[all words and unseen words, seeds, sentences, 2]"""
    runs = []
    for seed in finished.plan.seeds:
        (record,) = finished.records(system, seed)
        known = finished.folder.read_word_counts(record.settings["tasks"][0]["data"])
        assert known is not None
        sentences = []
        for sentence in finished.predictions(system, seed):
            right = np.equal(sentence.gold, sentence.predicted)
            unseen = right[[not known[token] for token in sentence.tokens]]
            sentences.append([(right.sum(), len(right)), (unseen.sum(), len(unseen))])
        runs.append(sentences)
    return np.array(runs).transpose(2, 0, 1, 3)


def run(language: str, out: Path, jobs: int | None) -> dict[int, Counts]:
    """For each number of training sentences, the counts of `SYSTEMS`."""
    found: dict[int, dict[str, Counts]] = {}
    for name, options in STUDIES.items():
        folder = StudyFolder(out / f"{language}-{name}")
        source = Path(os.environ["AUXTAG_DATA"], "ud", language)
        vary = {"train_size": CURVE.get(language, [1])}
        auxtag.study(source, layers=1, seeds=3, vary=vary, out=folder.path, jobs=jobs, **options)
        finished = Finished(folder, folder.read_summary())
        for system in finished.plan.systems:
            label = name if system.is_baseline else SYSTEMS[-1]
            found.setdefault(system.train_sentences or 0, {})[label] = counts_of(finished, system)
    return {size: np.array([counts[name] for name in SYSTEMS]) for size, counts in found.items()}


def table(results: dict[str, dict[int, Counts]]) -> Sheet:
    rows = []
    for language, sizes in results.items():
        for size, counts in sizes.items():
            means = scores_of(counts).mean(axis=-1)
            found = [[None, *compare(counts[:, part], margin=0.5)] for part in range(2)]
            for name, scores, *against in zip(SYSTEMS, means, *found, strict=True):
                overall, unseen = (c and c.interval for c in against)
                rows.append((language, size, name, scores[0], overall, scores[1], unseen))
    columns = {"language": TEXT, "sentences": "{:,}", "input": TEXT, "accuracy": SCORE}
    columns |= {"against both": INTERVAL, "unseen": SCORE, "unseen, against both": INTERVAL}
    return Sheet(name="", title="Test accuracy, mean of 3 seeds", columns=columns, rows=rows)


def draw(sizes: dict[int, Counts], path: Path) -> None:
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    scores = np.array([scores_of(counts) for counts in sizes.values()])
    for part, axes in enumerate(figure.subplots(1, 2)):
        for name, seeds in zip(SYSTEMS, scores[:, :, part].swapaxes(0, 1), strict=True):
            axes.plot(list(sizes), seeds.mean(axis=1), "o-", label=name, markersize=4)
            axes.fill_between(list(sizes), seeds.min(axis=1), seeds.max(axis=1), alpha=0.2)
        axes.set(xscale="log", xlabel="training sentences", ylabel="test accuracy")
        axes.set_xticks(list(sizes), map(str, sizes))
        axes.set_title(("All words", "Unseen words")[part])
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].legend(frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", default=["da", "eu", "id"])
    parser.add_argument("--out", type=Path, default=Path("runs/pos-inputs"))
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    results = {name: run(name, arguments.out, arguments.jobs) for name in arguments.languages}
    print(table(results).as_markdown())
    for language in CURVE.keys() & results.keys():
        draw(results[language], arguments.out / f"{language}.png")


if __name__ == "__main__":
    main()
