"""The `demo` verb: a real study on the bundled sample."""

import shlex
from pathlib import Path

from auxtag.studies.api import study
from auxtag.studies.result import StudyResult

SAMPLE = Path(__file__).parent.parent / "sample"
"""Model-labelled sentences in the columns token, UPOS, chunk and entity."""

_MAIN, _CANDIDATES, _SEEDS = f"{SAMPLE}:4", (f"{SAMPLE}:2,name=upos", "freqbin"), 3


def demo(*, out: str | Path = "runs/demo") -> StudyResult:
    """Do parts of speech or FREQBIN help to find entities in a few hundred sentences?"""
    return study(_MAIN, aux=_CANDIDATES, seeds=_SEEDS, out=out)


def demo_command(out: str | Path) -> str:
    """The `study` command that does the same as `demo`."""
    auxes = [word for candidate in _CANDIDATES for word in ("--aux", candidate)]
    return shlex.join(["auxtag", "study", _MAIN, *auxes, "--seeds", str(_SEEDS), "--out", str(out)])
