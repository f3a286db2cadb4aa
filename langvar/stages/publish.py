"""The files that users read: the tables, `distances.zarr` and the index of the embeddings."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pyarrow as pa

from langvar.measure.layout import laplacian_map
from langvar.read.slicing.variables import variables_of
from langvar.stages.context import Context
from langvar.store import distances, tables, work
from langvar.store.anchors import read_anchors
from langvar.store.catalog import Anchors, Catalog, write_catalog
from langvar.store.folder import Folder
from langvar.store.models import remove_index, write_index
from langvar.store.summary import JOB, REPORT, Summary, write_summary


def run(
    context: Context,
    catalog: Catalog,
    known_tables: Iterable[str],
    matrices: dict[str, np.ndarray],
    mapped: np.ndarray | None,
) -> None:
    """Replace the published files. Until this starts, an earlier run in the folder stays whole.

    `known_tables` are all that any run may have left, and `mapped` the distances for the map.
    """
    folder = context.folder
    write_summary(folder, Summary())
    folder.write(JOB, context.job.to_toml().encode())
    folder.remove(REPORT)
    distances.remove_distances(folder)
    for name in ("counts", *known_tables):
        tables.remove_table(folder, name)

    if catalog.slices:
        context.map("counts", tables.write_counts, [catalog.slices], quiet=True)
    tables.write_table(folder, "slices", _slices_table(catalog, mapped))
    if catalog.trained:
        write_index(folder, {trained.name: trained.main for trained in catalog.trained})
    else:
        remove_index(folder)
    if matrices:
        context.call("publish", partial(_write_matrices, catalog.names, matrices, catalog.anchors))
    made = [(one.attempt_dir, name) for one in catalog.outputs.values() for name in one.tables]
    context.map("publish", _copy_table, made, quiet=True)
    write_catalog(folder, catalog)


def _copy_table(folder: Folder, made: tuple[str, str]) -> None:
    attempt_dir, name = made
    tables.write_table(folder, name, work.load_table(folder, attempt_dir, name))


def _write_matrices(
    names: list[str], matrices: dict[str, np.ndarray], anchors: Anchors | None, folder: Folder
) -> None:
    words = read_anchors(folder, anchors.attempt_dir).to_pylist() if anchors else []
    distances.write_distances(folder, names, matrices, words)


def _slices_table(catalog: Catalog, mapped: np.ndarray | None) -> pa.Table:
    slices, names = catalog.texts, catalog.names
    empty = [None] * len(names)
    x, y = (empty, empty) if mapped is None else laplacian_map(mapped).T
    sizes = {
        "documents": [stored.documents for stored in slices],
        "tokens": [stored.tokens for stored in slices],
        "tokens_used": [model.tokens for model in catalog.mains if model.tokens],
    }
    columns = {
        "slice": names,
        **{name: pa.array(values or empty, pa.int64()) for name, values in sizes.items()},
        "x": pa.array(x, pa.float64()),
        "y": pa.array(y, pa.float64()),
    }
    for variable in variables_of(catalog.by, names):
        column = f"{variable.name}_level" if variable.name in columns else variable.name
        columns[column] = [variable.level_of[name] for name in names]
    return pa.table(columns)
