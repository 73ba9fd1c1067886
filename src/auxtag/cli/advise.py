"""`auxtag advise`."""

import textwrap
from typing import TYPE_CHECKING

from auxtag.cli.options import Json, Repeated
from auxtag.cli.output import decimals, print_json, print_table
from auxtag.cli.run_options import RunOptions

if TYPE_CHECKING:
    from auxtag.api.advise import Advice


def advise(
    source: str,
    /,
    *,
    aux: Repeated = (),
    pilot: bool = False,
    train_size: str | None = None,
    jobs: int | None = None,
    json: Json = False,
    options: RunOptions | None = None,
) -> None:
    """Rank candidates before a study, in seconds.

    Parameters
    ----------
    source
        The main task or a study file, as in `study`.
    aux
        A candidate, as in `study`. May be repeated.
    pilot
        Also train each candidate and the baseline briefly, for a tenth of a study's time.
    train_size
        How much of the main task to use: a share, or a number of sentences.
    jobs
        The pilot's runs at a time. By default one a core, or one a GPU.
    """
    from auxtag.api import advise as api

    arguments = (options or RunOptions()).arguments() | {"train_size": train_size, "jobs": jobs}
    advice = api.advise(source, aux=aux or None, pilot=pilot, **arguments)
    if json:
        print_json(advice.to_dict())
        return
    for place, candidate in enumerate(advice.candidates, start=1):
        print(f"{place}. {candidate.name}", *candidate.reasons, sep="\n     ")
    print()
    _print_measures(advice)
    print()
    _print_track_record(advice)


def _print_measures(advice: "Advice") -> None:
    from auxtag.advisor.predictors import PREDICTORS

    rows = [["", *(predictor.title for predictor in PREDICTORS.values())]]
    for candidate in advice.candidates:
        shown = (
            "-" if v is None else PREDICTORS[k].form.format(v)
            for k, v in candidate.measures.items()
        )
        rows.append([candidate.name, *shown])
    print_table(rows)
    unused = [p.title for key, p in PREDICTORS.items() if key not in advice.track_record["weights"]]
    if unused:
        _print_paragraph(f"Left out of the ranking, as no better than chance: {', '.join(unused)}.")


def _print_track_record(advice: "Advice") -> None:
    record = advice.track_record
    _print_paragraph(f"Track record, on {record['basis']}:")
    rows = [["", "points lost to the best choice", "rank correlation"]]
    rows += [
        [name, *decimals(r["regret"], r["correlation"])] for name, r in record["rankers"].items()
    ]
    print_table(rows)
    print("\nA ranking says what to try first. Only `auxtag study` says whether it helps.")


def _print_paragraph(text: str) -> None:
    print(textwrap.fill(text, width=100))
