"""Validate the advisor on stored studies: docs/calibration.md.

python -m benchmarks.advisor [--write]

Regret is on test, over seven studies of auxiliary tasks (five main tasks) and four with text, names
or a teacher (three main tasks). Choosing no candidate has a regret of 2.75 and 10.08 on those.

The fair figure holds out each main task in turn, with all of its studies, and ranks them by the
rule that has the least regret on the other tasks. The rules that compete are that of `advise`, and
each of its ten measures alone in either direction.

Candidates that `advise` calls promising gain 1.36 points, and the others lose 0.14. Its worst miss
ranks text and names, which gain 7.9 points, below a larger corpus that gains 0.6.
"""

import argparse
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path
from statistics import fmean

import numpy as np

from auxtag.advisor import track_record
from auxtag.advisor.predictors import PREDICTORS, Measures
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
from benchmarks.resource_gains import Outcome, beside, few_labels, measured

SHUFFLES = 10_000
SAME_TASK = {"semtraits": "supersenses", "conll2003": "ner"}
"""Studies of the same sentences are held out together. The traits are supersenses merged."""


@dataclass(frozen=True, kw_only=True)
class Case:
    """A study's candidates. A row gives some seeds to a pilot, and judges on the rest."""

    main_task: str
    measures: list[Measures]
    dev_gains: Doubles
    """[candidates]: from which a predictor's direction is learnt."""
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
        measures=list(map(measured, grid.plan.systems[1:])),
        dev_gains=gains(grid.dev),
        pilot_gains=np.array([gains(early[:, pilot]) for pilot in pilots]),
        test_gains=np.array([gains(grid.test[:, ~pilot]) for pilot in pilots]),
    )


def with_resources(name: str, outcomes: Sequence[Outcome], tasks: Case | None = None) -> Case:
    """Beside any auxiliary tasks on the same sentences. It has no pilot, and teaches nothing."""
    measures, gains = (tasks.measures, tasks.test_gains.mean(axis=0)) if tasks else ([], [])
    return Case(
        main_task=SAME_TASK.get(name, name),
        measures=[*measures, *(outcome.measures for outcome in outcomes)],
        dev_gains=np.empty(0),
        pilot_gains=np.empty(0),
        test_gains=np.array([[*gains, *(outcome.gain for outcome in outcomes)]]),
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


def ranks(case: Case, key: str) -> Doubles:
    return centred_ranks([measures[key] for measures in case.measures])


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


def advisor_with_pilot(case: Case, _: Sequence[Case]) -> Doubles:
    return np.array([with_pilot(case.measures, gains) for gains in case.pilot_gains])


def alone(key: str) -> Ranker:
    """In the direction that the other tasks show on dev."""

    def ranker(case: Case, others: Sequence[Case]) -> Doubles:
        rho, _ = correlation([(ranks(c, key)[None], c.dev_gains[None]) for c in others])
        return np.asarray(np.sign(rho) * ranks(case, key))

    return ranker


def best_on_others(case: Case, others: Sequence[Case]) -> Doubles:
    """Rank by the rule with the least regret on the other main tasks.

    The advisor's own rule was chosen with every study in view. Here it competes with each predictor
    alone, in either direction, so the choice of a rule is held out too.
    """

    def rules(of: Case) -> list[Doubles]:
        single = [sign * ranks(of, key) for key in PREDICTORS for sign in (1, -1)]
        return [promise(of.measures), *single]

    lost = [[regret(scores[None], c.test_gains) for scores in rules(c)] for c in others]
    means = np.mean(lost, axis=0)
    # Rules that tie have one vote each.
    return np.asarray(np.array(rules(case))[means <= means.min() + 1e-9].mean(axis=0))


HELD_OUT = "a rule chosen on other main tasks"
RANKERS: dict[str, Ranker] = {
    "auxtag advise": lambda case, _: promise(case.measures),
    HELD_OUT: best_on_others,
    "auxtag advise --pilot": advisor_with_pilot,
    "the pilot alone": lambda case, _: case.pilot_gains,
    "the paper's entropy and kurtosis": lambda c, _: ranks(c, "entropy") - ranks(c, "kurtosis"),
    "a random candidate": lambda case, _: np.zeros(len(case.measures)),
}
RESOURCE_RANKERS: dict[str, Ranker] = {
    "auxtag advise": RANKERS["auxtag advise"],
    HELD_OUT: best_on_others,
    "size ratio alone": lambda c, _: centred_ranks([m["size_ratio"] or 0 for m in c.measures]),
    "new words alone": lambda case, _: ranks(case, "new_words"),
    "a random candidate": RANKERS["a random candidate"],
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


def judged(rankers: Mapping[str, Ranker], cases: Sequence[Case]) -> dict[str, Performance]:
    nothing = Performance(regret=round(fmean(map(no_task_regret, cases)), 2), correlation=None)
    found = {name: performance(held_out(ranker, cases)) for name, ranker in rankers.items()}
    return found | {"no auxiliary task": nothing}


def validate(cases: Sequence[Case], resourced: Sequence[Case]) -> TrackRecord:
    return TrackRecord(
        basis=f"{len(cases)} studies of auxiliary tasks and {len(resourced)} with text, names or a "
        "teacher; all are English, and all but one have 500 training sentences",
        rankers=judged(RANKERS, cases),
        predictors={key: performance(held_out(alone(key), cases)) for key in PREDICTORS},
        gains=gains_by_promise(cases),
        with_resources=judged(RESOURCE_RANKERS, resourced),
    )


def by_study(rankers: Mapping[str, Ranker], cases: Mapping[str, Case]) -> Sheet:
    own = list(cases.values())
    regrets = [[regret(*pair) for pair in held_out(ranker, own)] for ranker in rankers.values()]
    return Sheet(
        name="",
        title="Regret by study",
        columns={"study": TEXT} | dict.fromkeys([*rankers, "no auxiliary task"], SCORE),
        rows=list(zip(cases, *regrets, map(no_task_regret, own), strict=True)),
    )


def sheets(record: TrackRecord) -> list[Sheet]:
    columns = {"ranking": TEXT, "regret": SCORE, "rank correlation": DIFFERENCE, "p": "{:.3f}"}
    tables = {
        "Auxiliary tasks": record.rankers,
        "Each predictor alone": {PREDICTORS[k].title: p for k, p in record.predictors.items()},
        "With text, names or a teacher": record.with_resources,
    }
    return [
        *(
            Sheet(
                name="",
                title=title,
                columns=columns,
                rows=[(name, *dict(found).values()) for name, found in table.items()],
            )
            for title, table in tables.items()
        ),
        Sheet(
            name="",
            title="What auxiliary tasks gained on test, by what was said of them",
            columns={"called": TEXT, "gain": DIFFERENCE},
            rows=list(record.gains.items()),
        ),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="the record that auxtag ships")
    arguments = parser.parse_args()
    cases, resourced = {}, {}
    for grid in map(read_grid, GRIDS):
        cases[grid.name] = case = case_of(grid)
        if outcomes := beside(grid):
            resourced[grid.main_task] = with_resources(grid.main_task, outcomes, case)
    resourced |= {name: with_resources(name, outcomes) for name, outcomes in few_labels()}
    record = validate(list(cases.values()), list(resourced.values()))
    tables = *sheets(record), by_study(RANKERS, cases), by_study(RESOURCE_RANKERS, resourced)
    print(*(sheet.as_markdown() for sheet in tables), sep="\n")
    if arguments.write:
        path = Path(track_record.__file__).with_suffix(".json")
        path.write_text(record.model_dump_json(indent=1) + "\n", encoding="utf-8")
    elif record != TrackRecord.shipped():
        parser.exit(1, "the record that auxtag ships is another; replace it with --write\n")


if __name__ == "__main__":
    main()
