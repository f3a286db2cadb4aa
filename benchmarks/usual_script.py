"""The Global Anchor method as it is usually done, with gensim and NumPy, on every core.

python -m benchmarks.usual_script FOLDER FIELD OUT

It is written to be fast for what it is: files are tokenized in parallel by one regular expression,
each slice trains in gensim's `corpus_file` mode, largest first, and the dense formula runs in
float32 on BLAS's threads. It has no controls, words or report.
"""

import json
import multiprocessing
import os
import re
import shutil
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from backports import zstd
from gensim.models import KeyedVectors, Word2Vec
from threadpoolctl import threadpool_limits

SETTINGS = {"sg": 1, "vector_size": 50, "window": 5, "min_count": 3, "negative": 3, "epochs": 5}
WORD = re.compile(r"\w+")


def tokenize(file: Path, field: str, out: Path) -> dict[str, Path]:
    lines = defaultdict(list)
    with zstd.open(file, "rt", encoding="utf-8") as stream:
        for record in map(json.loads, stream):
            lines[str(record[field])].append(" ".join(WORD.findall(record["text"].lower())) + "\n")
    parts = {name: out / f"{file.name}.{number}" for number, name in enumerate(lines)}
    for name, part in parts.items():
        part.write_text("".join(lines[name]), encoding="utf-8")
    return parts


def train(parts: list[Path]) -> KeyedVectors:
    with parts[0].open("ab") as whole:
        for part in parts[1:]:
            with part.open("rb") as stream:
                shutil.copyfileobj(stream, whole)
    with threadpool_limits(1):
        return Word2Vec(corpus_file=str(parts[0]), workers=1, seed=1, **SETTINGS).wv


def dense_distances(models: list[KeyedVectors]) -> np.ndarray:
    anchors = sorted(set.intersection(*(set(model.index_to_key) for model in models)))
    rows = [model.get_normed_vectors()[[model.get_index(w) for w in anchors]] for model in models]
    distances = np.zeros((len(rows), len(rows)))
    for i, E in enumerate(rows):
        own = E @ E.T
        for j, F in enumerate(rows[:i]):
            distances[i, j] = distances[j, i] = np.linalg.norm(own - F @ F.T)
    return distances


def main(folder: str, field: str, out: Path) -> None:
    out.mkdir()
    started = time.perf_counter()
    slices = defaultdict(list)
    with multiprocessing.Pool(len(os.sched_getaffinity(0))) as pool:
        work = [(file, field, out) for file in sorted(Path(folder).glob("*.zst"))]
        for parts in pool.starmap(tokenize, work, chunksize=1):
            for name, part in parts.items():
                slices[name].append(part)
        tokenized = time.perf_counter()
        names = sorted(slices, key=lambda name: -sum(p.stat().st_size for p in slices[name]))
        models = pool.map(train, [slices[name] for name in names], chunksize=1)
    trained = time.perf_counter()
    distances = dense_distances(models)
    seconds = np.diff([started, tokenized, trained, time.perf_counter()]).round(1).tolist()
    found = {
        "seconds": dict(zip(("tokenize", "train", "compare"), seconds, strict=True)),
        "names": names,
        "distances": distances.tolist(),
    }
    (out / "summary.json").write_text(json.dumps(found))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
