"""`auxtag study`."""

from datetime import timedelta
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from auxtag.cli.options import Json, Repeated
from auxtag.cli.output import print_json, print_table
from auxtag.cli.report import print_study
from auxtag.cli.run_options import RunOptions
from auxtag.errors import AuxtagError

if TYPE_CHECKING:
    from auxtag.studies.estimate import Estimate


def study(
    source: str,
    /,
    *,
    aux: Repeated = (),
    out: str | None = None,
    seeds: int | None = None,
    budget: str | None = None,
    pair_with: Repeated = (),
    preset: Literal["paper"] | None = None,
    vary: Repeated = (),
    train_size: str | None = None,
    width_factor: str | None = None,
    also_test: Repeated = (),
    folds: int | None = None,
    margin: float | None = None,
    primary: str | None = None,
    controls: Annotated[bool | None, Parameter(negative="--no-controls")] = None,
    paper_test: Annotated[bool | None, Parameter(negative="--no-paper-test")] = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    dry_run: bool = False,
    json: Json = False,
    options: RunOptions | None = None,
) -> None:
    """Find out which auxiliary tasks help, and keep the best model.

    Parameters
    ----------
    source
        A file, or a folder of train, dev and test files, optionally followed by `:COLUMN`. Or a
        study file, `FILE.toml`, whose keys the flags override.
    aux
        A candidate: a source or a derived task such as `freqbin`, optionally followed by
        `@LAYER`. `A@1+B@1` is one candidate with two tasks. May be repeated.
    out
        The study's folder. Runs that it already holds are reused.
    seeds
        Runs of each system; by default 5.
    budget
        A time such as `30m`. If the study would take longer, candidates race on dev, and only the
        finalists get verdicts.
    pair_with
        A task to try alone, and together with each candidate. May be repeated.
    preset
        The 22 systems of Martínez Alonso & Plank (2017).
    vary
        A setting and the values to try, such as `epochs=5,15,30`, `train_size=25%,100%` or
        `aux_layer=1,2`. May be repeated.
    train_size
        How much of the main task to train on: a share, or a number of sentences.
    width_factor
        Multiplies the hidden width: a number, or `tasks` for the number of auxiliary tasks.
    also_test
        A further test set, such as another domain. May be repeated.
    folds
        Cross-validate, so that every sentence serves as test data.
    margin
        An interval within this many points of zero, by default 0.5, means no effect.
    primary
        The one candidate that you care most about, which gets a narrower interval.
    controls
        Train each winner again with its auxiliary labels shuffled.
    paper_test
        Add the paper's one-seed bootstrap as a column.
    jobs
        Runs at a time. By default one a core, or one a GPU.
    scheduler
        The address of a Dask scheduler, whose workers then do the training.
    dry_run
        List the runs and estimate their time; train and write nothing.
    """
    from auxtag.api import study as verb

    arguments: dict[str, Any] = (options or RunOptions()).arguments() | {
        "aux": aux or None,
        "pair_with": pair_with or None,
        "preset": preset,
        "vary": _axes(vary) or None,
        "train_size": train_size,
        "width_factor": width_factor,
        "also_test": also_test or None,
        "folds": folds,
        "seeds": seeds,
        "budget": budget,
        "margin": margin,
        "primary": primary,
        "controls": controls,
        "paper_test": paper_test,
        "jobs": jobs,
        "scheduler": scheduler,
        "out": out,
    }
    if dry_run:
        _print_estimate(verb.study(source, dry_run=True, **arguments), json=json)
    else:
        print_study(verb.study(source, dry_run=False, **arguments), json=json)


def _axes(items: Repeated) -> dict[str, list[str]]:
    axes: dict[str, list[str]] = {}
    for item in items:
        key, _, values = item.partition("=")
        if not values:
            raise AuxtagError(f"--vary {item}: expected KEY=VALUE,VALUE, such as epochs=5,15")
        axes.setdefault(key.replace("-", "_"), []).extend(map(str.strip, values.split(",")))
    return axes


def _print_estimate(estimate: "Estimate", *, json: bool) -> None:
    if json:
        print_json(estimate.to_dict())
        return
    rows = [("run", "key", "time")]
    for run in estimate.runs:
        time = _clock(run.seconds) if run.seconds else "read off a longer run"
        rows.append((run.name, run.key, "stored" if run.stored else time))
    print_table(rows, left=(0, 1, 2))
    stored = sum(run.stored for run in estimate.runs)
    print(
        f"\n{len(estimate.runs) - stored} runs to train, {stored} to reuse: about "
        f"{_clock(estimate.seconds)} on this machine with {estimate.jobs} at a time, or less if "
        "runs stop early."
    )
    if estimate.budget and estimate.budget < estimate.seconds:
        print(f"That is over the budget of {_clock(estimate.budget)}, so the candidates will race.")


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))
