"""The tables of what went into a study: its corpora, and each of its runs."""

from typing import get_args

from auxtag.measures.scores import Metric
from auxtag.reports.sheets import COUNT, SCORE, TEXT, Cell, Sheet
from auxtag.studies.results.finished import Finished
from auxtag.studies.results.records import StoredPlan
from auxtag.studies.results.usage import usages


def corpora_table(plan: StoredPlan) -> Sheet:
    """Tabulate each corpus by the measures of the paper's Table 1."""
    counts = {"sentences": COUNT, "tokens": COUNT, "TTR": SCORE, "labels": COUNT}
    shape = dict.fromkeys(("outside", "kurtosis", "entropy", "without outside"), SCORE)
    rows = []
    for name, corpus in plan.corpora.items():
        s = corpus.stats
        measures = s.labels, s.outside_share, s.kurtosis, s.entropy, s.entropy_no_outside
        shown = (measure if corpus.has_classes else None for measure in measures)
        rows.append((name, s.sentences, s.tokens, s.ttr, *shown, corpus.digest[:12]))
    return Sheet(
        name="corpora",
        title="The corpora, splits pooled; entropy is in nats",
        columns={"corpus": TEXT, **counts, **shape, "hash": TEXT},
        rows=rows,
    )


def usage_table(finished: Finished) -> Sheet:
    """Tabulate how many sentences of each auxiliary corpus each system read."""
    counts = dict.fromkeys(("in all splits", "offered for training", "read"), COUNT)
    return Sheet(
        name="usage",
        title="Auxiliary sentences, and how many were read before the epoch that was kept",
        columns={"system": TEXT, "corpus": TEXT, **counts},
        rows=list(usages(finished)),
    )


def runs_table(finished: Finished) -> Sheet:
    """Tabulate every finished run, with its training and all of its scores on test."""
    metrics = get_args(Metric)
    run = {"system": TEXT, "seed": "{}", "fold": "{}", "key": TEXT}
    training = {"epochs": COUNT, "kept epoch": COUNT, "seconds": "{:.0f}", "dev": SCORE}
    rows: list[tuple[Cell, ...]] = []
    for system in finished.plan.systems:
        for seed in finished.seeds(system):
            keys = system.runs[finished.plan.seeds.index(seed)]
            for fold, record in enumerate(finished.records(system, seed), start=1):
                which = system.name, seed, fold, keys[fold - 1]
                trained = len(record.curve), record.kept_epoch, record.seconds, record.dev_score
                scores = [getattr(record.test, metric) for metric in metrics]
                unseen = record.test.unseen.accuracy if record.test.unseen else None
                rows.append((*which, *trained, *scores, unseen))
    return Sheet(
        name="runs",
        title=f"Every finished run, with {finished.plan.metric} on dev and all scores on test",
        columns=run | training | dict.fromkeys((*metrics, "unseen accuracy"), SCORE),
        rows=rows,
    )


def curves_table(finished: Finished) -> Sheet:
    """Tabulate the score on dev after each epoch of every finished run."""
    return Sheet(
        name="curves",
        title=f"{finished.plan.metric} on dev, after each epoch of every finished run",
        columns={"system": TEXT, "seed": "{}", "fold": "{}", "epoch": "{}", "dev": SCORE},
        rows=[
            (system.name, seed, fold, epoch, score)
            for system in finished.plan.systems
            for seed in finished.seeds(system)
            for fold, record in enumerate(finished.records(system, seed), start=1)
            for epoch, score in enumerate(record.curve, start=1)
        ],
    )
