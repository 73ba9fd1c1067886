"""What the user asks of a study, whether by flags, by keywords or in a study file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator

from auxtag.durations import seconds_in
from auxtag.exceptions import AuxtagError, check_names
from auxtag.settings import option
from auxtag.training.options import RunOptions, Several, at_least, listed
from auxtag.training.recipe import Recipe

AUX_AXES = {f"aux_{name}": name for name in ("layer", "weight", "size", "head", "use")}
"""What `vary` can change about every candidate's tasks, and the field of `Aux` that it sets."""
SAMPLING_AXES = ("sampling", "aux_ratio", "temperature")
"""Settings that cannot touch a baseline, and so multiply the candidates too."""
CONDITIONS = ("train_size", "width_factor", *Recipe.model_fields)
"""What `vary` can change about all systems alike, so that each value has a baseline of its own."""


def _typed(value: object) -> object:
    """Read text as the value that it spells, and leave anything else as it is."""
    from auxtag.training.tasks.auxiliary import typed  # `--help` should not wait for this import.

    return typed(value) if isinstance(value, str) else value


Value = Annotated[Any, BeforeValidator(_typed)]


class AdviceOptions(RunOptions):
    """The options of a study that `advise` has flags for."""

    aux: Several = option("A candidate: a task, or several joined by `+`.", [], path="in tasks")
    train_size: Value = option("How much of the main task to use: a share, or sentences.", 1)
    jobs: Annotated[int, at_least(1, "jobs")] | None = option(
        "Runs at a time. By default one a core, or one a GPU.", None
    )


class Options(AdviceOptions):
    """All options of a study."""

    out: Path | None = option("The study's folder. Runs that it already holds are reused.", None)
    seeds: Annotated[int, at_least(1, "seeds")] = option(
        "Runs of each system. Unless it is given, a study adds those that settle a verdict.", 5
    )
    budget: Annotated[float, BeforeValidator(seconds_in)] | None = option(
        "A time such as `30m`. If the study would take longer, candidates race.", None, text=True
    )
    pair_with: Several = option("A task to try alone and with each candidate.", [], path="in tasks")
    preset: Literal["paper"] | None = option("The paper's 22 systems.", None)
    vary: dict[str, Annotated[list[Value], BeforeValidator(listed)]] = option(
        "A setting and the values to try, as in `--vary epochs=5,15` or `--vary aux_layer=1,2`.", {}
    )
    width_factor: Value = option("Multiplies the hidden width; `tasks` counts auxiliary tasks.", 1)
    also_test: Several = option("A further test set, such as another domain.", [], path="always")
    folds: Annotated[int, at_least(2, "folds")] | None = option("Cross-validation folds.", None)
    margin: float = option("An interval within this many points of zero means no effect.", 0.5)
    primary: Any = option("The candidate that matters most, for a narrower interval.", None)
    controls: bool = option("Train each winner again with its auxiliary labels shuffled.", False)
    forecast: bool = option("Also say what twice and four times the labels would give.", False)
    paper_test: bool = option("Add the paper's one-seed bootstrap as a column.", False)
    scheduler: Any = option("The address of a Dask scheduler, whose workers then train.", None)

    @property
    def tunes_encoder(self) -> bool:
        """Whether some of the runs may fine-tune an encoder."""
        return bool(self.settings.get("tune_encoder") or self.vary.get("tune_encoder"))

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Make the options from keywords, and refuse those that cannot go together."""
        options = super().of(given)
        if options.source is None:
            raise AuxtagError("a study needs labelled sentences; give them as its source")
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
        if options.budget and options.forecast:
            raise AuxtagError("--forecast needs runs beyond a --budget; leave out one of the two")
        return options
