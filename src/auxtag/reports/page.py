"""A study's page and tables, written into its folder."""

import re
from dataclasses import replace

from auxtag.records import write_atomically
from auxtag.reports.contrast import Contrast
from auxtag.reports.curves import gain_by_measure, learning_curves, size_curves
from auxtag.reports.differences import forest
from auxtag.reports.mistakes import errors_in_study, mistake_tables
from auxtag.reports.record_tables import corpora_table, curves_table, runs_table, usage_table
from auxtag.reports.sheets import Sheet
from auxtag.reports.templates import render
from auxtag.reports.verdict_tables import tables_by_test, verdict_tables
from auxtag.studies.results.advice import advice, choices
from auxtag.studies.results.finished import Finished
from auxtag.studies.results.folder import StudyFolder
from auxtag.studies.results.result import StudyResult, leader
from auxtag.studies.results.summary import summarise

_FORMS = {"md": Sheet.as_markdown, "tex": Sheet.as_latex, "csv": Sheet.as_csv}
_OF_SOME_PLANS = re.compile(
    r"((verdicts|controls)(-\d)?|heats|forecast|saved|labels|frequency)\.(md|tex|csv)"
)


def write_report(folder: StudyFolder) -> StudyResult:
    """Write a study's page and tables from what its folder holds, and return its result."""
    summary = folder.read_summary()
    finished = Finished(folder, summary)
    plan = finished.plan
    result = summarise(finished)
    if summary.result is None and not result.pending:
        late = "The study has not ended, so best/ is missing or older; the same command carries on."
        result = replace(result, caveats=[late, *result.caveats])
    verdicts = verdict_tables(result)
    corpora = corpora_table(plan)
    contrast = _contrast(finished, result)
    gains = [contrast.by_label(), contrast.by_frequency()] if contrast else []
    focus = contrast.system if contrast else finished.systems.get(result.winner or "")
    records = [
        record
        for system in plan.systems
        for seed in finished.seeds(system)
        for record in finished.records(system, seed)
    ]

    tables = zip(tables_by_test(result).items(), plan.tests, strict=True)
    page = render(
        "report",
        result=result,
        advice=advice(result),
        plan=plan,
        records=records,
        forests={where: forest(table, finished, test.stem) for (where, table), test in tables},
        verdicts=verdicts,
        focus=focus,
        learning_curves=focus and learning_curves(finished, focus),
        size_curves=focus and size_curves(result, finished, focus),
        gain_by_measure=focus and gain_by_measure(result, finished, focus),
        corpora=corpora,
        usage=usage_table(finished),
        gains=list(filter(None, gains)),
        examples=contrast and contrast.examples(),
        errors=result.winner and errors_in_study(finished, finished.systems[result.winner]),
        mistake_tables=mistake_tables,
    )
    write_atomically(folder.report, page)
    of_runs = runs_table(finished), curves_table(finished)
    _write_tables([*verdicts, corpora, *filter(None, gains), *of_runs], folder)
    return result


def _contrast(finished: Finished, result: StudyResult) -> Contrast | None:
    """Contrast the winner's largest effect or, if the baseline won, the next best on dev."""
    chosen = choices(result)
    found = chosen[0] if chosen else leader(result.systems or result.other_baselines)
    if found is None:
        return None
    pair = finished.systems[found.compared_with], finished.systems[found.name]
    return Contrast(finished, *pair) if finished.seeds(*pair) else None


def _write_tables(sheets: list[Sheet], folder: StudyFolder) -> None:
    """Write each table in every form, and delete those that only an earlier plan had."""
    files = {}
    for sheet in sheets:
        for suffix, form in _FORMS.items():
            # Without its mark, spreadsheets take UTF-8 for the system's own encoding.
            encoding = "utf-8-sig" if suffix == "csv" else "utf-8"
            files[f"{sheet.name}.{suffix}"] = form(sheet).encode(encoding, "backslashreplace")
    for name, content in files.items():
        write_atomically(folder.path / "tables" / name, content)
    for path in (folder.path / "tables").iterdir():
        if _OF_SOME_PLANS.fullmatch(path.name) and path.name not in files:
            path.unlink()
