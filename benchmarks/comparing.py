"""Comparing slices of the paper's largest size, beside the dense formula. All use two cores.

Ratios are of processor time.

python -m benchmarks.comparing
"""

import argparse
import json
import math
import tempfile
import time
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from threadpoolctl import threadpool_limits

import langvar
from benchmarks.timing import Usage, print_machine, row, timed
from langvar.measure.anchor import unit_rows
from langvar.store.catalog import Catalog, Trained
from langvar.store.folder import Folder
from langvar.store.models import StoredModel, write_model
from langvar.store.outputs import MODELS

ANCHORS, WIDTH = 14_076, 300
WORDS = [f"word{number}" for number in range(ANCHORS)]
DENSE_PAIRS = (0, 1), (0, 15), (7, 8)

#: What a run does between its stored models and its distances, in a process of its own.
STAGE = """
import sys, msgspec
from langvar import job as jobs
from langvar.analyses.distances.record import DISTANCES
from langvar.runtime import cluster, progress
from langvar.stages import anchors, context
from langvar.store import catalog, folder
job = jobs.load(None, {"inputs": "none", "out": sys.argv[1], **jobs.COMPARING})
store = folder.Folder(job.out)
models = msgspec.json.decode(store.read("models.json"), type=catalog.Catalog)
with cluster.connect("threads", 2) as threads:
    run = context.Context(job, store, threads, progress.Progress())
    models.anchors = anchors.run(run, models)
    matrices = DISTANCES.run(run, models, DISTANCES.version).matrices
store.write("anchor.json", msgspec.json.encode(matrices["anchor"].tolist()))
"""


def vectors(number: int) -> np.ndarray:
    """Like word vectors: a common direction, a falling spectrum, and a share that is noise."""
    shared, own = (
        np.random.default_rng(seed).standard_normal((ANCHORS, WIDTH), np.float32)
        for seed in (0, 1 + number)
    )
    return (0.7 + shared + 0.5 * own) / np.arange(1, WIDTH + 1, dtype=np.float32) ** 0.3


def dense(precision: type) -> tuple[float, list[float]]:
    """Processor seconds for one pair, the least of a few, and those pairs' distances."""
    seconds, distances = [], []
    for pair in DENSE_PAIRS:
        E, F = (unit_rows(vectors(number)).astype(precision) for number in pair)
        started = time.process_time()
        difference = E @ E.T
        difference -= F @ F.T
        distances.append(float(np.linalg.norm(difference)))
        seconds.append(time.process_time() - started)
    return min(seconds), distances


def stage(folder: Path, count: int) -> tuple[Usage, np.ndarray]:
    store, catalog = Folder(str(folder)), Catalog()
    for number in range(count):
        model = StoredModel(str(number), f"{MODELS}/{number}/0", ANCHORS, WIDTH, tokens=0)
        write_model(store, model.attempt_dir, pa.array(WORDS), None, vectors(number))
        catalog.trained.append(Trained(str(number), None, model))
    store.write("models.json", msgspec.json.encode(catalog))
    usage = timed("-c", STAGE, folder, cores=2)
    return usage, np.array(json.loads((folder / "anchor.json").read_text()))


def word2vec_file(matrix: np.ndarray, binary: bool) -> bytes:
    rows = [row.tobytes() for row in matrix]
    if not binary:
        numbers = pa.FixedSizeListArray.from_arrays(pa.array(matrix.ravel()).cast("string"), WIDTH)
        rows = pc.binary_join(numbers.cast(pa.list_(pa.string())), " ").cast("binary").to_pylist()
    lines = (b"%b %b\n" % (word.encode(), row) for word, row in zip(WORDS, rows, strict=True))
    return b"".join([b"%d %d\n" % matrix.shape, *lines])


def command(folder: Path, count: int, binary: bool) -> tuple[Usage, np.ndarray]:
    folder.mkdir()
    files = [folder / f"{number:02}.vec" for number in range(count)]
    for number, file in enumerate(files):
        file.write_bytes(word2vec_file(vectors(number), binary))
    flags = "--out", folder / "out", "--cores", 2
    usage = timed("-m", "langvar", "compare", *files, *flags, cores=2, cold=True)
    return usage, langvar.open(folder / "out").to_xarray()["anchor"].values


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["matrices", "binary", "text"])
    only = parser.parse_args().only
    print_machine()
    with threadpool_limits(1):
        (double, exact), (single, _) = dense(np.float64), dense(np.float32)
    print(f"The dense formula for one pair: {double:.2f} s in float64, {single:.2f} s in float32")
    row(
        "Work",
        "Time",
        "Processor",
        "Peak",
        "Ratio, float64",
        "Ratio, float32",
        "Largest relative error",
    )

    def show(work: str, usage: Usage, matrix: np.ndarray) -> None:
        pairs, seconds = math.comb(len(matrix), 2), usage.processor_seconds
        ratios = (f"{pair * pairs / seconds:.0f}x" for pair in (double, single))
        error = max(
            abs(matrix[at] / value - 1) for at, value in zip(DENSE_PAIRS, exact, strict=True)
        )
        times = (f"{own:.1f} s" for own in (usage.seconds, seconds))
        row(work, *times, f"{usage.peak_gb:.2f} GB", *ratios, f"{error:.0e}")

    with tempfile.TemporaryDirectory() as scratch:
        if only in (None, "matrices"):
            show("Anchor and Procrustes matrices, 101 slices", *stage(Path(scratch, "stage"), 101))
        for kind in "binary", "text":
            if only in (None, kind):
                done = command(Path(scratch, kind), 16, kind == "binary")
                show(f"`langvar compare`, 16 {kind} files", *done)


if __name__ == "__main__":
    main()
