"""Computing each distance that the run's models allow, and laying them out as tables."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar.analyses.distances import matrices as compute
from langvar.analyses.distances.columns import CHANGES_TABLE, DISTANCES_TABLE, VALUES
from langvar.analyses.distances.matrices import Matrices
from langvar.analyses.record import Outcome
from langvar.hashing import digest
from langvar.read.slicing.variables import Timeline, timelines
from langvar.stages.context import Context
from langvar.store import work
from langvar.store.catalog import Catalog, Output
from langvar.store.outputs import WORK

_MATRICES = "pairs"


def run(context: Context, catalog: Catalog, version: str) -> Outcome:
    """A joint model has no anchors, and imported vectors have no text."""
    folder, anchors, names = context.folder, catalog.anchors, catalog.names
    method = context.job.compare.procrustes
    lines = list(timelines(catalog.variables, names).values())

    def make(attempt_dir: str) -> list[str]:
        matrices = {} if catalog.imported else {"jsd": compute.frequencies(context, catalog)}
        if anchors:
            matrices |= compute.raw(context, catalog, anchors, method)
        if anchors and catalog.halves:
            matrices |= compute.corrected(context, catalog, anchors)
        flat = pa.table({measure: matrix.ravel() for measure, matrix in matrices.items()})
        work.save_table(folder, attempt_dir, _MATRICES, flat)
        tables = {DISTANCES_TABLE.name: _pairs(names, matrices, *np.triu_indices(len(names), 1))}
        if lines:
            changes = [_changes(names, line, matrices) for line in lines]
            tables[CHANGES_TABLE.name] = pa.concat_tables(changes)
        for name, table in tables.items():
            work.save_table(folder, attempt_dir, name, table)
        return list(tables)

    texts = [text.content for text in catalog.texts]
    name = digest(
        version,
        names,
        lines,
        texts,
        anchors and anchors.digest,
        method,
        catalog.shares_units,
    )
    marker = context.ensure("compare", WORK, name, list[str], make)
    flat = work.load_table(folder, marker.attempt_dir, _MATRICES)
    matrices = {key: flat[key].to_numpy().reshape(len(names), -1) for key in flat.column_names}
    mapped = matrices.get("divergence", matrices.get("anchor"))
    return Outcome(Output(marker.attempt_dir, marker.content), matrices, mapped)


def _changes(names: list[str], line: Timeline, matrices: Matrices) -> pa.Table:
    """Neighbours in time. Only a corrected distance starts from zero, so only it has a rate."""
    numbers = np.array([names.index(name) for name in line.names])
    table = _pairs(names, matrices, numbers[:-1], numbers[1:])
    years = pa.array(np.diff(line.times))
    rate = pc.divide(table["divergence"], years)
    return table.add_column(2, "years", years).append_column("rate", rate)


def _pairs(names: list[str], matrices: Matrices, a: np.ndarray, b: np.ndarray) -> pa.Table:
    columns = {"a": pa.array(names).take(a), "b": pa.array(names).take(b)}
    for measure in VALUES:
        computed = measure in matrices
        columns[measure] = matrices[measure][a, b] if computed else pa.nulls(len(a), pa.float64())
    return pa.table(columns)
