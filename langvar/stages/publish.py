"""The files that users read: the tables, `distances.zarr` and the index of the embeddings."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from langvar.measure.layout import laplacian_map
from langvar.read.slicing.variables import both
from langvar.stages.context import Context
from langvar.store import published, tables, work
from langvar.store.anchors import read_anchors
from langvar.store.catalog import Anchors, Catalog, write_catalog
from langvar.store.distances import DISTANCES, write_distances
from langvar.store.folder import Folder
from langvar.store.jobs import keep_job, write_job
from langvar.store.ledger import Ledger, write_ledger
from langvar.store.models import remove_index, write_index
from langvar.store.summary import REPORT, Summary, write_summary

_Step = Callable[[Folder], None]


@dataclass(frozen=True)
class Computed:
    """All that the stages have made."""

    catalog: Catalog
    matrices: dict[str, np.ndarray]
    #: The distances for the map.
    mapped: np.ndarray | None


def run(context: Context, computed: Computed, known_tables: Iterable[str]) -> None:
    """Replace the published files. Until this starts, an earlier run in the folder stays whole.

    `known_tables` are all that any run may have left. Any wait for the cluster may outlast the
    lock, so each step looks at that first.
    """
    folder, catalog, check = context.folder, computed.catalog, context.check_lock
    made = [(one.attempt_dir, name) for one in catalog.outputs.values() for name in one.tables]
    check()
    write_summary(folder, Summary())
    write_job(folder, context.job)
    others = published.withdraw(folder, ["slices", *known_tables])
    files = _files(context, computed, [name for _, name in made])
    for name in sorted(others.intersection(files)):
        context.progress.warn(
            f"{folder.url(name)} is not as langvar wrote it, so it has been renamed to "
            f"{published.set_aside(folder, name)}."
        )
    ledger = Ledger(keep_job(folder, context.job), sorted(context.used_dirs), dict.fromkeys(files))
    write_ledger(folder, ledger)

    tables.write_table(folder, "slices", _slices_table(catalog, computed.mapped))
    if catalog.trained:
        write_index(folder, {trained.name: trained.main for trained in catalog.trained})
    else:
        remove_index(folder)
    steps: list[_Step] = [partial(_copy_table, *one) for one in made]
    if catalog.slices:
        steps.insert(0, partial(tables.write_counts, slices=catalog.slices))
    if computed.matrices:
        steps.append(partial(_write_matrices, catalog.names, computed.matrices, catalog.anchors))
    context.map("publish", partial(_while_held, check), steps, quiet=True)

    check()
    write_catalog(folder, catalog)
    ledger.published |= {
        name: size
        for name, size in published.present(folder).items()
        if name in files or (name.startswith(DISTANCES) and name not in others)
    }
    ledger.published.pop(DISTANCES, None)
    write_ledger(folder, ledger)


def _files(context: Context, computed: Computed, table_names: list[str]) -> list[str]:
    """Those that this result has, or that `langvar report` may add."""
    optional = {
        published.COUNTS: computed.catalog.slices,
        DISTANCES: computed.matrices,
        REPORT: context.job.reaches("distances"),
    }
    files = [file for name in ("slices", *table_names) for file in published.table_files(name)]
    return files + [name for name, is_there in optional.items() if is_there]


def _while_held(check_lock: Callable[[], None], folder: Folder, step: _Step) -> None:
    check_lock()
    step(folder)


def _copy_table(attempt_dir: str, name: str, folder: Folder) -> None:
    tables.write_table(folder, name, work.load_table(folder, attempt_dir, name))


def _write_matrices(
    names: list[str], matrices: dict[str, np.ndarray], anchors: Anchors | None, folder: Folder
) -> None:
    words = read_anchors(folder, anchors.attempt_dir).to_pylist() if anchors else []
    write_distances(folder, names, matrices, words)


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
    for variable in both(catalog.variables):
        column = f"{variable.name}_level" if variable.name in columns else variable.name
        columns[column] = [variable.level_of[name] for name in names]
    return pa.table(columns)
