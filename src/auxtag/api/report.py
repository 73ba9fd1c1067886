"""The `report` verb."""

from pathlib import Path

from auxtag.formats.paths import user_path
from auxtag.reports.page import write_report
from auxtag.studies.results.folder import StudyFolder
from auxtag.studies.results.result import StudyResult


def report(folder: str | Path) -> StudyResult:
    """Write a study's report and tables.

    Args:
        folder: The study's folder. The study may be unfinished.
    """
    return write_report(StudyFolder(user_path(folder)))
