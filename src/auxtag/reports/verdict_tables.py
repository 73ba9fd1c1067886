"""The tables that answer the study's question."""

from collections.abc import Iterator

from auxtag.reports.sheets import COUNT, DIFFERENCE, INTERVAL, SCORE, TEXT, Cell, Sheet
from auxtag.studies.results import wording
from auxtag.studies.results.advice import count
from auxtag.studies.results.result import Candidate, ResultTable, StudyResult, SystemScores

_COMPARISON = {"difference": DIFFERENCE, "95% interval": INTERVAL}


def tables_by_test(result: StudyResult) -> dict[str, ResultTable]:
    """Give each test set's table, under the words that tell it from the main one."""
    return {"": result} | {f" on {name}": table for name, table in result.other_tests.items()}


def in_order(table: ResultTable) -> Iterator[SystemScores]:
    """Yield each baseline, followed by its candidates."""
    for baseline in (table.baseline_system, *table.other_baselines):
        yield baseline
        yield from (s for s in table.systems if s.compared_with == baseline.name)


def verdict_tables(result: StudyResult) -> list[Sheet]:
    """Tabulate each test set's verdicts and any controls, and then any heats and forecast."""
    sheets = []
    for place, (where, table) in enumerate(tables_by_test(result).items(), start=1):
        number = f"-{place}" if place > 1 else ""
        sheets.append(_verdicts(result, table, f"verdicts{number}", where))
        if any(system.control for system in table.systems):
            sheets.append(_controls(table, f"controls{number}", where))
    if result.heats:
        sheets.append(_heats(result))
    return sheets + [sheet for sheet in _forecasts(result) if sheet.rows]


def _verdicts(result: StudyResult, table: ResultTable, name: str, where: str) -> Sheet:
    run = (s for s in in_order(table) if not (isinstance(s, Candidate) and s.verdict == "dropped"))
    uneven = any(len(system.scores) < len(result.seeds) for system in run)
    columns: dict[str, str | None] = {"system": TEXT}
    if uneven:
        columns["seeds"] = COUNT
    if result.has_dev:
        columns["dev"] = SCORE
    columns |= {"test": SCORE, **_COMPARISON, "detectable": SCORE, "verdict": TEXT}
    if any(s.paper_p is not None for s in table.systems + table.other_baselines):
        columns["paper's p (one seed)"] = "{:.3f}"
    rows = []
    for system in in_order(table):
        is_primary = isinstance(system, Candidate) and system.candidate == result.primary
        row: list[Cell] = [f"{system.name} (primary)" if is_primary else system.name]
        if uneven:
            row.append(len(system.scores))
        if result.has_dev:
            row.append(system.dev_score)
        row.append(system.score)
        if isinstance(system, Candidate):
            row += system.delta, system.interval, system.detectable, wording.verdict(system)
            row.append(system.paper_p)
        # A first baseline has no comparison, and the paper's test may have no column.
        padded = row + [None] * len(columns)
        rows.append(padded[: len(columns)])
    seeds = "each system's seeds" if uneven else count(len(result.seeds), "seed")
    title = f"{result.metric}{where}, mean of {seeds}"
    if result.rotating_folds and table is result:
        title += f", each tested on one of {result.rotating_folds} folds"
    if uneven:
        title += "; a difference is over the seeds that both have"
    if table.other_baselines:
        title += "; a candidate against its own baseline, a baseline against the first"
    return Sheet(name=name, title=title, columns=columns, rows=rows)


def _forecasts(result: StudyResult) -> Iterator[Sheet]:
    yield Sheet(
        name="forecast",
        title=f"What more labels would give {result.winner}",
        columns={"sentences": COUNT, result.metric: SCORE, "95% interval": TEXT},
        rows=[
            (f.sentences, f.score, "{:.1f} to {:.1f}".format(*f.interval)) for f in result.forecast
        ],
    )
    yield Sheet(
        name="saved",
        title="The labelled sentences that would give the baseline the same gain",
        columns={"system": TEXT, "sentences saved": TEXT},
        rows=[
            (name, "beyond what the curve can tell" if saved is None else f"about {saved:,}")
            for name, saved in result.sentences_saved.items()
        ],
    )


def _heats(result: StudyResult) -> Sheet:
    columns: dict[str, str | None] = {"system": TEXT}
    for heat in result.heats:
        columns[f"epoch {heat['epochs']}, {count(heat['seeds'], 'seed')}"] = SCORE
    return Sheet(
        name="heats",
        title=f"The race's heats: {result.metric} on dev, on seeds that the final does not use",
        columns=columns,
        rows=[
            (name, *(heat["scores"].get(name) for heat in result.heats))
            for name in result.heats[0]["systems"]
        ],
    )


def _controls(table: ResultTable, name: str, where: str) -> Sheet:
    readings = {"helps": "the labels matter", "hurts": "shuffled labels do better"}
    readings |= {"no effect": "shuffled labels do as well", "undecided": "undecided"}
    rows: list[tuple[Cell, ...]] = []
    for system in table.systems:
        twin = system.control
        if twin:
            reading = readings[twin.verdict]
            rows.append((system.name, system.score, twin.score, twin.delta, twin.interval, reading))
    return Sheet(
        name=name,
        title=f"Controls{where}: each winner against its twin with shuffled labels",
        columns={"system": TEXT, "test": SCORE, "twin": SCORE, **_COMPARISON, "reading": TEXT},
        rows=rows,
    )
