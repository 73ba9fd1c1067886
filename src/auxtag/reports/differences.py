"""The forest plot: each difference, its interval, and the single seeds behind it."""

from matplotlib.figure import Figure

from auxtag.measures.intervals import scores_of
from auxtag.reports.canvas import INK, VERDICT_COLOURS, WIDTH, plot
from auxtag.reports.verdict_tables import in_order
from auxtag.studies.results.finished import Finished
from auxtag.studies.results.result import Candidate, ResultTable


@plot
def forest(table: ResultTable, finished: Finished, test: str) -> Figure | None:
    """Plot each difference from the baseline, with its interval and its single seeds.

    Args:
        table: The comparisons on one test set.
        finished: The runs that they rest on.
        test: The stem of that test set's files.
    """
    rows = [s for s in in_order(table) if isinstance(s, Candidate) and s.scores]
    if not rows:
        return None
    figure = Figure(figsize=(WIDTH, 0.8 + 0.26 * max(len(rows), 3)))
    axes = figure.subplots()
    margin = finished.plan.margin
    axes.axvspan(-margin, margin, color="#e9edf3", linewidth=0)
    axes.axvline(0, color=INK, linewidth=0.8)
    for y, row in enumerate(rows):
        baseline = finished.systems[row.compared_with]
        system = finished.systems[row.name]
        singles = [
            scores_of(finished.counts(system, seed, test))
            - scores_of(finished.counts(baseline, seed, test))
            for seed in finished.seeds(baseline, system)
        ]
        colour = VERDICT_COLOURS[row.verdict]
        if row.interval:
            axes.plot(row.interval, [y, y], color=colour, linewidth=2, solid_capstyle="butt")
        axes.plot(singles, [y] * len(singles), "o", color=colour, ms=4.5, mfc="white", mew=0.9)
        axes.plot(row.delta, y, "D", color=colour, ms=6.5)
        place = axes.get_yaxis_transform()
        axes.text(1.02, y, row.verdict, color=colour, va="center", transform=place)
    axes.set_yticks(range(len(rows)), [row.name for row in rows])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.set_xlabel(f"difference from the baseline, in points of {finished.plan.metric}")
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    return figure
