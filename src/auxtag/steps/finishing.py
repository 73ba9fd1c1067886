"""What a trained model gains before a user gets it."""

from pathlib import Path
from typing import get_args

from auxtag.data.learnt import learnt_keys
from auxtag.formats.vectors import Vectors
from auxtag.measures.scores import Metric, Scores
from auxtag.runtime.labelling import Calibration
from auxtag.spec.card import Card
from auxtag.spec.config import EncoderName
from auxtag.spec.folder import Model, read_model
from auxtag.training.run import Run
from auxtag.training.tasks.data import TaskData


def finished_model(
    folder: Path,
    run: Run,
    *,
    scores: dict[str, dict[str, float]],
    outside_bias: float,
    calibration: Calibration | None,
) -> Model:
    """Make a trained model into the one that a user gets, from `train` or in a study's `best/`.

    Args:
        folder: Where a `Train` step left the model.
        run: The run, which gives the tasks' names, the way of cutting text, and the card's data.
        scores: The card's scores, by how they were measured and then by metric.
        outside_bias: The bias on the main task's outside label.
        calibration: The correction of the main task's confidences.
    """
    model = read_model(folder)
    vectors = run.recipe.vectors
    notes = dict(run.notes())
    if isinstance(vectors, Vectors):
        notes["vectors"] = "a file's"
    notes.pop("teacher", None)
    used = vectors, run.recipe.encoder, run.resources.teacher
    card = Card(
        data=[*map(_size, run.tasks), *(f"{kind}: {note}" for kind, note in notes.items())],
        encoders=sorted({each.name for each in used if isinstance(each, EncoderName)}),
        scores=scores,
        learnt={data.task.name: learnt_keys(data.corpus.train) for data in run.tasks},
    )
    tasks = [
        own.model_copy(update={"name": data.task.name, "column": data.task.column})
        for own, data in zip(model.tasks, run.tasks, strict=True)
    ]
    decoding = {"calibration": calibration, "outside_bias": outside_bias, "rules": run.ruling.kept}
    tasks[0] = tasks[0].model_copy(update=decoding | {"project": run.tasks[0].corpus.project})
    tokeniser = run.tasks[0].tokeniser
    splitting = tokeniser if isinstance(tokeniser, str) else tokeniser.to_json()
    return model.model_copy(update={"tasks": tasks, "card": card, "splitting": splitting})


def metrics_of(scores: Scores) -> dict[str, float]:
    """Pick the scores that a card shows."""
    values = {metric: getattr(scores, metric) for metric in get_args(Metric)}
    return {metric: value for metric, value in values.items() if value is not None}


def _size(data: TaskData) -> str:
    return f"{data.task.name}: {len(data.corpus.train):,} train sentences"
