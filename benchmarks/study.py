"""What a study costs, beside reading the run's tokens once.

python -m benchmarks.study DATA
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

import langvar
from benchmarks.timing import print_machine, row

_TARGETS = ("freedom", "human rights", "immigra*", "the")
_HALVES = pd.DataFrame({"year": range(1946, 2023)}).eval("half = year % 2")


def median_seconds(work: Callable[[], object]) -> float:
    seconds = []
    for _ in range(4):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds[1:])  # The first imports.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    speeches = parser.parse_args().data / "ungdc"
    print_machine()
    with tempfile.TemporaryDirectory() as out:
        langvar.run(speeches, by="decade", unit="country", analyses="shifts", out=out)
        shards = list(Path(out).rglob("shard-*.parquet"))
        reading = median_seconds(lambda: [pq.read_table(shard) for shard in shards])
        row("Work", "Seconds", "Against reading")
        row("Reading the stored tokens with pyarrow, on every core", f"{reading:.2f}", "")
        words = langvar.open(out).shifts()["word"][:1000].tolist()

        def study(target: str | list[str], **view: Any) -> object:
            result = langvar.open(out)
            found = (result.view(**view) if view else result).study(target)
            return found.slices, found.pairs

        work = {f"A study of `{one}`": partial(study, one) for one in _TARGETS}
        work["A study of a thousand words, pooled"] = partial(study, words)
        for view in {"by": "year", "where": "year>=2015"}, {"by": "half", "join": _HALVES}:
            work[f"A view by {view['by']}, and its study of `freedom`"] = partial(
                study, "freedom", **view
            )
        work["A study of `freedom`, and its regression"] = lambda: (
            langvar.open(out).study("freedom").regress("year")
        )
        for name, seconds in zip(work, map(median_seconds, work.values()), strict=True):
            row(name, f"{seconds:.2f}", f"{seconds / reading:.1f}x")


if __name__ == "__main__":
    main()
