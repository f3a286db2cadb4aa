"""What partitioning fetches as files and slices grow, and what many small slices cost.

python -m benchmarks.partitioning

Each file is a task of its own, as large files are. A fetch is one request on S3.
"""

import argparse
import logging
import tempfile
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from unittest import mock

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import langvar
from benchmarks.timing import folder_bytes, print_machine, row
from langvar.read import discovery
from langvar.store.folder import Folder

LENGTH = 25


def texts(tokens: int) -> pa.Array:
    numbers = np.random.default_rng(0).zipf(1.2, tokens) % 200_000
    words = pa.array([f"w{number}" for number in range(200_000)]).take(numbers)
    return pc.binary_join(pa.ListArray.from_arrays(np.arange(0, tokens + 1, LENGTH), words), " ")


def write_files(folder: Path, text: pa.Array, files: int, slices: int) -> Path:
    """Every file has text for every slice."""
    folder.mkdir()
    table, size = (
        pa.table({"text": text, "group": np.arange(len(text)) % slices}),
        len(text) // files,
    )
    for number in range(files):
        pq.write_table(table.slice(number * size, size), folder / f"{number}.parquet")
    return folder


def run(inputs: Path) -> langvar.Result:
    return langvar.run(inputs, by="group", until="tokens", cores=1, out=f"{inputs}-out")


def traffic(text: pa.Array, files: int, slices: int) -> None:
    fetched = []

    def counted(method: Callable) -> AbstractContextManager:
        def call(folder: Folder, name: str, *bounds: int) -> bytes | None:
            content = method(folder, name, *bounds)
            if name.startswith(("tokens/parts", "tokens/shuffle")) and content:
                fetched.append(len(content))
            return content

        return mock.patch.object(Folder, method.__name__, call)

    with (
        tempfile.TemporaryDirectory() as scratch,
        mock.patch.object(discovery, "SMALL", 0),
        counted(Folder.read),
        counted(Folder.read_range),
    ):
        result = run(write_files(Path(scratch) / "in", text, files, slices))
        parts = folder_bytes(Path(result.location) / "tokens/parts")
    sizes = f"{parts / 1e6:.0f} MB", f"{sum(fetched) / parts:.2f}x", f"{len(fetched):,}"
    row(f"{files:,}", slices, f"{len(text) * LENGTH / 1e6:.0f}M", *sizes)


def small_slices(text: pa.Array) -> None:
    seconds = {}
    with tempfile.TemporaryDirectory() as scratch:
        for slices in (200, 300, 40_000):  # The first warms up.
            inputs = write_files(Path(scratch) / str(slices), text, 1, slices)
            started = time.process_time()
            run(inputs)
            seconds[slices] = time.process_time() - started
    print(
        f"{len(text) * LENGTH:,} tokens, in processor time and without start-up: 300 slices "
        f"{seconds[300]:.1f} s, 40,000 slices {seconds[40_000]:.1f} s: "
        f"{seconds[40_000] / seconds[300]:.1f}x"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokens", type=int, default=20_000_000)
    parser.add_argument("--only", choices=["traffic", "slices"])
    given = parser.parse_args()
    logging.getLogger("langvar").setLevel(logging.ERROR)
    print_machine()
    text = texts(given.tokens)
    if given.only != "slices":
        row("Files", "Slices", "Tokens", "Parts", "Fetched", "Fetches")
        for files, slices in (100, 25), (100, 200), (1000, 25), (1000, 200):
            traffic(text, files, slices)
    if given.only != "traffic":
        small_slices(text[:120_000])


if __name__ == "__main__":
    main()
