"""`auxtag study`."""

from typing import TYPE_CHECKING

from auxtag.cli.options import Json, Repeated
from auxtag.cli.output import decimals, print_json, print_table
from auxtag.cli.run_options import RunOptions

if TYPE_CHECKING:
    from auxtag.studies.result import Candidate, StudyResult


def study(
    source: str,
    /,
    *,
    aux: Repeated = (),
    out: str,
    seeds: int = 5,
    margin: float = 0.5,
    primary: str | None = None,
    jobs: int | None = None,
    json: Json = False,
    options: RunOptions | None = None,
) -> None:
    """Find out which auxiliary tasks help, and keep the best model.

    Parameters
    ----------
    source
        A file, or a folder of train, dev and test files, optionally followed by `:COLUMN`.
    aux
        A candidate: a source or a derived task such as `freqbin`, optionally followed by
        `@LAYER`. `A@1+B@1` is one candidate with two tasks. May be repeated.
    out
        The study's folder. Runs that it already holds are reused.
    seeds
        Runs of each system.
    margin
        An interval within this many points of zero means no effect.
    primary
        The one candidate that you care most about, which gets a narrower interval.
    jobs
        Runs at a time. By default one a core.
    """
    from auxtag.studies import api

    result = api.study(
        source,
        aux=aux,
        out=out,
        seeds=seeds,
        margin=margin,
        primary=primary,
        jobs=jobs,
        **(options or RunOptions()).arguments(),
    )
    if json:
        print_json(result.to_dict())
    else:
        print_study(result)


def print_study(result: "StudyResult") -> None:
    base = result.baseline_system
    rows: list[tuple[str, ...]] = []
    rows.append(("system", "dev", "test", "difference", "95% interval", "detectable", "verdict"))
    rows.append((base.name, *decimals(base.dev_score, base.score), "", "", "", ""))
    for system in result.systems:
        interval = "[{:+.2f}, {:+.2f}]".format(*system.interval) if system.interval else "-"
        rows.append(
            (
                system.name + " (primary)" * (system.name == result.primary),
                *decimals(system.dev_score, system.score),
                f"{system.delta:+.2f}",
                interval,
                *decimals(system.detectable),
                _verdict(system),
            )
        )
    seeds = len(result.seeds)
    print(f"{result.metric}, mean of {seeds} seed{'s' * (seeds > 1)}\n")
    print_table(rows, left=(0, 6))
    print("", *result.caveats, f"The best model is in {result.best}", sep="\n")
    print(f"\n{result.advice}")


def _verdict(system: "Candidate") -> str:
    if system.verdict != "undecided":
        return system.verdict
    if system.interval is None:
        return "undecided (one seed)"
    if not system.detectable:
        return "undecided (no run differs)"
    if system.seeds_needed is None:
        return "undecided (test set too small)"
    return f"undecided (needs about {system.seeds_needed} seeds)"
