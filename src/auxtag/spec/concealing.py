"""Storing a model so that no word of its user's text can be read out of it.

Training numbers words in the order of the text. Here every table is sorted by its keys instead, and
a row that reads as unknown anyway is dropped. The model's predictions stay as they were.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from auxtag.runtime.keys import as_keys, as_label
from auxtag.runtime.lookups.base import as_array, from_array
from auxtag.runtime.lookups.vectors import FileVectors
from auxtag.runtime.rules import Rules
from auxtag.runtime.vocabulary import Vocabulary
from auxtag.spec.config import Task

if TYPE_CHECKING:
    from auxtag.spec.folder import Model

Arrays = dict[str, NDArray[Any]]


def concealed(model: "Model") -> "Model":
    """Make a model fit to be stored or exported. One that already is comes back equal."""
    features, tables = _sorted_features(model)
    alphabet, characters = _sorted_alphabet(model)
    arrays = model.arrays | tables | characters | _sorted_contexts(model) | _sorted_vectors(model)
    splitting = model.splitting
    if not isinstance(splitting, str):
        splitting = Rules.from_json(splitting).to_json()
    changes = {"features": features, "alphabet": alphabet, "splitting": splitting}
    tasks = list(map(_without_words, model.tasks))
    return model.model_copy(update=changes | {"tasks": tasks, "arrays": arrays})


def _ending_in(model: "Model", name: str) -> Arrays:
    """Find a parameter in the shared network, and in each network that feeds it."""
    return {key: array for key, array in model.arrays.items() if key.endswith(name)}


def _sorted_features(model: "Model") -> tuple[dict[str, dict[int, int]], Arrays]:
    """Renumber the features in the order of their keys, without those that read as unknown."""
    tables = _ending_in(model, "embedder.features")
    by_feature = model.vocabulary().rows
    order = list(range(len(by_feature)))
    features = {}
    for unknown, (feature, rows) in enumerate(by_feature.items()):
        keys = sorted(rows)
        own = np.array([rows[key] for key in keys], np.int64)
        differs = np.zeros(len(own), bool)
        for table in tables.values():
            differs |= (table[own] != table[unknown]).any(axis=1)
        kept = np.array(keys, np.int64)[differs].tolist()
        features[str(feature)] = {key: row for row, key in enumerate(kept, start=len(order))}
        order += own[differs].tolist()
    return features, {name: table[order] for name, table in tables.items()}


def _sorted_alphabet(model: "Model") -> tuple[str, Arrays]:
    tables = _ending_in(model, "embedder.chars")
    if not tables:
        return "", {}
    marks = Vocabulary.WORD_END + 1
    places = sorted(range(len(model.alphabet)), key=model.alphabet.__getitem__)
    order = [*range(marks), *(marks + place for place in places)]
    return "".join(sorted(model.alphabet)), {name: table[order] for name, table in tables.items()}


def _sorted_contexts(model: "Model") -> Arrays:
    found: dict[str, Any] = {}
    for place, kind in enumerate(model.lookups):
        if kind == "contexts":
            arrays = model.part(f"lookup{place}")
            keys, order = _sorted_keys(arrays["keys"])
            moved = {name: arrays[name][order] for name in ("table", "scales")} | {"keys": keys}
            found |= {f"lookup{place}.{name}": array for name, array in moved.items()}
    return found


def _sorted_vectors(model: "Model") -> Arrays:
    arrays = model.part("vectors")
    if not arrays:
        return {}
    keys, order = _sorted_keys(arrays["words"])
    if np.array_equal(keys, arrays["words"]):  # A table of millions of rows is not copied again.
        return {}
    new_rows = np.argsort(order)
    tuned = new_rows[arrays["tuned"]]
    slots = np.append(0, 1 + np.argsort(tuned))
    return {
        "vectors.words": keys,
        "vectors.table": arrays["table"][order],
        "vectors.scales": FileVectors(arrays).scales[order],
        "vectors.tuned": np.sort(tuned),
        **{name: rows[slots] for name, rows in _ending_in(model, "pretrained.0.offsets").items()},
    }


def _sorted_keys(words: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Give the sorted keys of stored words, and the place from which each came."""
    keys = np.array(as_keys(from_array(words)), np.int64)
    order = np.argsort(keys, kind="stable")
    return as_array(keys[order].tolist()), order


def _without_words(task: Task) -> Task:
    """Hash the labels of a task that predicts neighbouring words, unless training has."""
    if task.traits.direction is None or all(label.startswith("#") for label in task.labels):
        return task
    return task.model_copy(update={"labels": tuple(map(as_label, task.labels))})
