"""How often a study repeats each system, and on which sentences."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

from auxtag.data.conventions import Conventions
from auxtag.data.corpus import Corpus
from auxtag.data.splits import ROTATING_FOLDS, check_size
from auxtag.studies.design.options import Options
from auxtag.studies.results.records import fold_of
from auxtag.training.tasks.reader import TaskReader

T = TypeVar("T")

_ON_DEV = {"keep", "patience", "choose_bias"}
"""The settings that can let dev sentences shape a model."""


@dataclass(frozen=True, kw_only=True)
class Replicates:
    """The seeds and folds on which each system of a study is repeated."""

    seeds: int
    """The number of seeds to begin with."""
    rotates: bool = False
    """Whether each seed has one fold, and not all."""
    has_dev: bool = True
    """Whether there is a dev split. If not, a fold's test sentences stand in and decide nothing."""
    in_stages: bool = False
    """Whether more seeds follow where they can settle a verdict."""
    settings: dict[str, Any] = field(default_factory=dict)
    """The settings that this design puts into every system's recipe."""

    @classmethod
    def of(cls, options: Options, reader: TaskReader) -> Self:
        """Choose the design that suits the user's options and the main task's splits."""
        is_free = "seeds" not in options.model_fields_set
        settings: dict[str, Any] = {}
        if not reader.conventions.outside_bias:
            settings |= {"choose_bias": False}
        if not reader.conventions.cautious:
            settings |= {"least_count": 1, "least_dev": 0}
        if not reader.rotates:
            in_stages = reader.conventions.stages and is_free and not options.budget
            return cls(seeds=options.seeds, in_stages=in_stages, settings=settings)
        has_dev = bool(reader.main.dev)
        return cls(
            seeds=2 * ROTATING_FOLDS if is_free else options.seeds,
            rotates=True,
            has_dev=has_dev,
            settings=settings if has_dev else settings | {"keep": "last", "choose_bias": False},
        )

    def of_seed(self, seed: int, folds: Sequence[T]) -> Sequence[T]:
        """Pick a seed's items from one item a fold: that of its rotating fold, or else all."""
        return [folds[fold_of(seed, len(folds))]] if self.rotates else folds


def suits_rotation(options: Options, conventions: Conventions, folds: Sequence[Corpus]) -> bool:
    """Tell whether a study may test each seed on one of these folds in turn.

    It may not if the user asks for a choice on dev, or for more sentences than a fold has.
    """
    if not conventions.rotation or options.folds or options.budget:
        return False
    sizes = options.vary.get("train_size", [options.train_size])
    for size in sizes:
        check_size(size)
    lacks_dev = folds[0].dev is folds[0].test
    if lacks_dev and _ON_DEV & {*options.settings, *options.vary}:
        return False
    return bool(max(sizes) <= min(len(fold.train) for fold in folds))
