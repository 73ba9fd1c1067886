"""The `demo` verb: a real study on the bundled sample."""

from pathlib import Path
from typing import Any

from auxtag.api.study import study
from auxtag.studies.results.result import StudyResult

_PACKAGE = Path(__file__).parent.parent

DEMO: dict[str, Any] = {
    "source": _PACKAGE / "sample_documents",
    "names": _PACKAGE / "sample" / "names",
    "seeds": 4,
    "epochs": 15,
}


def demo(*, out: str | Path = "runs/demo") -> StudyResult:
    """Run a study of whether lists of names help to find the entities of 45 short documents.

    Args:
        out: The study's folder.
    """
    return study(**DEMO, out=out, dry_run=False)
