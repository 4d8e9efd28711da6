"""Draws figures as SVG, in which text stays text."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, PercentFormatter

from entailbench.metrics.breaking import Estimate
from entailbench.metrics.flags import SMALL
from entailbench.metrics.measures import BINS, confidence_bin
from entailbench.metrics.presentation import Cell

# Okabe and Ito's colours, which most colour-blind readers can tell apart.
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
_MARKERS = "osD^vPX*"
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "entailbench",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#888888",
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
}


@contextmanager
def _drawing(out: io.StringIO, width: float, height: float) -> Iterator[Axes]:
    with mpl.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure((width, height))
        yield figure.subplots()
        no_metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"])
        figure.savefig(out, format="svg", bbox_inches="tight", metadata=no_metadata)


def _svg(out: io.StringIO) -> str:
    return "<svg" + out.getvalue().partition("<svg")[2]


def _draw_points(
    axes: Axes, places: Sequence[float], cells: Sequence[Cell], number: int, is_upright: bool, label: str
) -> None:
    """Draws series `number`: each cell at its place, with its interval, and hollow if its n is small.

    If `is_upright`, values go on the y axis and a line joins them. Otherwise they go on the x axis.
    """
    colour, values = _COLOURS[number % len(_COLOURS)], [cell.value for cell in cells]
    ends = [cell.low for cell in cells], [cell.high for cell in cells]
    (axes.vlines if is_upright else axes.hlines)(places, *ends, color=colour, linewidth=1, alpha=0.55)
    fills, marker = ["white" if SMALL in cell.flags else colour for cell in cells], _MARKERS[number % len(_MARKERS)]
    x, y = (places, values) if is_upright else (values, places)
    axes.scatter(x, y, 22, fills, marker=marker, edgecolors=colour, zorder=3, clip_on=False)
    axes.plot(*((x, y) if is_upright else ([], [])), color=colour, linewidth=1.3)
    axes.plot([], [], color=colour, marker=marker, linewidth=0, label=label)


def _set_percent_y_axis(axes: Axes, x_label: str, y_label: str) -> None:
    axes.set(xlabel=x_label, ylabel=y_label, ylim=(0, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.grid(axis="y")


def _legend(axes: Axes) -> None:
    axes.legend(
        loc="lower left", bbox_to_anchor=(0, 1.02), ncols=2, handletextpad=0.1, borderaxespad=0, columnspacing=1
    )


def curves(series: Mapping[str, Mapping[int, Cell]], x_label: str, chance: float | None = None) -> str:
    """Returns an SVG with a line of accuracy for each series, whose cells are keyed by their x value."""
    with _drawing(out := io.StringIO(), 5.2, 3) as axes:
        for number, (name, cells) in enumerate(series.items()):
            shift = min(0.07 * len(series), 0.4) * ((number + 0.5) / len(series) - 0.5)
            _draw_points(axes, [place + shift for place in cells], list(cells.values()), number, True, name)
        if chance:
            axes.axhline(chance, color="#888888", linestyle="--", linewidth=1, zorder=1)
            axes.text(1.01, chance, "guessing", transform=axes.get_yaxis_transform(), va="center", color="#586574")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        _set_percent_y_axis(axes, x_label, "accuracy")
        _legend(axes)
    return _svg(out)


def levels(points: Mapping[str, tuple[float, Estimate]], x_label: str) -> str:
    """Returns an SVG of each named breaking level against an amount, on a scale of powers."""
    with _drawing(out := io.StringIO(), 4.2, 3) as axes:
        for number, (name, (amount, level)) in enumerate(points.items()):
            _draw_points(axes, [amount], [Cell(*level, 0)], number, True, name)
        amounts = [amount for amount, _ in points.values()]
        axes.set(xscale="log", xlim=(min(amounts) / 3, max(amounts) * 3), xlabel=x_label, ylabel="breaking level")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter(lambda amount, _: np.format_float_positional(amount, 1, False, False, "-"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.grid(axis="y")
        _legend(axes)
    return _svg(out)


def dots(series: Mapping[str, Mapping[str, Cell]], rows: Sequence[str]) -> str:
    """Returns an SVG with a dot of accuracy for each series in each of the named `rows`."""
    with _drawing(out := io.StringIO(), 3.6, 0.5 + 0.2 * len(rows) * (len(series) + 0.5)) as axes:
        for number, (name, cells) in enumerate(series.items()):
            shift = 0.7 * ((number + 0.5) / len(series) - 0.5)
            _draw_points(axes, [rows.index(row) + shift for row in cells], list(cells.values()), number, False, name)
        axes.set_yticks(range(len(rows)), rows)
        axes.set(xlabel="accuracy", xlim=(0, 1), ylim=(len(rows) - 0.5, -0.5))
        axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
        axes.grid(axis="x")
        _legend(axes)
    return _svg(out)


def reliability(name: str, confidences: Sequence[float], cells: Sequence[Cell]) -> str:
    """Returns an SVG of accuracy against stated confidence, with bars for the share of answers in each bin."""
    with _drawing(out := io.StringIO(), 2.7, 2.5) as axes:
        total = sum(cell.n for cell in cells)
        middles = (confidence_bin(pd.Series(confidences)) + 0.5) / BINS
        axes.bar(middles, [cell.n / total for cell in cells], 0.95 / BINS, color="#dddddd")
        axes.plot([0, 1], [0, 1], color="#888888", linestyle="--", linewidth=1)
        _draw_points(axes, confidences, cells, 0, True, name)
        _set_percent_y_axis(axes, "stated confidence", "wholly right")
        axes.set(xlim=(0, 1), title=name)
    return _svg(out)


def heat_map(rows: Sequence[str], columns: Sequence[str], cells: Sequence[Sequence[Cell | None]]) -> str:
    values = np.array([[cell.value if cell else np.nan for cell in row] for row in cells])
    with _drawing(out := io.StringIO(), 0.4 + 0.85 * len(columns), 0.3 + 0.36 * len(rows)) as axes:
        mesh = axes.pcolormesh(values, cmap="Oranges", vmin=0, vmax=1, edgecolors="white")
        key = axes.inset_axes((1 + 0.2 / len(columns), 0, 0.15 / len(columns), 1))
        bar = axes.figure.colorbar(mesh, key, ticks=[0, 1], format=lambda value, _: f"{value:.0%}")
        if bar.solids:
            bar.solids.set_rasterized(False)  # The page may load no image.
        for (row, column), value in np.ndenumerate(values):
            if cell := cells[row][column]:
                colour = "white" if value > 0.6 else "black"
                axes.text(column + 0.5, row + 0.5, f"{cell}{cell.marks}", ha="center", va="center", color=colour)
        axes.set_xticks(np.arange(len(columns)) + 0.5, columns, rotation=30, ha="right")
        axes.set_yticks(np.arange(len(rows)) + 0.5, rows)
        axes.invert_yaxis()
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)
    return _svg(out)
