"""The `demo` verb: a real study on the bundled sample."""

from pathlib import Path
from typing import Any

from auxtag.api.study import study
from auxtag.studies.results.result import StudyResult

SAMPLE = Path(__file__).parent.parent / "sample"
"""Model-labelled sentences in the columns token, UPOS, chunk and entity."""

DEMO: dict[str, Any] = {
    "source": f"{SAMPLE}:4",
    "names": SAMPLE / "names",
    "seeds": 4,
    "epochs": 15,
}


def demo(*, out: str | Path = "runs/demo") -> StudyResult:
    """Do general lists of names help to find entities in a few hundred sentences?"""
    return study(**DEMO, out=out, dry_run=False)
