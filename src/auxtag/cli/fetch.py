"""`auxtag fetch`."""

import sys
from typing import Annotated

from auxtag.cli.options import says
from auxtag.cli.output import print_table
from auxtag.exceptions import AuxtagError


def fetch(
    *names: Annotated[str, says("Such as `mpqa` or `ud/eu`; `paper` is the paper's eight tasks.")],
    out: Annotated[str | None, says("The corpora's folder, by default `AUXTAG_DATA`.")] = None,
    accept_terms: Annotated[bool, says("Accept restricted terms of use unasked.")] = False,
    mirror: Annotated[str | None, says("Ask it for `repository/ref/path`, not GitHub.")] = None,
) -> None:
    """Download corpora, check them, and print their folders. With no name, list them."""
    from auxtag.api import fetch as downloads
    from auxtag.datasets import catalogue

    if not names:
        rows = [
            (d.name, "restricted" if d.restricted else "open", d.about)
            for d in catalogue.catalogue()
        ]
        rows.append(("paper", "restricted", ", ".join(catalogue.PAPER_TASKS)))
        print_table([("name", "use", "what"), *rows], left=range(3))
    for name in names:  # A misspelt name stops the command before any download.
        catalogue.find_datasets(name)
    for name in names:
        print(downloads.fetch(name, out=out, accept_terms=accept_terms or _ask, mirror=mirror))


def _ask(name: str) -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        raise AuxtagError(
            f"{name}: its use is restricted, and there is no terminal to ask for consent; "
            "read the terms above, and give --accept-terms to accept them"
        )
    print(f"Do you accept the terms of {name}? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
