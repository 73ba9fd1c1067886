"""What more labels would give, and how many of them each helpful candidate saves."""

from dataclasses import replace
from itertools import chain

from auxtag.measures.forecast import Curve
from auxtag.measures.intervals import scores_of
from auxtag.steps.records import MAIN_TEST
from auxtag.studies.results.finished import Finished
from auxtag.studies.results.records import StoredSystem
from auxtag.studies.results.result import Forecast, StudyResult

FACTORS = (2, 4)


def with_forecast(result: StudyResult, finished: Finished) -> StudyResult:
    """Unchanged, unless the winner has been trained on smaller shares too."""
    if finished.pending or result.winner not in finished.plan.smaller:
        return result
    winner = finished.systems[result.winner]
    if not (curve := _curve(finished, winner)):
        return result
    sizes = (factor * finished.plan.labelled for factor in FACTORS)
    saved: dict[str, int | None] = {}
    if alone := _curve(finished, finished.systems[winner.baseline]):
        for system in result.systems:
            if system.verdict == "helps" and system.compared_with == winner.baseline:
                needed = alone.sentences_for(alone.at(alone.size)[0] + system.delta)
                saved[system.name] = needed and needed - alone.size
    forecast = [Forecast(size, *curve.at(size)) for size in sizes]
    return replace(result, forecast=forecast, sentences_saved=saved)


def _curve(finished: Finished, system: StoredSystem) -> Curve | None:
    def scores_by_seed(one: StoredSystem) -> list[float]:
        seeds = chain(*finished.rounds(one))  # so that every fold counts the same
        return [float(scores_of(finished.counts(one, seed, MAIN_TEST))) for seed in seeds]

    sized = [*finished.plan.smaller.get(system.name, ()), system]
    sizes = [one.train_sentences or 0 for one in sized]
    scores = list(map(scores_by_seed, sized))
    return Curve.fit(sizes, scores) if len(set(sizes)) > 1 and all(scores) else None
