"""`auxtag demo`."""

import sys
from typing import Annotated

from auxtag.cli.options import says
from auxtag.cli.output import print_study, say


def demo(*, out: Annotated[str, says("The study's folder.")] = "runs/demo") -> None:
    """Run a whole study on a few bundled documents, offline."""
    from auxtag.api import demo as sample
    from auxtag.studies.design.command import command_line

    say(
        "Do general lists of people, places and organisations help to find named entities?\n"
        "The data is a few model-labelled documents. This is the same as:\n\n"
        f"  {command_line(sample.DEMO | {'out': out})}\n"
    )
    sys.stdout.flush()
    print_study(sample.demo(out=out))
