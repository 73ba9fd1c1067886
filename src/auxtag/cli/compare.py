"""`auxtag compare`."""

from typing import Annotated

from auxtag.cli.options import Encoding, Json, says
from auxtag.cli.output import decimals, print_json, print_table, say

_READINGS = {
    "helps": "The new one is better.",
    "hurts": "The new one is worse.",
    "no effect": "They are within half a point of each other.",
    "undecided": "This text cannot tell them apart; label more of it to decide.",
}


def compare(
    old: Annotated[str, says("A model's folder, or a file of predictions.")],
    new: Annotated[str, says("Another of either.")],
    source: Annotated[str, says("The gold labels: a file, or a folder with a test file.")],
    /,
    *,
    task: Annotated[str | None, says("The task, by default the main one.")] = None,
    encoding: Encoding = "utf-8",
    json: Json = False,
) -> None:
    """Say whether a new model beats an old one, and what changed for each type."""
    from auxtag.api import compare as api

    found = api.compare(old, new, source, task=task, encoding=encoding)
    if json:
        print_json(found.to_dict())
        return
    rows = [["F1 of", "gold", "old", "new", "change"]]
    for name, row in found.types.items():
        rows.append([name, f"{row.gold:,}", *decimals(row.old, row.new), f"{row.delta:+.2f}"])
    print_table(rows)
    low, high = found.interval
    say(
        f"\n{found.metric} goes from {found.old:.2f} to {found.new:.2f} on {found.sentences:,} "
        f"sentences: {found.delta:+.2f}, with a 95% interval of {low:+.2f} to {high:+.2f}.",
        f"Verdict: {found.verdict}. {_READINGS[found.verdict]}",
    )
