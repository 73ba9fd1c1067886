"""`auxtag advise`."""

from textwrap import fill
from typing import TYPE_CHECKING, Annotated, Any

from auxtag.cli.options import Json, says
from auxtag.cli.output import decimals, print_json, print_table, say

if TYPE_CHECKING:
    from auxtag.api.advise import Advice


def advise(
    source: Annotated[str, says("The main task or a study file, as in `study`.")],
    /,
    *,
    pilot: Annotated[bool, says("Also train each system, for a tenth of a study's time.")] = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Rank candidates before a study, in seconds."""
    from auxtag.api import advise as api

    advice = api.advise(source, pilot=pilot, **options)
    if json:
        print_json(advice.to_dict())
        return
    for place, candidate in enumerate(advice.candidates, start=1):
        say(f"{place}. {candidate.name}", *(f"     {reason}" for reason in candidate.reasons))
    say("", fill(_answer(advice), 100), "")
    _print_measures(advice)
    print()
    _print_track_record(advice)


def _answer(advice: "Advice") -> str:
    names = [candidate.name for candidate in advice.candidates if candidate.promising]
    if names:
        return f"Worth a study: {', '.join(names)}."
    piloted = any(candidate.pilot_gain is not None for candidate in advice.candidates)
    why = "gained in the pilot" if piloted else "has dev words that the main task's training lacks"
    return (
        f"None of these is likely to help much, since none {why}, unless its labels look random. "
        "Look for another corpus, text, names or a teacher."
    )


def _print_measures(advice: "Advice") -> None:
    from auxtag.advisor.predictors import PREDICTORS

    rows = [["", *(predictor.title for predictor in PREDICTORS.values())]]
    for candidate in advice.candidates:
        shown = (
            "-" if value is None else PREDICTORS[key].form.format(value)
            for key, value in candidate.measures.items()
        )
        rows.append([candidate.name, *shown])
    print_table(rows)
    print("The ranking is by size ratio, and then by new words. Labels that look random go last.")


def _print_track_record(advice: "Advice") -> None:
    record = advice.track_record
    print(fill(f"Track record, on {record['basis']}:", 100))
    groups = {"auxiliary tasks": "rankers", "with text, names or a teacher": "with_resources"}
    for title, key in groups.items():
        rows = [[title, "points lost to the best choice", "rank correlation"]]
        for name, ranker in record[key].items():
            rows.append([name, *decimals(ranker["regret"], ranker["correlation"])])
        print()
        print_table(rows)
    print("\nA ranking says what to try first. Only `auxtag study` says whether it helps.")
