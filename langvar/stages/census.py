"""`slices.top`: a first pass that sizes every slice without tokenizing, kept for each piece."""

from collections import Counter
from functools import partial

import pyarrow as pa

from langvar.hashing import digest
from langvar.read import reading
from langvar.read.files.groups import InputGroup
from langvar.read.source import Source
from langvar.stages import tokenize
from langvar.stages.context import Context
from langvar.store import parquet
from langvar.store.folder import Folder
from langvar.store.outputs import CENSUS, ensure

_SCHEMA = pa.schema({"slice": pa.string(), "size": pa.int64()})


def largest(context: Context, pieces: list[InputGroup], top: int) -> frozenset[str]:
    """The `top` slices with the most text."""
    task = partial(_ensure_piece, context.job.source)
    outputs = context.map("count", task, pieces, tokenize.memory, as_bag=True)
    context.keep("count", outputs)
    homes = [home for home, _ in outputs]
    ((names, slices),) = context.map("choose", partial(_choose, top), [homes], quiet=True)
    context.progress.note(f"Chose the {len(names):,} largest of {slices:,} slices.")
    return frozenset(names)


def _ensure_piece(source: Source, folder: Folder, piece: InputGroup) -> tuple[str, bool]:
    def make(home: str) -> int:
        sizes = reading.measure(piece, source)
        table = pa.table([list(sizes), list(sizes.values())], schema=_SCHEMA)
        parquet.write(folder, f"{home}/sizes.parquet", table)
        return len(sizes)

    marker, reused = ensure(folder, CENSUS, digest(piece, source), int, make)
    return marker.home, reused


def _choose(top: int, folder: Folder, homes: list[str]) -> tuple[list[str], int]:
    total: Counter[str] = Counter()
    for home in homes:
        table = parquet.read(folder, home, "sizes.parquet")
        total.update(dict(zip(table["slice"].to_pylist(), table["size"].to_pylist(), strict=True)))
    return sorted(total, key=lambda name: (-total[name], name))[:top], len(total)
