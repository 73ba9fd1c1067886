"""Copy the small tables of finished replication studies into replication/results.

python -m benchmarks.collect

Beside a study's own tables comes one that judges the same runs on token recall and on token F1.
With several seeds, a study of all 22 systems also gets one that pools the 21 against the baseline.
"""

import shutil
from pathlib import Path

import numpy as np

from auxtag.data.corpus import Sentence
from auxtag.measures.intervals import Counts, by_unit, scores_of, units_of
from auxtag.measures.scores import Metric, sentence_counts
from auxtag.reports.sheets import DIFFERENCE, INTERVAL, SCORE, TEXT, Cell, Sheet
from auxtag.reports.verdict_tables import in_order
from auxtag.studies.results.finished import Finished
from auxtag.studies.results.folder import StudyFolder
from auxtag.studies.results.records import StoredSystem
from auxtag.studies.results.result import Candidate, SystemScores
from auxtag.studies.results.summary import summarise
from auxtag.studies.results.verdicts import compare
from benchmarks.grids import GRIDS, REPLICATION

METRICS: dict[str, Metric] = {"recall": "token_recall", "F1": "token_f1"}


class Rescored(Finished):
    def __init__(self, folder: StudyFolder, metric: Metric) -> None:
        super().__init__(folder, folder.read_summary())
        self.metric = metric

    def counts(self, system: StoredSystem, seed: int, test: str) -> Counts:
        tagged = [s for s in self.predictions(system, seed, test=test) if s.tokens]
        gold = [Sentence(sentence.tokens, sentence.gold) for sentence in tagged]
        outside = self.records(system, seed)[0].test.outside
        predicted = [sentence.predicted for sentence in tagged]
        return np.asarray(sentence_counts(gold, predicted, self.metric, outside=outside))


def tokens_table(folder: StudyFolder) -> Sheet:
    def cells(system: SystemScores) -> list[Cell]:
        if isinstance(system, Candidate):
            return [system.score, system.delta, system.interval, system.verdict]
        return [system.score, None, None, None]

    columns: dict[str, str | None] = {"system": TEXT}
    for name in METRICS:
        columns |= {name: SCORE, f"{name} difference": DIFFERENCE}
        columns |= {f"{name} interval": INTERVAL, f"{name} verdict": TEXT}
    results = (in_order(summarise(Rescored(folder, metric))) for metric in METRICS.values())
    rows = [(a.name, *cells(a), *cells(b)) for a, b in zip(*results, strict=True)]
    return Sheet(name="tokens", title="", columns=columns, rows=rows)


def pooled_table(folder: StudyFolder) -> Sheet:
    """One comparison, which is far more precise than many: a seed's candidates count as one run."""
    rows: list[list[Cell]] = []
    for name, metric in ({"precision": "token_precision"} | METRICS).items():
        runs = Rescored(folder, metric)
        plan, test = runs.plan, runs.plan.tests[0]
        counts = [[runs.counts(s, seed, test.stem) for seed in plan.seeds] for s in plan.systems]
        baseline, *candidates = by_unit(np.array(counts), units_of(test.documents))
        (found,) = compare(np.array([baseline, sum(candidates)]), margin=plan.margin)
        rows.append([name, float(scores_of(baseline).mean()), found.delta, found.interval])
    columns = {"metric": TEXT, "baseline": SCORE, "difference": DIFFERENCE, "interval": INTERVAL}
    return Sheet(name="pooled", title="", columns=columns, rows=rows)


def collect(study: str) -> None:
    folder = StudyFolder(Path("runs", study))
    if not folder.report.exists() or folder.read_summary().result is None:
        return
    target = REPLICATION / "results" / study
    target.parent.mkdir(exist_ok=True)
    for table in ("verdicts", "runs", *["curves"] * (study in GRIDS)):
        shutil.copyfile(folder.path / "tables" / f"{table}.csv", f"{target}-{table}.csv")
    sheets = [tokens_table(folder)] if study.startswith("paper/") else []
    if study.startswith("paper/all-") and len(Rescored(folder, "token_f1").plan.seeds) > 1:
        sheets.append(pooled_table(folder))
    for sheet in sheets:
        Path(f"{target}-{sheet.name}.csv").write_bytes(sheet.as_csv().encode("utf-8-sig"))
    print(study)


if __name__ == "__main__":
    for path in sorted(REPLICATION.rglob("*.toml")):
        collect(path.relative_to(REPLICATION).with_suffix("").as_posix())
