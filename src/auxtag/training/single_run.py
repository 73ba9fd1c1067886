"""The runs that the options of `train` ask for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

from auxtag.formats.combining import as_sources
from auxtag.formats.paths import split_files
from auxtag.formats.source import Source
from auxtag.training.options import RunOptions
from auxtag.training.recipe import make_recipe
from auxtag.training.resources import Resources
from auxtag.training.run import Labels, Run, choose_metric
from auxtag.training.tasks.auxiliary import as_auxes
from auxtag.training.tasks.reader import WHOLE, TaskReader
from auxtag.training.tasks.resource_reader import read_resources
from auxtag.training.tasks.without_gold import from_names_alone, from_noisy_alone

ENOUGH_HELD_OUT = 600
"""Once the folds that were tried hold so many sentences, the others are left untried."""


@dataclass(frozen=True, kw_only=True)
class Runs:
    """Holds the runs that estimate a model's score, and the one that gives the model."""

    trials: Sequence[Run]
    """The runs whose dev splits give the bias and calibration. Several are folds of one corpus."""
    final: Run
    """The run that gives the model. It is the one trial, unless that has set labels aside."""
    has_dev: bool
    has_test: bool
    """Whether the user gave that split, so that no run learns it."""
    rotates: bool
    """Whether the trials are folds. With no dev split, a fold's test split stands in for one."""


def runs_for(asked: RunOptions) -> Runs:
    """Read the user's sources, and lay out what is to be trained."""
    auxes = as_auxes(asked.aux)
    settings = asked.settings
    make_recipe(asked.recipe, settings)  # A mistake is named before any data is read.
    labels, reader, resources = _read(asked)
    has_dev = bool(reader.main.dev)
    has_test = bool(reader.main.test)
    has_gold_dev = has_dev or labels == "gold"
    if not has_gold_dev:  # Nothing is chosen by agreement with such labels.
        settings = {"keep": "last", "choose_bias": False} | settings
    documents = reader.kind == "spans"
    recipe = make_recipe(
        asked.recipe,
        settings,
        documents=documents,
        leaning=resources.has_vectors,
        lean=resources.suit_lean and not auxes,
    )

    def run_on(fold: int) -> Run:
        tasks = reader.system(auxes, recipe, fold=fold)
        run = Run(
            tasks=tasks,
            recipe=recipe,
            metric=choose_metric(asked.metric, tasks[0].task),
            seed=asked.seed,
            resources=resources,
            labels=labels,
            has_gold_dev=has_gold_dev,
        )
        return run.unstopped() if reader.rotates and not has_dev else run

    needs_trial = labels == "gold" or not has_test
    first = run_on(0 if needs_trial else WHOLE)
    if first.teacher or recipe.tune_encoder:
        tried = 1
    else:
        held_out = accumulate((len(fold.test) for fold in reader.folds[:-1]), initial=0)
        tried = sum(size < ENOUGH_HELD_OUT for size in held_out)
    final = first
    if needs_trial and labels != "names" and reader.sets_aside:
        whole = replace(first, tasks=reader.system(auxes, recipe, fold=WHOLE), recipe=recipe)
        final = whole.after(first, has_dev=has_dev)
    return Runs(
        trials=[first, *map(run_on, range(1, tried))],
        final=final,
        has_dev=has_dev,
        has_test=has_test,
        rotates=reader.rotates,
    )


def _read(asked: RunOptions) -> tuple[Labels, TaskReader, Resources]:
    """Read the main task from the best labels that there are, and all else that is given."""
    if _has_gold(asked):
        settings = asked.settings
        first, *more = as_sources(asked.source)
        reader = TaskReader(
            first,
            more=more,
            unlabelled=[each for each in asked.unlabelled if _can_be_read_twice(each)],
            dev=asked.dev,
            test=asked.test,
            noisy=asked.noisy,
            outside=asked.outside,
            scheme=asked.scheme,
            locate=asked.locate,
            rotate_if=lambda _: "patience" not in settings and settings.get("keep") != "best",
        )
        return "gold", reader, read_resources(asked, reader)
    if asked.noisy:
        reader = TaskReader(from_noisy_alone(asked), locate=asked.locate)
        return "noisy", reader, read_resources(asked, reader, has_gold=False)
    corpus, resources = from_names_alone(asked)
    return "names", TaskReader(corpus, locate=asked.locate), resources


def _can_be_read_twice(source: object) -> bool:
    """Tell a list, a file or a folder from an iterator, standard input or a pipe."""
    if not isinstance(source, str | Path):
        return not isinstance(source, Iterator)
    path = Path(Source.parse(source).path)
    return path.is_file() or path.is_dir()


def _has_gold(asked: RunOptions) -> bool:
    """Tell whether there are gold labels to train on. A folder of dev and test files has none."""
    if not ((asked.names or asked.noisy) and isinstance(asked.source, str | Path)):
        return asked.source is not None
    return "train" in split_files(asked.locate(asked.source), ["train", "dev", "test"])
