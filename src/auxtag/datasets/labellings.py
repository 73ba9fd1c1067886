"""Which layers of a file a conversion takes, and in which tag scheme."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from auxtag.data.corpus import SPLITS, Sentence
from auxtag.data.labels import count_labels, find_outside
from auxtag.data.schemes import Scheme, SchemeName, detect_scheme, rewrite
from auxtag.formats.paths import Location
from auxtag.formats.registry import read_file
from auxtag.formats.writing import Layers

logger = logging.getLogger(__name__)

TASK = "tags"
"""The name of a task whose column has none."""


def read_splits(
    location: Location, *, every: bool, names: Sequence[str], encoding: str
) -> dict[str, Layers]:
    """For each split, the task's layer and, before it if `every`, the other layers."""
    parts: dict[str, Layers] = {}
    column = location.column
    for split, path in location.split_files(SPLITS).items():
        file = read_file(path, encoding=encoding)
        task = file.layer(column)
        column = column if file.by_position else task
        if names:
            file.name_classes(task, names)
        title, others = task if file.named else TASK, [n for n in file.layers() if n != task]
        if others and not every:
            logger.info(
                "%s: writes %s and leaves out %s, which --all-columns keeps",
                *(file.name, title, ", ".join(others)),
            )
        file.warn_of_losses()
        kept = {name: file.sentences(name) for name in others if every}
        parts[split] = kept | {title: file.sentences(task)}
    return parts


def in_scheme(sentences: Sequence[Sentence], name: SchemeName) -> Sequence[Sentence] | None:
    """The same spans in another scheme, or `None` if the labels spell no spans."""
    old = detect_scheme((s.labels for s in sentences), find_outside(count_labels(sentences)))
    if old is None:
        return None
    new = Scheme(name, old.outside, old.lower)
    return [replace(s, labels=tuple(rewrite(s.labels, new))) for s in sentences]
