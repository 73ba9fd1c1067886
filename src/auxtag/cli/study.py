"""`auxtag study`."""

from typing import TYPE_CHECKING, Annotated, Any

from auxtag.cli.options import SOURCE, Json, Repeated, says
from auxtag.cli.output import print_json, print_study, print_table
from auxtag.durations import spelt
from auxtag.exceptions import AuxtagError

if TYPE_CHECKING:
    from auxtag.studies.estimate import Estimate


def study(
    source: Annotated[str, says(f"{SOURCE} Or `FILE.toml`, whose keys the flags override.")],
    /,
    *,
    dry_run: Annotated[bool, says("Only list the runs and estimate their time.")] = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Find out which auxiliary tasks help, and keep the best model."""
    from auxtag.api import study as verb

    options["vary"] = _axes(options.get("vary", ())) or None
    if dry_run:
        _print_estimate(verb.study(source, dry_run=True, **options), json=json)
    else:
        print_study(verb.study(source, dry_run=False, **options), json=json)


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
        time = spelt(run.seconds) if run.seconds else "read off a longer run"
        rows.append((run.name, run.key, "stored" if run.stored else time))
    print_table(rows, left=(0, 1, 2))
    stored = sum(run.stored for run in estimate.runs)
    print(
        f"\n{len(estimate.runs) - stored} runs to train, {stored} to reuse: about "
        f"{spelt(estimate.seconds)} on this machine with {estimate.jobs} at a time, or less if "
        "runs stop early."
    )
    if estimate.encoding_seconds:
        print(f"Of that, {spelt(estimate.encoding_seconds)} is for encoding text, once.")
    if estimate.budget and estimate.budget < estimate.seconds:
        print(f"That is over the budget of {spelt(estimate.budget)}, so the candidates will race.")
