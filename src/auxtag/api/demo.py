"""The `demo` verb: a real study on the bundled sample."""

from pathlib import Path
from typing import Any

from auxtag.api.study import study
from auxtag.studies.results.result import StudyResult

SAMPLE = Path(__file__).parent.parent / "sample"
"""Model-labelled sentences in the columns token, UPOS, chunk and entity."""

DEMO: dict[str, Any] = {
    "source": f"{SAMPLE}:4", "aux": (f"{SAMPLE}:2,name=upos", "freqbin"), "seeds": 3, "epochs": 15,
}  # fmt: skip


def demo(*, out: str | Path = "runs/demo") -> StudyResult:
    """Do parts of speech or FREQBIN help to find entities in a few hundred sentences?"""
    return study(**DEMO, out=out, dry_run=False)
