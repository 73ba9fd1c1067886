"""What a model may replace in a user's folder: one of the same task, which is then kept."""

import logging
from pathlib import Path

import numpy as np

from auxtag.data.labels import are_of_one_task, kinds_of
from auxtag.exceptions import AuxtagError
from auxtag.runtime.codec import plain_label
from auxtag.spec.concealing import concealed
from auxtag.spec.config import Task
from auxtag.spec.folder import MODEL_FOLDER, PREVIOUS, Model, holds_model, read_model, write_model

logger = logging.getLogger(__name__)

_SHOWN_KINDS = 5


def replaceable(folder: Path, task: Task) -> Model | None:
    """Find the model that one of this main task would replace, and refuse that of another task.

    A model holds no sentences, so its labels decide. One whose weights are lost does not count.
    """
    MODEL_FOLDER.check(folder)
    if not holds_model(folder):
        return None
    MODEL_FOLDER.check(folder / PREVIOUS)
    try:
        earlier = read_model(folder)
    except AuxtagError:
        return None
    kinds = _kinds(earlier.tasks[0])
    if not are_of_one_task(kinds, _kinds(task)):
        raise AuxtagError(
            f"{folder}: holds a model of another task ({earlier.tasks[0].name}), with labels such "
            f"as {', '.join(sorted(kinds)[:_SHOWN_KINDS])}; give another --out, or move it away"
        )
    return earlier


def make_way(folder: Path, model: Model) -> None:
    """Copy the folder's model to `previous`, unless `model` is the same one saved again."""
    earlier = replaceable(folder, model.tasks[0])
    if earlier and not _has_weights_of(concealed(model), concealed(earlier)):
        write_model(earlier, folder / PREVIOUS)
        logger.info("the previous model is kept in %s", folder / PREVIOUS)


def _kinds(task: Task) -> set[str]:
    return kinds_of(map(plain_label, task.labels), task.outside)


def _has_weights_of(model: Model, earlier: Model) -> bool:
    """Tell whether a model has the earlier one's weights, from which any graphs are made."""
    names = (name for name in earlier.arrays if not name.startswith("graph."))
    return all(
        n in model.arrays and np.array_equal(model.arrays[n], earlier.arrays[n]) for n in names
    )
