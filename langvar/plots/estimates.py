"""Figures of estimates with their intervals. A table has the value, `low` and `high`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from langvar.plots import labels
from langvar.plots.canvas import MOST_LABELS, SliceAxis, canvas, look, panel_canvas, time_axis
from langvar.plots.layout import COLOURS, shortened

_LABELLED_WORDS = 8


def bands(
    slices: SliceAxis,
    series: Mapping[str, pd.DataFrame],
    value: str,
    label: str,
    title: str,
    ax: Axes | None,
) -> Figure:
    """Lines through time. Each table is indexed by slice, and breaks its line at a gap."""
    figure, ax = canvas(ax, 6.4, 4)
    times, lines = np.array(slices.times), []
    for number, rows in enumerate(series.values()):
        middle, low, high = rows.reindex(slices.names)[[value, "low", "high"]].to_numpy(float).T
        style, size = look(number), 4 if len(times) <= MOST_LABELS else 2
        lines += ax.plot(times, middle, markersize=size, **style)
        ax.fill_between(times, low, high, color=style["color"], alpha=0.18, linewidth=0)
        known = np.pad(~np.isnan(middle), 1)
        alone = known[1:-1] & ~known[:-2] & ~known[2:]
        ax.vlines(times[alone], low[alone], high[alone], style["color"], alpha=0.4)
    time_axis(ax, slices)
    ax.set_ylabel(label, parse_math=False)
    ax.set_title(title, parse_math=False)
    labels.legend(ax, lines, list(series), inside=True)
    return figure


def intervals(
    names: list[list[str]], rows: pd.DataFrame, value: str, label: str, title: str, ax: Axes | None
) -> Figure:
    """A row each, named by one slice or two, with the highest value on top."""
    figure, ax = canvas(ax, 6.4, 1.6 + 0.22 * len(rows))
    places = rows[value].rank(method="first").to_numpy()
    ax.hlines(places, rows["low"], rows["high"], COLOURS[0])
    ax.plot(rows[value], places, "o", color=COLOURS[0], markersize=4)
    ax.axvline(0, color="0.8", linewidth=0.8, zorder=0)
    ax.set_yticks(places, [" and ".join(map(shortened, own)) for own in names], parse_math=False)
    ax.set_xlabel(label, parse_math=False)
    ax.set_title(title, parse_math=False)
    return figure


def grouped_intervals(
    names: list[str],
    series: Mapping[str, pd.DataFrame],
    value: str,
    label: str,
    title: str,
    ax: Axes | None,
) -> Figure:
    """A row for each of these slices, with a mark from each table, which is indexed by slice."""
    figure, ax = canvas(ax, 8, 1.6 + (0.14 + 0.08 * len(series)) * len(names))
    places, marks = -np.arange(len(names)), []
    for number, rows in enumerate(series.values()):
        middle, low, high = rows.reindex(names)[[value, "low", "high"]].to_numpy(float).T
        own = places - 0.6 * (number + 0.5) / len(series) + 0.3
        ax.hlines(own, low, high, look(number)["color"], alpha=0.5)
        marks += ax.plot(middle, own, linestyle="none", markersize=4, **look(number))
    ax.set_yticks(places, list(map(shortened, names)), parse_math=False)
    ax.set_xlabel(label, parse_math=False)
    ax.set_title(title, parse_math=False)
    labels.legend(ax, marks, list(series))
    return figure


def gap(
    levels: list[str],
    times: list[float] | None,
    partisanship: pd.DataFrame,
    shifts: pd.DataFrame,
    title: str,
) -> Figure:
    """Two panels, over time or with a row for each level. The tables are indexed by level."""
    placebo = (
        partisanship[["placebo"]].set_axis(["partisanship"], axis=1).assign(low=np.nan, high=np.nan)
    )
    panels = {
        "partisanship": {"with its 95% interval": partisanship, "sides dealt at random": placebo},
        "shift": {"with its 95% interval": shifts},
    }
    figure, axes = panel_canvas(len(panels), 6.4, 6 if times else 3 + 0.6 * len(levels))
    for ax, (value, series) in zip(axes, panels.items(), strict=True):
        heading = title if value == "partisanship" else ""
        if times:
            bands(SliceAxis(levels, times), series, value, value, heading, ax)
        else:
            grouped_intervals(levels, series, value, value, heading, ax)
    if times:  # Here it is 0.5 that stands for no difference.
        ends = partisanship[["partisanship", "low", "high", "placebo"]].stack().dropna()
        low, high = min(ends.min(), 0.5), max(ends.max(), 0.5)
        axes[0].axhline(0.5, color="0.8", linewidth=0.8, zorder=0)
        axes[0].set_ylim(low - 0.08 * (high - low) - 1e-4, high + 0.08 * (high - low) + 1e-4)
    return figure


def keyness(words: pd.DataFrame, a: str, b: str, ax: Axes | None) -> Figure:
    """`words` has `word, log_ratio, shift`, whether each `is_key` and `is_shifted`, and how sure
    that is: `least_log_ratio` and `least_shift`, the ends of the intervals nearest to zero."""
    figure, ax = canvas(ax, 8, 5.6)
    words = words.assign(shift=words["shift"].clip(lower=0))
    is_key, is_shifted = words["is_key"], words["is_shifted"]
    kinds = {
        "no more than chance": (~is_key & ~is_shifted, {"color": "0.75", "marker": "."}),
        "used more by one": (is_key & ~is_shifted, look(0)),
        "used differently": (~is_key & is_shifted, look(1)),
        "both": (is_key & is_shifted, look(2)),
    }
    for name, (own, style) in kinds.items():
        place = words["log_ratio"][own], words["shift"][own]
        ax.scatter(*place, s=9, alpha=0.55, linewidths=0, label=f"{name} ({own.sum():,})", **style)
    ax.axvline(0, color="0.8", linewidth=0.8, zorder=0)
    sides = f"← more in {shortened(b)}     log₂ ratio of frequencies     more in {shortened(a)} →"
    ax.set_xlabel(sides, parse_math=False)
    ax.set_ylabel("shift (estimates below 0 are drawn at 0)")
    ax.margins(0.08)
    ax.legend(frameon=False, ncols=4, markerscale=2, fontsize=8, loc=(0, 1.01))
    leaders = [
        words[is_shifted].nlargest(2 * _LABELLED_WORDS, "least_shift"),
        words[is_key].nlargest(_LABELLED_WORDS, "least_log_ratio"),
        words[is_key].nsmallest(_LABELLED_WORDS, "least_log_ratio"),
    ]
    named = pd.concat(leaders).drop_duplicates("word")
    labels.beside(ax, named["word"], named[["log_ratio", "shift"]].to_numpy(float))
    return figure
