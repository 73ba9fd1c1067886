"""Validate the advisor on stored studies, holding out one main task at a time: docs/advice.md.

python -m benchmarks.advisor [--write]
"""

import argparse
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path
from statistics import fmean

import numpy as np

from auxtag.advisor import track_record
from auxtag.advisor.predictors import PREDICTORS, VOTERS, Measures, measure
from auxtag.advisor.ranking import (
    PILOT_SEEDS,
    PILOT_SHARE,
    centred_ranks,
    is_promising,
    promise,
    with_pilot,
)
from auxtag.advisor.track_record import Performance, TrackRecord
from auxtag.measures.intervals import Doubles
from auxtag.reports.sheets import DIFFERENCE, SCORE, TEXT, Sheet
from benchmarks.grids import GRIDS, Grid, read_grid

CHANCE, SHUFFLES = 0.05, 10_000
SAME_TASK = {"semtraits": "supersenses"}
"""The traits are supersenses merged, on the same sentences, so the two are held out together."""
PAPER_RULE = {"entropy": 1.0, "kurtosis": -1.0}


@dataclass(frozen=True, kw_only=True)
class Case:
    """A study's candidates. A row gives some seeds to a pilot, and judges on the rest."""

    main_task: str
    measures: list[Measures]
    dev_gains: Doubles
    """[candidates]: what weights are learnt from."""
    pilot_gains: Doubles
    test_gains: Doubles


Ranker = Callable[[Case, Sequence[Case]], Doubles]
"""Scores a case's candidates, [candidates] or [rows, candidates], given those it may learn from."""


def case_of(grid: Grid) -> Case:
    early = grid.best_so_far[..., math.ceil(PILOT_SHARE * grid.epochs) - 1]
    seeds = np.arange(grid.test.shape[1])
    pilots = [np.isin(seeds, chosen) for chosen in combinations(seeds, PILOT_SEEDS)]

    def gains(scores: Doubles) -> Doubles:
        return np.asarray((scores[1:] - scores[0]).mean(axis=1))

    return Case(
        main_task=SAME_TASK.get(grid.main_task, grid.main_task),
        measures=[measure(*system.runs[0][0].tasks) for system in grid.plan.systems[1:]],
        dev_gains=gains(grid.dev),
        pilot_gains=np.array([gains(early[:, pilot]) for pilot in pilots]),
        test_gains=np.array([gains(grid.test[:, ~pilot]) for pilot in pilots]),
    )


def correlation(pairs: Sequence[tuple[Doubles, Doubles]]) -> tuple[float, float]:
    """The mean Spearman's of scores and gains [rows, candidates], and its permutation p."""

    def standardised(rows: Doubles) -> Doubles:
        ranks = np.array([centred_ranks(row) for row in rows])
        return np.asarray(ranks / np.maximum(np.linalg.norm(ranks, axis=1, keepdims=True), 1e-9))

    rng, found, shuffled = np.random.default_rng(0), [], []
    for scores, gains in pairs:
        table = standardised(scores).T @ standardised(gains) / len(gains)
        places = np.arange(len(table))
        found.append(table.trace())
        shuffled.append(table[places, rng.permuted([places] * SHUFFLES, axis=1)].sum(axis=1))
    return fmean(found), float((abs(np.mean(shuffled, axis=0)) >= abs(fmean(found))).mean())


def fit(cases: Sequence[Case], key: str) -> tuple[float, float]:
    return correlation([(promise(c.measures, {key: 1})[None], c.dev_gains[None]) for c in cases])


def learn_weights(cases: Sequence[Case]) -> dict[str, float]:
    """Each voter's correlation with gains on dev, if that is better than chance."""
    fits = {key: fit(cases, key) for key in VOTERS}
    return {key: round(rho, 2) for key, (rho, p) in fits.items() if p < CHANCE}


def regret(scores: Doubles, gains: Doubles) -> float:
    """Against the best system, which may be the baseline. A tie is a random choice."""
    top = scores >= scores.max(axis=1, keepdims=True) - 1e-9
    chosen = (gains * top).sum(axis=1) / top.sum(axis=1)
    return float((np.maximum(0, gains.max(axis=1)) - chosen).mean())


def held_out(ranker: Ranker, cases: Sequence[Case]) -> list[tuple[Doubles, Doubles]]:
    pairs = []
    for case in cases:
        scores = ranker(case, [other for other in cases if other.main_task != case.main_task])
        pairs.append((np.broadcast_to(scores, case.test_gains.shape), case.test_gains))
    return pairs


def performance(pairs: Sequence[tuple[Doubles, Doubles]]) -> Performance:
    rho, p = correlation(pairs)
    lost = fmean(regret(*pair) for pair in pairs)
    return Performance(regret=round(lost, 2), correlation=round(rho, 2), p=round(p, 4))


def advisor(case: Case, others: Sequence[Case]) -> Doubles:
    return promise(case.measures, learn_weights(others))


def advisor_with_pilot(case: Case, others: Sequence[Case]) -> Doubles:
    promised = advisor(case, others)
    return np.array([with_pilot(promised, gains) for gains in case.pilot_gains])


def alone(key: str) -> Ranker:
    return lambda case, others: promise(case.measures, {key: np.sign(fit(others, key)[0])})


RANKERS: dict[str, Ranker] = {
    "auxtag advise": advisor,
    "auxtag advise --pilot": advisor_with_pilot,
    "the pilot alone": lambda case, _: case.pilot_gains,
    "the paper's entropy and kurtosis": lambda case, _: promise(case.measures, PAPER_RULE),
    "a random candidate": lambda case, _: np.zeros(len(case.measures)),
}


def no_task_regret(case: Case) -> float:
    return float(np.maximum(0, case.test_gains.max(axis=1)).mean())


def gains_by_promise(cases: Sequence[Case]) -> dict[str, float]:
    """Each case weighs the same, however many candidates it has."""
    means: defaultdict[str, list[float]] = defaultdict(list)
    for case in cases:
        pilots = case.pilot_gains
        calls = {
            "": [list(map(is_promising, case.measures))] * len(pilots),
            ", with --pilot": [list(map(is_promising, case.measures, row)) for row in pilots],
        }
        for (how, called), promising in product(calls.items(), (True, False)):
            if len(gains := case.test_gains[np.array(called) == promising]):
                means[f"{'promising' if promising else 'not promising'}{how}"].append(gains.mean())
    return {call: round(fmean(gains), 2) for call, gains in means.items()}


def validate(cases: Sequence[Case]) -> TrackRecord:
    nothing = Performance(regret=round(fmean(map(no_task_regret, cases)), 2), correlation=None)
    return TrackRecord(
        basis=f"{len(cases)} studies of {len({case.main_task for case in cases})} English tasks, "
        "each task held out in turn; all but one have 500 training sentences",
        rankers={name: performance(held_out(ranker, cases)) for name, ranker in RANKERS.items()}
        | {"no auxiliary task": nothing},
        predictors={key: performance(held_out(alone(key), cases)) for key in PREDICTORS},
        weights=learn_weights(cases),
        gains=gains_by_promise(cases),
    )


def sheets(record: TrackRecord, cases: Sequence[Case]) -> list[Sheet]:
    columns = {"regret": SCORE, "rank correlation": DIFFERENCE, "p": "{:.3f}"}
    by_study = [[regret(*pair) for pair in held_out(r, cases)] for r in RANKERS.values()]
    by_study.append(list(map(no_task_regret, cases)))
    return [
        Sheet(
            name="",
            title=f"On {record.basis}",
            columns={"ranking": TEXT} | columns,
            rows=[(name, *dict(found).values()) for name, found in record.rankers.items()],
        ),
        Sheet(
            name="",
            title="Each predictor alone, and its weight in the advisor",
            columns={"predictor": TEXT} | columns | {"weight": DIFFERENCE},
            rows=[
                (PREDICTORS[key].title, *dict(found).values(), record.weights.get(key))
                for key, found in record.predictors.items()
            ],
        ),
        Sheet(
            name="",
            title="What candidates gained on test, by what was said of them",
            columns={"called": TEXT, "gain": DIFFERENCE},
            rows=list(record.gains.items()),
        ),
        Sheet(
            name="",
            title="Regret by study",
            columns={"study": TEXT} | dict.fromkeys(record.rankers, SCORE),
            rows=list(zip(GRIDS, *by_study, strict=True)),
        ),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="the record that auxtag ships")
    arguments = parser.parse_args()
    cases = [case_of(read_grid(name)) for name in GRIDS]
    record = validate(cases)
    print(*(sheet.as_markdown() for sheet in sheets(record, cases)), sep="\n")
    if arguments.write:
        path = Path(track_record.__file__).with_suffix(".json")
        path.write_text(record.model_dump_json(indent=1) + "\n", encoding="utf-8")
    elif record != TrackRecord.shipped():
        parser.exit(1, "the record that auxtag ships is another; replace it with --write\n")


if __name__ == "__main__":
    main()
