"""Distances between all pairs of slices, in blocks across the cluster."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from langvar.corpus.passages import unify
from langvar.hashing import digest
from langvar.measure import anchor, controls, procrustes
from langvar.measure.frequency import jensen_shannon
from langvar.stages.anchors import Found
from langvar.stages.blocks import Block, block_memory, blocks
from langvar.stages.context import Context
from langvar.store import parquet
from langvar.store.anchors import read_anchors
from langvar.store.catalog import Catalog
from langvar.store.folder import Folder
from langvar.store.models import ModelReader, StoredModel
from langvar.store.outputs import WORK, Marker
from langvar.store.slices import StoredSlice, read_vocabularies

Matrices = dict[str, np.ndarray]


def run(context: Context, catalog: Catalog, anchors: Marker[Found] | None) -> Matrices:
    """Each measure that the run has, as a slice-by-slice matrix. A joint model has no anchors."""
    method = context.job.compare.procrustes
    count = len(catalog.trained)

    def make(home: str) -> int:
        matrices = {} if catalog.imported else {"jsd": _frequencies(context, catalog)}
        if anchors:
            matrices |= _raw(context, catalog, anchors, method)
        if anchors and catalog.controls:
            matrices |= _corrected(context, catalog, anchors)
        columns = {measure: matrix.ravel() for measure, matrix in matrices.items()}
        parquet.write(context.folder, f"{home}/pairs.parquet", pa.table(columns))
        return count

    texts = [text.content for text in catalog.texts]
    name = digest("pairs", texts, anchors and anchors.digest, method)
    marker = context.ensure("compare", WORK, name, int, make)
    table = parquet.read(context.folder, marker.home, "pairs.parquet")
    return {name: table[name].to_numpy().reshape(count, count) for name in table.column_names}


def _frequencies(context: Context, catalog: Catalog) -> np.ndarray:
    texts = catalog.texts
    size = 60 * max(text.distinct_words for text in texts)
    return _pairwise(context, "frequencies", _frequency_block, texts, size)[0]


def _raw(
    context: Context, catalog: Catalog, anchors: Marker[Found], method: procrustes.Method
) -> Matrices:
    size = 8 * anchors.content.main * max(model.width for model in catalog.mains)
    task = partial(_main_block, anchors.home, method)
    squares, traces = _pairwise(context, "compare", task, catalog.mains, size)
    return {
        "anchor": np.sqrt(anchor.squared_distances(squares)),
        "procrustes": np.sqrt(anchor.squared_distances(traces)),
    }


def _corrected(context: Context, catalog: Catalog, anchors: Marker[Found]) -> Matrices:
    words = anchors.content.halves or 0
    size = 8 * words * catalog.halves[0].width
    task = partial(_half_block, anchors.home)
    (squares,) = _pairwise(context, "halves", task, catalog.halves, size)
    distances = anchor.squared_distances(squares) / words**2
    ends = 2 * np.cumsum([len(group) for group in (catalog.trained, *catalog.controls)])
    own, *deals = (distances[rows][:, rows] for rows in np.split(np.arange(ends[-1]), ends[:-1]))
    divergence, noise = controls.divergence_and_noise(own)
    return {
        "divergence": divergence,
        "noise": noise,
        "chance": noise * controls.chance_ratio(deals),
    }


def _pairwise(
    context: Context,
    stage: str,
    task: Callable[[Folder, Block[Any]], np.ndarray],
    items: Sequence[Any],
    item_bytes: int,
) -> np.ndarray:
    """Symmetric matrices, from a task that gives the upper triangle of a block of each."""
    work = blocks(items, item_bytes)
    results = context.map(stage, task, work, block_memory)
    upper = np.zeros((len(results[0]), len(items), len(items)))
    for block, result in zip(work, results, strict=True):
        upper[:, block.rows.start : block.rows.stop, block.columns.start : block.columns.stop] = (
            result
        )
    return np.triu(upper) + np.triu(upper, 1).transpose(0, 2, 1)


def _products(
    folder: Folder,
    block: Block[StoredModel],
    words: pa.Array,
    prepare: Callable[[np.ndarray], np.ndarray],
) -> list[list[np.ndarray]]:
    def load(models: Sequence[StoredModel]) -> list[np.ndarray]:
        return [prepare(ModelReader(folder, model).vectors_of(words)) for model in models]

    left = load(block.left)
    return anchor.products(left, left if block.is_diagonal else load(block.right))


def _main_block(
    anchors: str, method: procrustes.Method, folder: Folder, block: Block[StoredModel]
) -> np.ndarray:
    products = _products(folder, block, read_anchors(folder, anchors), anchor.unit_rows)
    result = np.zeros((2, len(block.rows), len(block.columns)))
    for i, j in block.pairs(with_self=True):
        C = products[i][j]
        is_self = block.rows[i] == block.columns[j]
        result[:, i, j] = (
            np.square(C).sum(),
            C.trace() if is_self else procrustes.best_trace(C, method),
        )
    return result


def _half_block(anchors: str, folder: Folder, block: Block[StoredModel]) -> np.ndarray:
    words = read_anchors(folder, anchors, halves=True)
    products = _products(folder, block, words, anchor.centred_rows)
    return np.array([[[np.square(C).sum() for C in row] for row in products]])


def _frequency_block(folder: Folder, block: Block[StoredSlice]) -> np.ndarray:
    texts = [*block.left, *([] if block.is_diagonal else block.right)]
    tables = list(read_vocabularies(folder, texts))
    words, ids = unify([table["word"].combine_chunks() for table in tables])
    shares = [t["count"].to_numpy() / text.tokens for t, text in zip(tables, texts, strict=True)]
    offset = len(texts) - len(block.columns)
    result = np.zeros((1, len(block.rows), len(block.columns)))
    for i, j in block.pairs():
        dense = np.zeros(len(words))
        dense[ids[i]] = shares[i]
        p, q = dense[ids[offset + j]], shares[offset + j]
        result[0, i, j] = jensen_shannon(p[p > 0], q[p > 0])
    return result
