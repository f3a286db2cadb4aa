"""Distances between all pairs of slices, in blocks across the cluster."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from langvar.analyses.blocks import PairBlock, block_memory, blocks
from langvar.measure import anchor, controls, procrustes
from langvar.measure.frequency import jensen_shannon
from langvar.stages.context import Context
from langvar.store.anchors import read_anchors
from langvar.store.catalog import Anchors, Catalog, Trained
from langvar.store.folder import Folder
from langvar.store.models import ModelReader, StoredModel
from langvar.store.slices import StoredSlice, read_vocabularies
from langvar.tokens.passages import unify

#: By measure, over the slices in their order.
Matrices = dict[str, np.ndarray]


def frequencies(context: Context, catalog: Catalog) -> np.ndarray:
    texts = catalog.texts
    size = 120 * max(text.distinct_words for text in texts)
    return _pairwise(context, "frequencies", _frequency_block, texts, size)[0]


def raw(
    context: Context, catalog: Catalog, anchors: Anchors, method: procrustes.Method
) -> Matrices:
    task = partial(_main_block, anchors.attempt_dir, method)
    squares, traces = _overlaps(context, "compare", task, catalog.mains, anchors.of_main_models)
    return {
        "anchor": np.sqrt(anchor.squared_distances(squares)),
        "procrustes": np.sqrt(anchor.squared_distances(traces)),
    }


def corrected(context: Context, catalog: Catalog, anchors: Anchors) -> Matrices:
    words = anchors.of_halves or 0
    task = partial(_half_block, anchors.attempt_dir)
    (squares,) = _overlaps(context, "halves", task, catalog.halves, words)
    distances = anchor.squared_distances(squares) / words**2
    row_of = {half: row for row, half in enumerate(catalog.halves)}

    def rows(slices: list[Trained]) -> controls.HalfRows:
        halves = [trained.halves for trained in slices if trained.halves]
        return controls.HalfRows(
            first=np.array([row_of[own.first] for own in halves]),
            second=np.array([row_of[own.second] for own in halves]),
        )

    divergence, noise = controls.divergence_and_noise(
        distances, rows(catalog.trained), catalog.shares_units
    )
    found = {"divergence": divergence, "noise": noise}
    if pools := [rows(pool) for pool in catalog.controls]:
        is_testable = np.array([text.is_testable for text in catalog.texts])
        chance = noise * controls.chance_ratio(distances, pools, catalog.shares_units)
        found["chance"] = np.where(np.outer(is_testable, is_testable), chance, np.nan)
    return found


def _overlaps(
    context: Context,
    stage: str,
    task: Callable[[anchor.Precision, Folder, PairBlock[StoredModel]], np.ndarray],
    models: Sequence[StoredModel],
    anchors: int,
) -> np.ndarray:
    """The task's matrices, of which the first is ‖C‖², in the fastest precision that will do."""
    width = max(model.width for model in models)

    def matrices(precision: anchor.Precision) -> np.ndarray:
        size = np.dtype(precision).itemsize * anchors * width
        return _pairwise(context, stage, partial(task, precision), models, size)

    if anchor.precision_for(anchors, width) is np.float32:
        found = matrices(np.float32)
        if anchor.resolved(found[0]):
            return found
    return matrices(np.float64)


def _pairwise(
    context: Context,
    stage: str,
    task: Callable[[Folder, PairBlock[Any]], np.ndarray],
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
    block: PairBlock[StoredModel],
    words: pa.Array,
    prepare: Callable[[np.ndarray], np.ndarray],
) -> list[list[np.ndarray]]:
    def load(models: Sequence[StoredModel]) -> list[np.ndarray]:
        return [prepare(ModelReader(folder, model).vectors_of(words)) for model in models]

    left = load(block.left)
    return anchor.products(left, left if block.is_diagonal else load(block.right))


def _main_block(
    anchors: str,
    method: procrustes.Method,
    precision: anchor.Precision,
    folder: Folder,
    block: PairBlock[StoredModel],
) -> np.ndarray:
    prepare = partial(anchor.unit_rows, precision=precision)
    products = _products(folder, block, read_anchors(folder, anchors), prepare)
    traces = np.zeros((len(block.rows), len(block.columns)))
    for i, row in enumerate(products):
        first = i if block.is_diagonal else 0
        traces[i, first:] = procrustes.best_traces(row[first:], method, precision is np.float32)
    return np.array([_squares(products), traces])


def _half_block(
    anchors: str, precision: anchor.Precision, folder: Folder, block: PairBlock[StoredModel]
) -> np.ndarray:
    words = read_anchors(folder, anchors, halves=True)
    prepare = partial(anchor.centred_rows, precision=precision)
    return np.array([_squares(_products(folder, block, words, prepare))])


def _squares(products: list[list[np.ndarray]]) -> list[list[float]]:
    return [[np.square(C).sum() for C in row] for row in products]


def _frequency_block(folder: Folder, block: PairBlock[StoredSlice]) -> np.ndarray:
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
