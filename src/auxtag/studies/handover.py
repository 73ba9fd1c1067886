"""The model that a study leaves in best/."""

from collections.abc import Callable, Sequence
from itertools import chain
from statistics import fmean

from auxtag.runtime.labelling import Calibration
from auxtag.spec.folder import Model
from auxtag.steps.finishing import finished_model, metrics_of
from auxtag.steps.training import Train
from auxtag.studies.design.plan import Plan, System
from auxtag.studies.models import by_dev_score, one_a_fold
from auxtag.studies.results.folder import StudyFolder
from auxtag.training.recipe import RECIPES

Ensure = Callable[[Train], None]
"""Carries out a training, unless its model is there."""


def best_model(
    plan: Plan, winner: System, folder: StudyFolder, ensure: Ensure
) -> tuple[Model, Train]:
    """Make the winner's model, which has learnt any sentences that were set aside.

    Args:
        plan: The plan that was carried out.
        winner: The system of that plan to hand over.
        folder: The folder that holds its runs.
        ensure: Called with each training whose model is needed.

    Returns:
        The model with its scores and calibration, and the training that it comes from.
    """
    trainings = by_dev_score(plan, winner, folder)
    runs = {run.training_key: run for run in chain(*winner.runs)}
    main_scorings = [plan.steps[runs[training.key].key][0] for training in trainings]
    records = [scoring.record(folder) for scoring in main_scorings]
    run = plan.on_everything(winner, runs[trainings[0].key])
    final = Train(name=f"{winner.name}, on all sentences", run=run)
    if not folder.has(final) and final.starting:
        ensure(final.starting)
    ensure(final)

    best = records[0]
    scores: dict[str, dict[str, float]]
    bias = best.outside_bias
    calibration = best.calibration
    if plan.replicates.rotates:
        bias, calibration = _from_all_folds(plan, one_a_fold(trainings), folder, ensure)
    if plan.replicates.rotates or plan.options.folds:
        heading = "cross-validation"
        if bias and not plan.replicates.has_dev:
            heading += ", with no outside bias"
        score = fmean(getattr(record.test, plan.metric) for record in records)
        scores = {heading: {plan.metric: score}}
    else:
        when = ", before it learnt what was set aside" if final.key != trainings[0].key else ""
        scores = {f"dev{when}": metrics_of(best.dev), f"test{when}": metrics_of(best.test)}
    model = finished_model(
        final.model(folder), run, scores=scores, outside_bias=bias, calibration=calibration
    )
    return model, final


def _from_all_folds(
    plan: Plan, trainings: Sequence[Train], folder: StudyFolder, ensure: Ensure
) -> tuple[float, Calibration]:
    """Choose the bias and the calibration of a model that has no unseen sentences."""
    from auxtag.nn.devices import cpu_settings
    from auxtag.nn.storage import load_network
    from auxtag.training.evaluation import Judge, calibrate, choose_bias

    for training in trainings:
        ensure(training)
    judges = [Judge(t.run, load_network(t.model(folder))) for t in trainings]
    recipe = trainings[0].run.recipe if plan.replicates.has_dev else RECIPES[plan.options.recipe]
    with cpu_settings(plan.options.threads):
        bias = choose_bias(judges) if recipe.choose_bias else 0.0
        return bias, calibrate(judges, bias)
