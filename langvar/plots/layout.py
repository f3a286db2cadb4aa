"""What the report and the figures share: colours, short labels, and the slices' order."""

import colorsys
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

#: Light to dark, so that it reads in grey and with any colour vision.
RAMP = ("#f7f9f0", "#a6d8be", "#3ea3be", "#245aa4", "#0c1c54")
#: Okabe and Ito's colours. Groups differ in shape as well.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")

_SHORT_NAME = 28


def colour(group: int) -> str:
    """One for each group. Beyond `COLOURS`, hues turn by the golden angle, in three lightnesses.

    >>> colour(0), len(set(map(colour, range(300))))
    ('#0072b2', 300)
    """
    if group < len(COLOURS):
        return COLOURS[group]
    channels = colorsys.hls_to_rgb(
        (0.08 + 0.381966 * group) % 1, (0.27, 0.45, 0.62)[group % 3], 0.6
    )
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)


def colour_range(matrix: np.ndarray, from_zero: bool) -> tuple[float, float]:
    """Raw distances start far from zero, and a scale from zero would hide their differences."""
    low, high = float(np.nanmin(matrix)), float(np.nanmax(matrix))
    return (0.0, max(high, 0.0)) if from_zero or low == high else (low, high)


def shortened(name: str) -> str:
    """A label. Long names often start alike, so the end is kept too."""
    return name if len(name) <= _SHORT_NAME else f"{name[: _SHORT_NAME - 9]}…{name[-8:]}"


@dataclass(frozen=True)
class Arrangement:
    #: Slices by number, as the heatmap lists them.
    order: list[int]
    #: The dendrogram's brackets: four (place in `order`, height up to 1) points each.
    branches: list[list[tuple[float, float]]]
    #: Each slice's group, and the groups' names.
    groups: list[int]
    labels: list[str]


def arrange(
    names: list[str], matrix: np.ndarray, timed: bool, levels: list[str] | None = None
) -> Arrangement:
    """Time order as it is, by the slices' levels if given, or else by average linkage."""
    if levels:
        numbers, known = pd.factorize(pd.Series(levels))
        return Arrangement(
            np.argsort(numbers, kind="stable").tolist(), [], numbers.tolist(), [*known]
        )
    if timed or len(names) < 3:
        return Arrangement(list(range(len(names))), [], [0] * len(names), [""])
    from scipy.cluster import hierarchy

    pairs = matrix[np.triu_indices(len(names), 1)]
    pairs = np.maximum(np.nan_to_num(pairs, nan=np.nan_to_num(pairs).max()), 0)
    tree = hierarchy.linkage(pairs, "average", optimal_ordering=len(names) <= 300)
    order = hierarchy.leaves_list(tree)
    # Raw distances are mostly a floor of noise, which would leave no room for the branching.
    floor = max(tree[0, 2] - np.ptp(tree[:, 2]) / 8, 0)
    heights = (tree[:, 2] - floor) / (tree[-1, 2] - floor or 1)
    nodes = [(float(place), 0.0) for place in np.argsort(order)]
    branches = []
    for (a, b), height in zip(tree[:, :2].astype(int), heights.tolist(), strict=True):
        branches.append([nodes[a], (nodes[a][0], height), (nodes[b][0], height), nodes[b]])
        nodes.append(((nodes[a][0] + nodes[b][0]) / 2, height))

    groups, labels = pd.factorize(pd.Series([re.split(r"[./:]", name)[0] for name in names]))
    if not 2 <= len(labels) <= min(len(COLOURS), len(names) / 2):
        counts = 2 + np.argsort(np.diff(heights[::-1][: len(COLOURS)]), kind="stable")
        cuts = [hierarchy.fcluster(tree, count, "maxclust") for count in counts]
        # The cut at the widest gap, unless it only splits off single slices.
        clusters = next((cut for cut in cuts if (np.bincount(cut) > 1).sum() > 1), cuts[0])
        groups = pd.Index(pd.unique(clusters[order])).get_indexer(clusters)
        labels = [f"Cluster {number + 1}" for number in range(groups.max() + 1)]
    return Arrangement(order.tolist(), branches, groups.tolist(), list(labels))
