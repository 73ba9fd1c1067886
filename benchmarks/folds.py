"""Rotating folds against one split, on small corpora: `python -m benchmarks.folds [FOLDER]`.

It gives the cross-validation figures of docs/calibration.md. The studies are kept in FOLDER (by
default runs/folds), so the command can be interrupted.

The study on one split has five seeds. Folds cost 1.52 times as much on CoNLL-2003, 1.61 times on
BC5CDR and 2.07 times on WNUT-17. Forty real runs on folds, dealt out at random to systems that
cannot differ, give at most 4.4% false verdicts.
"""

import sys
from pathlib import Path

import numpy as np

import auxtag
from auxtag import Corpus, Sentence
from auxtag.data.splits import ROTATING_FOLDS, complete_splits
from auxtag.steps.records import MAIN_TEST
from auxtag.studies.results.finished import Finished
from auxtag.studies.results.folder import StudyFolder
from benchmarks.designs import is_false
from benchmarks.processes import data_folder, print_table

CORPORA = ("conll2003", "bc5cdr", "wnut17")
SENTENCES, NULL_SEEDS, DEALS = 400, 40, 5000


def small(name: str) -> tuple[Corpus, tuple[Sentence, ...]]:
    """Evenly spread training sentences as one split, and the corpus's own dev split."""
    whole = auxtag.read_corpus(data_folder() / name)
    chosen = whole.train[:: len(whole.train) // SENTENCES][:SENTENCES]
    train = tuple(Sentence(sentence.tokens, sentence.labels) for sentence in chosen)
    return Corpus(name=name, train=train, outside=whole.outside), whole.dev


def finished_in(path: Path) -> Finished:
    folder = StudyFolder(path)
    return Finished(folder, folder.read_summary())


def tokens_read(finished: Finished, corpus: Corpus) -> float:
    """By all of the study's runs, which unlike seconds does not depend on the machine's load."""
    each = sum(len(sentence.tokens) for sentence in corpus.train) / len(corpus.train)
    plan = finished.plan
    epochs = [len(finished.records(s, seed)[0].curve) for s in plan.systems for seed in plan.seeds]
    # The run on all sentences has more of them, and no more epochs.
    final = max(epochs) * len(corpus.train) * bool(plan.tests[0].rotating_folds)
    return each * (sum(epochs) * (plan.systems[0].train_sentences or 0) + final)


def compared(name: str, folder: Path) -> list[str]:
    corpus, unseen = small(name)
    designs = {"old": {"source": complete_splits(corpus), "seeds": 5}, "new": {"source": corpus}}
    cells, costs = [name], []
    for design, options in designs.items():
        result = auxtag.study(**options, aux="freqbin", out=folder / f"{name}-{design}", jobs=1)
        (found,) = result.systems
        best = auxtag.score(unseen, auxtag.tag(result.best, unseen)).span_f1
        cells += f"{found.delta:+.1f} ± {np.ptp(found.interval) / 2:.1f}", f"{best:.1f}"
        costs.append(tokens_read(finished_in(result.best.parent), corpus))
    return [*cells, f"{costs[1] / costs[0]:.2f}"]


def dealt(folder: Path) -> list[tuple[object, ...]]:
    """Deal one system's runs on each fold out to several systems, which therefore cannot differ."""
    out = folder / f"{CORPORA[0]}-seeds"
    auxtag.study(small(CORPORA[0])[0], seeds=NULL_SEEDS, out=out, jobs=1)
    finished, rng, rows = finished_in(out), np.random.default_rng(0), []
    (system,) = finished.plan.systems
    runs = np.array([[finished.counts(system, s, MAIN_TEST) for s in r] for r in finished.rounds()])
    for systems, rounds in ((2, 1), (8, 1), (2, 2), (4, 2)):
        false = []
        for _ in range(DEALS // 100):
            deals = rng.random((100, len(runs), ROTATING_FOLDS)).argsort(axis=1)
            counts = runs[deals[:, : systems * rounds], np.arange(ROTATING_FOLDS)]
            shape = 100, systems, rounds * ROTATING_FOLDS, *runs.shape[2:]
            false.append(is_false(counts.reshape(shape), folds=ROTATING_FOLDS))
        rows.append((systems, rounds * ROTATING_FOLDS, f"{100 * np.mean(false):.1f}"))
    return rows


def main(folder: str = "runs/folds") -> None:
    header = "Corpus", "One split", "Its best/", "Rotating folds", "Their best/", "Cost"
    print_table(header, [compared(name, Path(folder)) for name in CORPORA])
    print_table(("Systems", "Seeds each", "Called different, %"), dealt(Path(folder)))


if __name__ == "__main__":
    main(*sys.argv[1:])
