"""The page's data about slices and the distances between them."""

from dataclasses import asdict
from typing import Any

import numpy as np

from langvar.report.encoding import rounded
from langvar.result import Result, layout

#: More slices than this cannot be told apart in a heatmap, and their pairs would fill the page.
MOST_SLICES = 200

#: For each measure: its button, its name in a sentence, and what it means.
_VIEWS = {
    "divergence": (
        "Corrected",
        "Divergence",
        "Divergence: the squared Global Anchor distance between samples of equal size, less what "
        "two halves of one slice show. Zero means no difference.",
    ),
    "anchor": (
        "Raw",
        "Anchor distance",
        "The Global Anchor distance as published. It includes the noise of training, so it is "
        "never zero, and it grows with a gap in size.",
    ),
    "procrustes": (
        "Procrustes",
        "Procrustes distance",
        "The distance that is left when one slice's vectors are rotated onto the other's. It "
        "includes the noise of training.",
    ),
    "jaccard_distance": (
        "Term neighbours",
        "Mean Jaccard distance",
        "The mean Jaccard distance between a term's nearest words in the two slices: 0 if they "
        "are the same, 1 if none is shared.",
    ),
    "field_distance": (
        "FieldDis",
        "Scaled FieldDis",
        "How unlike the two slices' terms are, weighted by frequency. It is made symmetric, and "
        "scaled so that a slice's distance to itself is 0.",
    ),
    "cosine_distance": (
        "Term vectors",
        "Mean cosine distance",
        "The mean cosine distance between a term's vectors in the two slices.",
    ),
    "jsd": (
        "Frequency",
        "Jensen-Shannon divergence",
        "The Jensen-Shannon divergence of word frequencies: which words are used, not how.",
    ),
}


def shown_slices(result: Result) -> list[int]:
    """All the slices by number or, of too many, an even selection."""
    count = len(result._catalog.names)
    return np.linspace(0, count - 1, min(count, MOST_SLICES)).round().astype(int).tolist()


def data(result: Result, shown: list[int]) -> dict[str, Any]:
    """Values of pairs are listed as (1, 0), (2, 0), (2, 1), (3, 0) and so on."""
    catalog, slices = result._catalog, result.slices.iloc[shown]
    names, square = slices["slice"].tolist(), np.ix_(shown, shown)
    matrices = {key: matrix[square] for key, matrix in layout.matrices(result).items()}
    lower = np.tril_indices(len(shown), -1)
    views = [
        {
            "measure": measure,
            **dict(zip(("label", "title", "meaning"), _VIEWS[measure], strict=True)),
            "range": layout.colour_range(measure, matrix),
            "values": rounded(matrix[lower]),
        }
        for measure, matrix in matrices.items()
    ]
    controls = {
        column: rounded(layout.square(result, result.distances, column)[square][lower])
        for column in ("noise", "chance")
    }
    timed = catalog.times is not None
    return {
        "names": names,
        "times": [catalog.times[number] for number in shown] if catalog.times else None,
        "x": rounded(slices["x"]),
        "y": rounded(slices["y"]),
        "views": views,
        "controls": controls if "divergence" in matrices else None,
        "ramp": layout.RAMP,
        "colours": layout.COLOURS,
        **asdict(layout.arrange(names, next(iter(matrices.values())), timed)),
    }
