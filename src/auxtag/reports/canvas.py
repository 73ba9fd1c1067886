"""What all plots share: one look, and the way from a figure to inline SVG."""

import io
import warnings
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

import matplotlib
from markupsafe import Markup
from matplotlib.figure import Figure

INK = "#1d2430"
GREY = "#687284"
FAINT = "#d5d9e0"
VERDICT_COLOURS = {
    "helps": "#0b7a5b",
    "hurts": "#c2410c",
    "no effect": "#2563a8",
    "undecided": GREY,
}
PALETTE = ("#2563a8", "#c2410c", "#0b7a5b", "#8b45b0", "#b08400", "#c2347e")
WIDTH = 9.5

_STYLE: dict[Any, Any] = {
    "font.size": 10,
    "font.family": "sans-serif",
    "text.parse_math": False,  # a name may hold dollar signs
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "auxtag",
    "figure.constrained_layout.use": True,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": FAINT,
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), INK),
    **dict.fromkeys(("xtick.color", "ytick.color"), FAINT),
}

Arguments = ParamSpec("Arguments")


def plot(draw: Callable[Arguments, Figure | None]) -> Callable[Arguments, Markup | None]:
    """Turn a function that draws a figure, or has nothing to show, into one that gives SVG."""

    @wraps(draw)
    def as_svg(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Markup | None:
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            # The browser sets the text, in fonts that Matplotlib need not have.
            warnings.filterwarnings("ignore", "Glyph .* missing|.*constrained_layout not applied")
            figure = draw(*arguments, **keywords)
            if figure is None:
                return None
            text = io.StringIO()
            unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type"))
            figure.savefig(text, format="svg", transparent=True, metadata=unsigned)
        svg = text.getvalue()
        return Markup(svg[svg.index("<svg") :])

    return as_svg
