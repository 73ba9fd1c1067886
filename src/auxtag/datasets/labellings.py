"""Which columns of a file a conversion takes, and in which tag scheme."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from auxtag.data.corpus import SPLITS, Sentence
from auxtag.data.labels import count_labels, find_outside
from auxtag.data.schemes import Scheme, SchemeName, detect_scheme, rewrite
from auxtag.errors import AuxtagError
from auxtag.formats.files import ColumnFile, read_file
from auxtag.formats.jsonl import JsonLayout
from auxtag.formats.paths import Location
from auxtag.formats.writers import Columns

logger = logging.getLogger(__name__)

TASK = "tags"
"""The name of a task whose column has none."""


def read_splits(
    location: Location, *, every: bool, names: Sequence[str], encoding: str
) -> dict[str, Columns]:
    """For each split, the task's column and, before it if `every`, the other columns of labels."""
    parts, column = {}, location.column
    for split, path in location.split_files(SPLITS).items():
        file = read_file(path, encoding=encoding)
        parts[split] = _columns(file, column, every, names)
        if isinstance(file.layout, JsonLayout):  # Its keys may have another order in the next.
            column = list(parts[split])[-1]
    return parts


def _columns(file: ColumnFile, column: str | None, every: bool, names: Sequence[str]) -> Columns:
    layout = file.layout
    task = layout.label_column(column)
    titles = layout.keys if isinstance(layout, JsonLayout) else layout.names
    titles = titles or tuple(TASK if i == task else f"column{i + 1}" for i in range(layout.width))
    if len(set(titles)) < len(titles):
        raise AuxtagError(f"{layout.path}: two columns have the same name; rename one")
    if names:
        if not isinstance(layout, JsonLayout):
            raise AuxtagError(f"{layout.path}: is not JSON Lines; leave out --names")
        layout.class_names[titles[task]] = tuple(names)
    others = [index for index in _label_columns(file) if index != task]
    if others and not every:
        logger.info(
            "%s: writes %s and leaves out %s, which --all-columns keeps",
            *(layout.path, titles[task], ", ".join(titles[index] for index in others)),
        )
    if any(len(block.lines) > len(block.tokens) + 1 for block in file.blocks):
        logger.info("%s: comments, and rows that are not words, are left out", layout.path)
    return {titles[i]: file.sentences(str(i + 1)) for i in [*(others if every else ()), task]}


def _label_columns(file: ColumnFile) -> list[int]:
    layout = file.layout
    columns = [i for i in range(int(layout.numbered), layout.width) if i != layout.token_column]
    if not layout.is_conllu:
        return columns
    return [i for i in columns if any(set(block.column(i)) != {"_"} for block in file.blocks)]


def in_scheme(sentences: Sequence[Sentence], name: SchemeName) -> Sequence[Sentence] | None:
    """The same spans in another scheme, or `None` if the labels spell no spans."""
    old = detect_scheme((s.labels for s in sentences), find_outside(count_labels(sentences)))
    if old is None:
        return None
    new = Scheme(name, old.outside, old.lower)
    return [replace(s, labels=tuple(rewrite(s.labels, new))) for s in sentences]
