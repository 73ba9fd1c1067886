"""The `demo` verb: a real study on the bundled sample."""

import shlex
from pathlib import Path

from auxtag.api.study import study
from auxtag.studies.results.result import StudyResult

SAMPLE = Path(__file__).parent.parent / "sample"
"""Model-labelled sentences in the columns token, UPOS, chunk and entity."""

_MAIN, _CANDIDATES = f"{SAMPLE}:4", (f"{SAMPLE}:2,name=upos", "freqbin")
_SEEDS, _EPOCHS = 3, 15


def demo(*, out: str | Path = "runs/demo") -> StudyResult:
    """Do parts of speech or FREQBIN help to find entities in a few hundred sentences?"""
    return study(_MAIN, aux=_CANDIDATES, seeds=_SEEDS, epochs=_EPOCHS, out=out)


def demo_command(out: str | Path) -> str:
    """The `study` command that does the same as `demo`."""
    auxes = [word for candidate in _CANDIDATES for word in ("--aux", candidate)]
    options = ["--seeds", str(_SEEDS), "--epochs", str(_EPOCHS), "--out", str(out)]
    return shlex.join(["auxtag", "study", _MAIN, *auxes, *options])
