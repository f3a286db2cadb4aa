"""The geometry and colours of the heatmap and the map. The template draws them as SVG."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

# Light to dark, so that it reads in grey and with any colour vision.
_RAMP = np.array([(247, 249, 240), (166, 216, 190), (62, 163, 190), (36, 90, 164), (12, 28, 84)])
_LABEL_CHARACTERS = 24


def colour(share: float) -> str:
    stops = np.linspace(0, 1, len(_RAMP))
    return "#" + "".join(f"{round(np.interp(share, stops, part)):02x}" for part in _RAMP.T)


def shorten(name: str) -> str:
    return name if len(name) <= _LABEL_CHARACTERS else name[: _LABEL_CHARACTERS - 1] + "…"


@dataclass(frozen=True)
class Cell:
    row: int
    column: int
    value: float
    share: float


@dataclass(frozen=True)
class Heatmap:
    names: list[str]
    cells: list[Cell]
    low: float
    high: float
    side: float
    margin: float


def heatmap(names: list[str], pairs: pd.DataFrame, measure: str) -> Heatmap:
    # Raw distances start far from zero, and a scale from zero would hide their differences.
    high = float(pairs[measure].max())
    low = 0.0 if measure == "divergence" or len(pairs) == 1 else float(pairs[measure].min())
    place = {name: number for number, name in enumerate(names)}
    cells = []
    for a, b, value in pairs[["a", "b", measure]].dropna().itertuples(index=False):
        share = max(value - low, 0) / (high - low) if high > low else 0
        cells += [Cell(place[a], place[b], value, share), Cell(place[b], place[a], value, share)]
    margin = 16 + 7.5 * max(len(shorten(name)) for name in names)
    return Heatmap(names, cells, low, max(high, low), min(max(560 / len(names), 12), 90), margin)


@dataclass(frozen=True)
class Point:
    name: str
    x: float
    y: float
    share: float
    labelled: bool


def map_points(slices: pd.DataFrame, width: float, height: float) -> list[Point]:
    """Slices in a box of this size. A label that would cover an earlier one is left out."""

    def spread(values: pd.Series, size: float, margin: float) -> np.ndarray:
        extent = np.ptp(values)
        shares = (values - values.min()) / extent if extent else values * 0 + 0.5
        return (margin + shares * (size - 2 * margin)).to_numpy()

    xs, ys = spread(slices["x"], width, 90), spread(-slices["y"], height, 36)
    points: list[Point] = []
    for number, (name, x, y) in enumerate(zip(slices["slice"], xs, ys, strict=True)):
        covers = any(
            abs(other.y - y) < 14
            and abs(other.x - x) < 3.7 * (len(shorten(name)) + len(shorten(other.name)))
            for other in points
            if other.labelled
        )
        points.append(Point(name, x, y, 0.3 + 0.7 * number / (len(xs) - 1), not covers))
    return points
