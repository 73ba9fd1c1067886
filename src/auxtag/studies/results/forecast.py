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
    """Add the forecast to a result, if the winner has been trained on smaller shares too."""
    if finished.pending or result.winner not in finished.plan.smaller:
        return result
    winner = finished.systems[result.winner]
    curve = _curve(finished, winner)
    if not curve:
        return result
    sizes = (factor * finished.plan.labelled for factor in FACTORS)
    saved: dict[str, int | None] = {}
    alone = _curve(finished, finished.systems[winner.baseline])
    if alone:
        for system in result.systems:
            if system.verdict == "helps" and system.compared_with == winner.baseline:
                baseline_score, _ = alone.at(alone.size)
                needed = alone.sentences_for(baseline_score + system.delta)
                saved[system.name] = None if needed is None else needed - alone.size
    forecast = [Forecast(size, *curve.at(size)) for size in sizes]
    return replace(result, forecast=forecast, sentences_saved=saved)


def _curve(finished: Finished, system: StoredSystem) -> Curve | None:
    """Fit a system's learning curve, if it has several sizes and each has scores."""

    def scores_by_seed(one: StoredSystem) -> list[float]:
        seeds = chain(*finished.rounds(one))  # so that every fold counts the same
        return [float(scores_of(finished.counts(one, seed, MAIN_TEST))) for seed in seeds]

    sized = [*finished.plan.smaller.get(system.name, ()), system]
    sizes = [one.train_sentences or 0 for one in sized]
    scores = list(map(scores_by_seed, sized))
    return Curve.fit(sizes, scores) if len(set(sizes)) > 1 and all(scores) else None
