"""Comparing slices of the paper's largest size, beside the dense formula. All use two cores.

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
from gensim.models import KeyedVectors
from threadpoolctl import threadpool_limits

import langvar
from benchmarks.timing import print_machine, row, timed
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
    """Seconds for one pair, the least of a few, and those pairs' distances."""
    seconds, distances = [], []
    for pair in DENSE_PAIRS:
        E, F = (unit_rows(vectors(number)).astype(precision) for number in pair)
        started = time.perf_counter()
        difference = E @ E.T
        difference -= F @ F.T
        distances.append(float(np.linalg.norm(difference)))
        seconds.append(time.perf_counter() - started)
    return min(seconds), distances


def stage(folder: Path, count: int) -> tuple[float, float, np.ndarray]:
    store, catalog = Folder(str(folder)), Catalog()
    for number in range(count):
        model = StoredModel(str(number), f"{MODELS}/{number}/0", ANCHORS, WIDTH, tokens=0)
        write_model(store, model.attempt_dir, pa.array(WORDS), None, vectors(number))
        catalog.trained.append(Trained(str(number), None, model))
    store.write("models.json", msgspec.json.encode(catalog))
    usage = timed("-c", STAGE, folder, cores=2)
    return usage.seconds, usage.peak_gb, np.array(json.loads((folder / "anchor.json").read_text()))


def command(folder: Path, count: int, binary: bool) -> tuple[float, float, np.ndarray]:
    folder.mkdir()
    files = [folder / f"{number:02}.vec" for number in range(count)]
    for number, file in enumerate(files):
        model = KeyedVectors(WIDTH)
        model.add_vectors(WORDS, vectors(number))
        model.expandos["count"] = -np.arange(ANCHORS)
        model.save_word2vec_format(str(file), binary=binary)
    flags = "--out", folder / "out", "--cores", 2
    usage = timed("-m", "langvar", "compare", *files, *flags, cores=2, cold=True)
    return usage.seconds, usage.peak_gb, langvar.open(folder / "out").to_xarray()["anchor"].values


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    print_machine()
    with threadpool_limits(2):
        (double, exact), (single, _) = dense(np.float64), dense(np.float32)
    print(f"The dense formula for one pair: {double:.2f} s in float64, {single:.2f} s in float32")
    row("Work", "Time", "Peak", "Ratio, float64", "Ratio, float32", "Largest relative error")

    def show(work: str, seconds: float, peak: float, matrix: np.ndarray) -> None:
        ratios = (f"{pair * math.comb(len(matrix), 2) / seconds:.0f}x" for pair in (double, single))
        error = max(
            abs(matrix[at] / value - 1) for at, value in zip(DENSE_PAIRS, exact, strict=True)
        )
        row(work, f"{seconds:.1f} s", f"{peak:.2f} GB", *ratios, f"{error:.0e}")

    with tempfile.TemporaryDirectory() as scratch:
        show("Anchor and Procrustes matrices, 101 slices", *stage(Path(scratch, "stage"), 101))
        show("`langvar compare`, 16 binary files", *command(Path(scratch, "bin"), 16, True))
        show("`langvar compare`, 16 text files", *command(Path(scratch, "text"), 16, False))


if __name__ == "__main__":
    main()
