"""`slices.top`: a first pass that sizes every slice without tokenizing."""

from collections import Counter
from functools import partial

import pyarrow as pa

from langvar.code_version import code_version
from langvar.hashing import digest
from langvar.read import reading
from langvar.read.files.groups import InputGroup
from langvar.read.source import Source
from langvar.stages import join, tokenize
from langvar.stages.context import Context
from langvar.store import parquet
from langvar.store.folder import Folder
from langvar.store.outputs import CENSUS, ensure

_SCHEMA = pa.schema({"slice": pa.string(), "size": pa.int64()})


def largest(context: Context, input_groups: list[InputGroup], top: int) -> frozenset[str]:
    """The `top` slices with the most text."""
    source = join.shared_source(context, input_groups)
    task = partial(_ensure_input_group, code_version(__name__), source)
    work = tokenize.readings(input_groups, tokenize.local_cores(context))
    outputs = context.map("count", task, work, lambda one: one.memory, as_bag=True)
    context.keep("count", outputs)
    attempt_dirs = [attempt_dir for attempt_dir, _ in outputs]
    ((names, slices),) = context.map("choose", partial(_choose, top), [attempt_dirs], quiet=True)
    context.progress.note(f"Chose the {len(names):,} largest of {slices:,} slices.")
    return frozenset(names)


def _ensure_input_group(
    version: str, source: Source, folder: Folder, work: tokenize.Reading
) -> tuple[str, bool]:
    input_group = work.input_group

    def make(attempt_dir: str) -> int:
        sizes = reading.measure(input_group, source, work.threads)
        table = pa.table([list(sizes), list(sizes.values())], schema=_SCHEMA)
        parquet.write(folder, f"{attempt_dir}/sizes.parquet", table)
        return len(sizes)

    marker, reused = ensure(folder, CENSUS, digest(version, input_group, source), int, make)
    return marker.attempt_dir, reused


def _choose(top: int, folder: Folder, attempt_dirs: list[str]) -> tuple[list[str], int]:
    total: Counter[str] = Counter()
    for attempt_dir in attempt_dirs:
        table = parquet.read(folder, attempt_dir, "sizes.parquet")
        total.update(dict(zip(table["slice"].to_pylist(), table["size"].to_pylist(), strict=True)))
    return sorted(total, key=lambda name: (-total[name], name))[:top], len(total)
