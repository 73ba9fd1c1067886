"""The `report` verb."""

from pathlib import Path

from auxtag.formats.paths import user_path
from auxtag.reports.page import write_report
from auxtag.studies.results.folder import StudyFolder
from auxtag.studies.results.result import StudyResult


def report(folder: str | Path) -> StudyResult:
    """Write the report and the tables of the study in `folder`, which may be unfinished."""
    return write_report(StudyFolder(user_path(folder)))
