"""The files that users read: the tables, `distances.zarr` and the index of the embeddings."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar.measure.layout import laplacian_map
from langvar.stages.compare import Matrices
from langvar.stages.context import Context
from langvar.stages.terms import TABLES as TERM_TABLES
from langvar.store import distances, tables
from langvar.store.anchors import read_anchors
from langvar.store.catalog import Catalog, write_catalog
from langvar.store.models import write_index
from langvar.store.run import JOB, REPORT, Summary, write_summary
from langvar.store.slices import StoredSlice

_OPTIONAL_TABLES = ("counts", "distances", "words", "changes", *TERM_TABLES)


def run(
    context: Context,
    slices: list[StoredSlice],
    catalog: Catalog,
    matrices: Matrices | None,
    ranked: dict[str, pa.Table],
) -> None:
    """Replace the published files. Until this starts, an earlier run in the folder stays whole."""
    folder = context.folder
    write_summary(folder, Summary())
    folder.write(JOB, context.job.to_toml().encode())
    folder.remove(REPORT)
    distances.remove_distances(folder)
    for name in _OPTIONAL_TABLES:
        tables.remove_table(folder, name)

    if slices:
        context.map("counts", tables.write_counts, [slices], quiet=True)
    mapped = _mapped(len(catalog.trained), matrices, ranked) if matrices else None
    tables.write_table(folder, "slices", _slices_table(slices, catalog, mapped))
    if catalog.trained:
        write_index(folder, {trained.name: trained.main for trained in catalog.trained})
    if matrices:
        anchors = read_anchors(folder, catalog.anchors).to_pylist() if catalog.anchors else []
        distances.write_distances(folder, catalog.names, matrices, anchors)
        tables.write_table(folder, "distances", _distances_table(catalog.names, matrices))
        if catalog.times:
            tables.write_table(
                folder, "changes", _changes_table(catalog.names, catalog.times, matrices)
            )
    for name, table in ranked.items():
        tables.write_table(folder, name, table)
    write_catalog(folder, catalog)


def _mapped(count: int, matrices: Matrices, ranked: dict[str, pa.Table]) -> np.ndarray:
    """The distances that the map shows."""
    if "anchor" in matrices:
        return matrices.get("divergence", matrices["anchor"])
    upper = np.zeros((count, count))
    means = ranked["fields"]["jaccard_distance"].to_numpy()
    upper[np.triu_indices(count, 1)] = np.nan_to_num(means, nan=1)  # No term in common.
    return upper + upper.T


def _slices_table(
    slices: list[StoredSlice], catalog: Catalog, mapped: np.ndarray | None
) -> pa.Table:
    slices = catalog.texts if catalog.trained else slices
    names = catalog.names or [stored.name for stored in slices]
    empty = [None] * len(names)
    x, y = (empty, empty) if mapped is None else laplacian_map(mapped).T
    sizes = {
        "documents": [stored.documents for stored in slices],
        "tokens": [stored.tokens for stored in slices],
        "tokens_used": [model.tokens for model in catalog.mains if model.tokens],
    }
    return pa.table(
        {
            "slice": names,
            **{name: pa.array(values or empty, pa.int64()) for name, values in sizes.items()},
            "x": pa.array(x, pa.float64()),
            "y": pa.array(y, pa.float64()),
        }
    )


def _distances_table(names: list[str], matrices: Matrices) -> pa.Table:
    return _pairs_table(names, matrices, *np.triu_indices(len(names), 1))


def _changes_table(names: list[str], times: list[float], matrices: Matrices) -> pa.Table:
    """Neighbours in time. Only a corrected distance starts from zero, so only it has a rate."""
    earlier = np.arange(len(names) - 1)
    table = _pairs_table(names, matrices, earlier, earlier + 1)
    years = pa.array(np.diff(times))
    rate = pc.divide(table["divergence"], years)
    return table.add_column(2, "years", years).append_column("rate", rate)


def _pairs_table(names: list[str], matrices: Matrices, a: np.ndarray, b: np.ndarray) -> pa.Table:
    columns = {"a": pa.array(names).take(a), "b": pa.array(names).take(b)}
    for measure in distances.MEASURES:
        computed = measure in matrices
        columns[measure] = matrices[measure][a, b] if computed else pa.nulls(len(a), pa.float64())
    return pa.table(columns)
