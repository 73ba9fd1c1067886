"""Plots of scores over epochs, over the size of the data, and over the tasks' label measures."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import cycle
from statistics import fmean

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, ScalarFormatter

from auxtag.reports.canvas import FAINT, INK, PALETTE, WIDTH, plot
from auxtag.reports.verdict_tables import in_order
from auxtag.studies.results.finished import Finished
from auxtag.studies.results.records import BASELINE, StoredSystem
from auxtag.studies.results.result import StudyResult

Points = list[tuple[float, float]]


@plot
def learning_curves(finished: Finished, focus: StoredSystem) -> Figure | None:
    """Plot the score after each epoch, for the systems under the condition of `focus`."""
    figure = Figure(figsize=(WIDTH, 3.6))
    axes = figure.subplots()
    means = {}
    for system in finished.plan.systems:
        if system.baseline != focus.baseline or not finished.seeds(system):
            continue
        curves = [
            r.curve for seed in finished.seeds(system) for r in finished.records(system, seed)
        ]
        # Only as far as all runs go, since those that go on are the luckier ones.
        mean_curve = [fmean(scores) for scores in zip(*curves, strict=False)]
        means[system.candidate] = list(enumerate(mean_curve, start=1))
        if system is focus or system.is_baseline:
            colour = INK if system.is_baseline else PALETTE[0]
            for curve in curves:
                axes.plot(range(1, len(curve) + 1), curve, color=colour, linewidth=0.6, alpha=0.35)
    _lines(axes, means, focus.candidate, marker="")
    axes.set(
        xlabel="epoch",
        ylabel=f"{'dev' if finished.plan.has_dev else 'test'} {finished.plan.metric}",
    )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


@plot
def size_curves(result: StudyResult, finished: Finished, focus: StoredSystem) -> Figure | None:
    """Plot test scores by training size, for systems whose other settings are those of `focus`."""
    lines: defaultdict[str, Points] = defaultdict(list)
    any_size = {"train_size": None}
    for scores in in_order(result):
        system = finished.systems[scores.name]
        is_alike = (system.condition | any_size) == (focus.condition | any_size)
        if is_alike and scores.scores:
            lines[system.candidate].append((system.train_sentences or 0, scores.score))
    if all(len(points) < 2 for points in lines.values()):
        return None
    figure = Figure(figsize=(WIDTH, 3.6))
    axes = figure.subplots()
    _lines(axes, {name: sorted(line) for name, line in lines.items()}, focus.candidate, marker="o")
    axes.set(xlabel="training sentences of the main task", ylabel=f"test {result.metric}")
    return figure


@plot
def gain_by_measure(result: StudyResult, finished: Finished, focus: StoredSystem) -> Figure | None:
    """Plot gains by the entropy and the kurtosis of the auxiliary labels.

    It shows the candidates with one auxiliary task, under the condition of `focus`.
    """
    gains: defaultdict[str, list[float]] = defaultdict(list)
    for found in result.systems:
        corpora = finished.systems[found.name].corpora
        is_one = (
            len(corpora) == 1
            and found.candidate != "all"
            and finished.plan.corpora[corpora[0]].has_classes
        )
        if is_one and found.compared_with == focus.baseline and found.scores:
            gains[corpora[0]].append(found.delta)
    if len(gains) < 3:
        return None
    figure = Figure(figsize=(WIDTH, 3.2))
    left, right = figure.subplots(1, 2, sharey=True)
    looks = ({"marker": m, "color": c, "linestyle": ""} for m in cycle("os^v") for c in PALETTE)
    styles = dict(zip(gains, looks, strict=False))
    dots: dict[str, Line2D] = {}
    for axes, measure in ((left, "entropy"), (right, "kurtosis")):
        axes.axhline(0, color=INK, linewidth=0.8)
        for name, deltas in gains.items():
            x = getattr(finished.plan.corpora[name].stats, measure)
            if x is not None:
                (dots[name],) = axes.plot([x] * len(deltas), deltas, **styles[name])
        axes.set_xlabel(f"{measure} of the auxiliary labels")
        axes.margins(0.15)
    if right.get_xlim()[1] > 30:
        right.set_xscale("symlog", linthresh=3)
        right.xaxis.set_major_formatter(ScalarFormatter())
    left.set_ylabel(f"gain in {result.metric}")
    _legend(right, dots)
    return figure


def _lines(
    axes: Axes, lines: Mapping[str, Sequence[tuple[float, float]]], focus: str, *, marker: str
) -> None:
    """Draw lines. The baseline and the focus stand out; the rest have colours if enough exist."""
    others = [name for name in lines if name not in (BASELINE, focus)]
    colours = {focus: PALETTE[0], BASELINE: INK}
    if len(others) < len(PALETTE):
        colours |= dict(zip(others, PALETTE[1:], strict=False))
    legend = {}
    for name, points in lines.items():
        (line,) = axes.plot(
            *zip(*points, strict=True),
            color=colours.get(name, FAINT),
            marker=marker if len(points) > 1 else "o",
            linewidth=2.2 if name in (BASELINE, focus) else 1.3,
            zorder=3 if name in colours else 1,
        )
        legend[name if name in colours else f"{len(others)} other systems"] = line
    coloured_first = sorted(legend, key=lambda name: name not in colours)
    _legend(axes, {name: legend[name] for name in coloured_first})


def _legend(axes: Axes, lines: Mapping[str, Line2D]) -> None:
    axes.legend(lines.values(), lines.keys(), loc="center left", bbox_to_anchor=(1, 0.5))
