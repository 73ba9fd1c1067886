"""The options that `train`, `study` and `advise` share, by flag, by keyword or in a study file."""

import logging
import os.path
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, SkipValidation

from auxtag.data.corpus import Corpus, Sentence
from auxtag.exceptions import AuxtagError, check_names
from auxtag.formats.paths import user_path
from auxtag.formats.source import Source, as_source
from auxtag.measures.metric import Metric
from auxtag.settings import Frozen, option
from auxtag.training.recipe import RECIPES, Recipe

logger = logging.getLogger(__name__)


def listed(given: Any) -> list[Any]:
    """Make a list of an option's values, of which there may be just one."""
    single = isinstance(given, str | Mapping | Corpus) or not isinstance(given, Iterable)
    return [given] if single else list(given)


def at_least(least: int, what: str) -> BeforeValidator:
    """Make a validator that refuses a number below `least`. Its message calls the things `what`."""

    def check(value: object) -> object:
        if isinstance(value, bool) or (isinstance(value, Real) and float(value) < least):
            raise AuxtagError(f"expected {least} or more {what}; got {value}")
        return value

    return BeforeValidator(check)


Several = Annotated[list[Any], BeforeValidator(listed)]
"""The type of an option whose flag may be repeated."""


def _sources(given: Any) -> list[Any]:
    """List the sources. Items that are sentences or typed names make up one source in memory."""
    items = listed(given)
    missing = [
        item for item in items if isinstance(item, str) and not os.path.exists(user_path(item))
    ]
    if len(items) > 2 and len(missing) == len(items):
        raise AuxtagError(
            f"{items[0]:.60}: no such file or folder; in Python, put a list of lines or of names "
            "inside another list"
        )
    is_wrapped = len(items) == 1 and isinstance(items[0], list)
    return [items] if not is_wrapped and any(map(_is_part, items)) else items


def _is_part(item: Any) -> bool:
    """Tell whether an item is a sentence or a typed name, and so no source by itself."""
    is_strings = isinstance(item, list) and all(isinstance(part, str) for part in item)
    return is_strings or isinstance(item, tuple | Sentence)


def _of_records(given: Any) -> list[Any]:
    """List the sources. Items that are records, sentences or rules make up one source in memory."""
    items = listed(given)
    is_one = any(isinstance(item, Mapping | tuple | Sentence) for item in items)
    is_one &= not isinstance(given, Mapping)
    return [items] if is_one else items


Lists = Annotated[list[Any], BeforeValidator(_sources)]
Sources = Annotated[list[Any], BeforeValidator(_of_records)]


class RunOptions(Frozen):
    """Holds what the user asks of one run."""

    source: Any = option("The main task: a file or a folder of splits.", flag=False, path="always")
    aux: Several = option(
        "A source or a derived task such as `freqbin`, with any `@LAYER` and `,weight=W`.",
        [],
        path="in tasks",
    )
    unlabelled: Lists = option("Text to learn from too; any labels are ignored.", [], path="always")
    names: Lists = option(
        "A list of names with their types, or a tag dictionary.", [], path="always"
    )
    noisy: Sources = option(
        "Labels of the main task that may be wrong or missing.", [], path="always", added=True
    )
    rules: Sources = option(
        "Patterns that ship inside the model and mark spans.", [], path="always", added=True
    )
    teacher: Any = option(
        "An encoder to learn from, which the model will not need.", None, path="if it exists"
    )
    dev: Any = option("The development split, which chooses the checkpoint.", None, path="always")
    test: Any = option("The test split.", None, path="always")
    outside: str | None = option(
        "The label that marks nothing, or `none`. By default `O`, `o` or `_`.", None, text=True
    )
    scheme: str | None = option(
        "`IO` takes each run of one label for a span. Other schemes show in the labels.",
        None,
        added=True,
    )
    encoding: str = option("The encoding of the input files, or `FILE=NAME` for one.", "utf-8")
    metric: SkipValidation[Metric | None] = option(
        "By default span F1 for spans, token F1 if there is an outside label, else accuracy.", None
    )
    recipe: str = option(
        "`default`, `small` for fast tagging, or `paper` for the replication.", "default"
    )
    seed: int = option("The seed; in a study, the first one.", 1)
    device: Any = option("`auto`, `cpu`, `cuda` or `mps`.", "auto")
    threads: Annotated[int, at_least(1, "threads")] = option(
        "Threads for one run. Unless it is given, a frozen encoder uses every core.", 1
    )
    settings: dict[str, Any] = Field(default={})
    """The settings of the recipe that are changed."""

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Check flat options, among which the recipe's settings stand. `None` leaves one out."""
        own = cls.model_fields.keys() - {"settings"}
        check_names(given, [*own, *Recipe.model_fields], "setting")
        given = {key: v for key, v in given.items() if v is not None or key == "source"}
        return cls.checked(
            **{key: value for key, value in given.items() if key in own},
            settings={key: value for key, value in given.items() if key not in own},
        )

    def locate(self, given: Any) -> Source | Any:
        """Make a `Source` of a path among these options. Data in memory stays as it is."""
        return as_source(given, self.encoding)

    def warn_if_idle(self, vary: Mapping[str, list[Any]]) -> None:
        """Warn of a setting that changes no run, given the values that a study varies."""
        keep = self.settings.get("keep", getattr(RECIPES.get(self.recipe), "keep", None))
        if "patience" in {*self.settings, *vary} and vary.get("keep", [keep]) == ["last"]:
            logger.warning("patience has no effect with keep=last; give it with --set keep=best")
