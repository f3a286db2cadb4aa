"""`distances.zarr`: each measure as a slice-by-slice matrix, and the anchors."""

from collections.abc import Mapping

import numpy as np

from langvar.store.arrays import strings, write_group
from langvar.store.folder import Folder

DISTANCES = "distances.zarr"


def write_distances(
    folder: Folder, names: list[str], matrices: Mapping[str, np.ndarray], anchors: list[str]
) -> None:
    variables = {
        "a": (("a",), strings(names)),
        "b": (("b",), strings(names)),
        "word": (("word",), strings(anchors)),
        **{measure: (("a", "b"), matrix) for measure, matrix in matrices.items()},
    }
    write_group(folder, DISTANCES, variables, {})
