"""From a study's options to its candidates and conditions, before any data is read."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

from auxtag.data.splits import check_size
from auxtag.exceptions import AuxtagError
from auxtag.formats.source import Source
from auxtag.runtime import limits
from auxtag.studies.design.options import AUX_AXES, SAMPLING_AXES, Options
from auxtag.training.recipe import Recipe, make_recipe
from auxtag.training.resources import Resources
from auxtag.training.tasks.auxiliary import Aux, as_auxes

Condition = dict[str, Any]
"""One value of each setting that is varied for all systems alike."""

T = TypeVar("T")
_PAPER_TASKS = ("chunk", "deprels", "pos")


ALL = "all"


@dataclass(frozen=True, kw_only=True)
class Addition:
    """What a candidate adds to the baseline, which adds nothing."""

    auxes: Sequence[Aux] = ()
    sampling: Condition = field(default_factory=dict)
    resources: Resources = field(default_factory=Resources)
    name: str = ""
    """The candidate's name. If it is empty, the candidate is named after its tasks."""

    def __bool__(self) -> bool:
        return bool(self.auxes or self.resources)


def with_preset(options: Options) -> Options:
    """Fill in the options of the preset, if there is one.

    The paper's systems are three tasks, FREQBIN, and each with FREQBIN, at each of three layers.
    """
    if options.preset is None:
        return options
    layers = {} if "layers" in options.vary else {"layers": 3}
    changes = {
        "aux": options.aux or _paper_tasks(options.source),
        "pair_with": options.pair_with or ["freqbin"],
        "vary": {"aux_layer": [1, 2, 3]} | options.vary,
        "settings": layers | options.settings,
    }
    return options.model_copy(update=changes)


def check_runs(options: Options) -> None:
    """Refuse a study with too many runs.

    They are counted without being made, since one slip in a grid can ask for billions.
    """
    given = len(options.aux)
    partners = len(options.pair_with)
    sizes = {key: len(values) for key, values in options.vary.items()}
    of_candidates = math.prod(sizes.pop(key, 1) for key in (*AUX_AXES, *SAMPLING_AXES))
    kinds = options.unlabelled, options.names, options.teacher, options.noisy, options.rules
    helpers = sum(map(bool, kinds))
    with_all = 1 if helpers else 0
    with_tasks = (given + partners + given * partners) * of_candidates
    per_condition = 1 + helpers + with_all + with_tasks
    systems = math.prod(sizes.values()) * per_condition
    runs = systems * options.seeds * (options.folds or 1)
    if runs > limits.RUNS:
        raise AuxtagError(
            f"the study has {runs:,} runs, and the limit is {limits.RUNS:,}; give fewer seeds, "
            "folds, candidates or values to vary"
        )


def candidates(options: Options) -> list[list[Aux]]:
    """List the auxiliary tasks of each candidate, under every value that is varied.

    First come those that were given, then those to pair with, and then the pairs.
    """
    given = [as_auxes(candidate) for candidate in options.aux]
    partners = [as_auxes(candidate) for candidate in options.pair_with]
    listed = given + [partner for partner in partners if partner not in given]
    for first, second in product(given, partners):
        if not any(aux in first for aux in second) and second + first not in listed:
            listed.append(first + second)
    axes = {own: options.vary[key] for key, own in AUX_AXES.items() if key in options.vary}
    of_candidates = options.vary.keys() & {*AUX_AXES, *SAMPLING_AXES}
    if of_candidates and not listed:
        raise AuxtagError(f"{min(of_candidates)} is varied, but there is no candidate; add --aux")
    return [
        varied
        for auxes in listed
        for varied in _distinct([_changed(aux, c) for aux in auxes] for c in _grid(axes))
    ]


def additions(options: Options, resources: Resources) -> list[Addition]:
    """List the auxiliary candidates, each kind of resource, and then `all` of them together."""
    found = [Addition(auxes=a, sampling=s) for a in candidates(options) for s in samplings(options)]
    found += [Addition(resources=own, name=kind) for kind, own in resources.candidates().items()]
    if resources and len(found) > 1:
        auxes = [aux for addition in found for aux in addition.auxes]
        found.append(Addition(auxes=auxes, resources=resources, name=ALL))
    return found


def samplings(options: Options) -> list[Condition]:
    """List every combination of the varied settings that only a candidate has."""
    return _grid({key: values for key, values in options.vary.items() if key in SAMPLING_AXES})


def conditions(options: Options, *, sentences: int) -> list[Condition]:
    """List every combination of the values that are varied for all systems alike.

    Args:
        options: The study's options.
        sentences: The size of the training split, by which shares are compared with counts.

    Returns:
        The conditions. The first is the reference, and has the most data.
    """

    def in_sentences(size: float) -> float:
        return size if size > 1 else size * sentences

    axes = {k: values for k, values in options.vary.items() if k not in (*AUX_AXES, *SAMPLING_AXES)}
    for size in axes.get("train_size", [options.train_size]):
        check_size(size)
    if "train_size" in axes:
        axes["train_size"] = sorted(axes["train_size"], key=in_sentences, reverse=True)
    if options.width_factor == "tasks":
        axes["width_factor"] = ["tasks"]
    return _grid(axes)


def resolved(condition: Condition, auxes: Sequence[Aux]) -> Condition:
    """Replace a `width_factor` of `tasks` by the number of auxiliary tasks, as the paper does."""
    if condition.get("width_factor") == "tasks":
        return condition | {"width_factor": max(1, len(auxes))}
    return condition


def recipe_and_size(options: Options, condition: Condition, **traits: bool) -> tuple[Recipe, float]:
    """Make the recipe and the training size of a condition. `traits` go to `make_recipe`."""
    settings = options.settings | condition
    size = settings.pop("train_size", options.train_size)
    factor = settings.pop("width_factor", options.width_factor)
    if isinstance(factor, bool) or not (isinstance(factor, int | float) and 0 < factor <= 100):
        raise AuxtagError(f"expected a width factor from 0 to 100, or tasks; got {factor!r}")
    recipe = make_recipe(options.recipe, settings, **traits)
    if recipe.tune_encoder and factor != 1:
        raise AuxtagError("width_factor has no effect on a fine-tuned encoder; leave it out")
    width = max(1, round(factor * recipe.hidden_width))
    return Recipe.checked(**dict(recipe) | {"hidden_width": width}), size


def _paper_tasks(source: object) -> list[Path]:
    """Find the folders of the paper's tasks, beside the main task or in `AUXTAG_DATA`."""
    folders = [Path(os.environ["AUXTAG_DATA"])] if os.environ.get("AUXTAG_DATA") else []
    if isinstance(source, str | Path):
        folders.insert(0, Path(Source.parse(source).path).absolute().parent)
    for folder in folders:
        if all((folder / task).is_dir() for task in _PAPER_TASKS):
            return [folder / task for task in _PAPER_TASKS]
    raise AuxtagError(
        f"the preset needs the folders {', '.join(_PAPER_TASKS)} beside the main task or in "
        "AUXTAG_DATA; or name its tasks with --aux"
    )


def _changed(aux: Aux, changes: Mapping[str, Any]) -> Aux:
    """Apply varied settings to a task, except those that it sets for itself."""
    plain = Aux(aux.source)
    free = {key: v for key, v in changes.items() if getattr(aux, key) == getattr(plain, key)}
    return replace(aux, **free)


def _grid(axes: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    return _distinct(dict(zip(axes, values, strict=True)) for values in product(*axes.values()))


def _distinct(items: Iterable[T]) -> list[T]:
    kept: list[T] = []
    for item in items:
        if item not in kept:
            kept.append(item)
    return kept
