"""`auxtag fetch`."""

import sys
from collections.abc import Sequence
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
        return
    accept = (lambda _: True) if accept_terms else _ask
    print(*downloads.fetch_all(names, out=out, accept=accept, mirror=mirror), sep="\n")


def _ask(names: Sequence[str]) -> bool:
    listed = ", ".join(names)
    if not (sys.stdin and sys.stdin.isatty()):
        raise AuxtagError(
            f"{listed}: use is restricted, and there is no terminal to ask for consent; "
            "read the terms above, and run the command again with --accept-terms to accept them"
        )
    print(f"Do you accept the terms of {listed}? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
