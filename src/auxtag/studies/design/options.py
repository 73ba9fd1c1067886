"""What the user asks of a study, whether by flags, by keywords or in a study file."""

from collections.abc import Iterable, Mapping
from numbers import Real
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field

from auxtag.data.corpus import Corpus
from auxtag.durations import seconds_in
from auxtag.errors import AuxtagError, check_names
from auxtag.measures.scores import Metric
from auxtag.spec.config import Frozen
from auxtag.training.recipe import Recipe
from auxtag.training.tasks.auxiliary import Aux, typed

AUX_AXES = {f"aux_{name}": name for name in ("layer", "weight", "size", "head", "use")}
"""What `vary` can change about every candidate's tasks, and the field of `Aux` that it sets."""
SAMPLING_AXES = ("sampling", "aux_ratio", "temperature")
"""Settings that cannot touch a baseline, and so multiply the candidates too."""
CONDITIONS = ("train_size", "width_factor", *Recipe.model_fields)
"""What `vary` can change about all systems alike, so that each value has a baseline of its own."""


def listed(given: Any) -> list[Any]:
    single = isinstance(given, str | Path | Mapping | Corpus | Aux)
    return [given] if single or not isinstance(given, Iterable) else list(given)


def _at_least(least: int, what: str) -> BeforeValidator:
    def check(value: object) -> object:
        if isinstance(value, bool) or (isinstance(value, Real) and float(value) < least):
            raise AuxtagError(f"expected {least} or more {what}; got {value}")
        return value

    return BeforeValidator(check)


Several = Annotated[list[Any], BeforeValidator(listed)]
Value = Annotated[Any, BeforeValidator(lambda v: typed(v) if isinstance(v, str) else v)]


class Options(Frozen):
    """docs/study-files.md describes each."""

    source: Any
    dev: Any = None
    test: Any = None
    also_test: Several = Field(default=[])
    folds: Annotated[int, _at_least(2, "folds")] | None = None
    outside: str | None = None
    encoding: str = "utf-8"

    aux: Several = Field(default=[])
    pair_with: Several = Field(default=[])
    preset: Literal["paper"] | None = None
    vary: dict[str, Annotated[list[Value], BeforeValidator(listed)]] = Field(default={})
    train_size: Value = 1
    width_factor: Value = 1
    recipe: str = "default"
    settings: dict[str, Any] = Field(default={})
    """Those of the recipe that are changed."""

    seeds: Annotated[int, _at_least(1, "seeds")] = 5
    seed: int = 1
    metric: Metric | None = None
    margin: float = 0.5
    primary: Any = None
    """A candidate's name, or the candidate as it stands in `aux`."""
    controls: bool = False
    paper_test: bool = False
    budget: Annotated[float, BeforeValidator(seconds_in)] | None = None
    """In seconds."""

    out: Path | None = None
    jobs: Annotated[int, _at_least(1, "jobs")] | None = None
    threads: Annotated[int, _at_least(1, "threads")] = 1
    device: Any = "auto"
    scheduler: Any = None

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Check flat options, among which the recipe's settings stand."""
        own = cls.model_fields.keys() - {"settings"}
        check_names(given, [*own, *Recipe.model_fields], "setting")
        options = cls.checked(
            **{key: value for key, value in given.items() if key in own},
            settings={key: value for key, value in given.items() if key not in own},
        )
        check_names(options.vary, [*AUX_AXES, *CONDITIONS], "setting to vary")
        for key, values in options.vary.items():
            if key in given or not values:
                raise AuxtagError(f"{key}: give either one value, or one or more to vary")
        if not 0 <= options.margin <= 100:
            raise AuxtagError(f"expected a margin in points, from 0 to 100; got {options.margin}")
        if options.folds and (options.dev is not None or options.test is not None):
            raise AuxtagError(
                "--folds makes the dev and test splits itself; leave out --dev and --test, or "
                "name a further test set with --also-test"
            )
        if options.budget and options.folds:
            raise AuxtagError(
                "--budget drops candidates on dev, and each fold's dev sentences are another's "
                "test sentences, which would bias the verdicts; leave out one of the two"
            )
        return options
