"""What a study costs, beside reading the run's tokens once.

python -m benchmarks.study DATA
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pyarrow.parquet as pq

import langvar
from benchmarks.timing import print_machine, row


def median_seconds(work: Callable[[], object]) -> float:
    seconds = []
    for _ in range(6):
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
        for target in "freedom", "human rights", "immigra*", "the":

            def study(target: str = target) -> object:
                found = langvar.open(out).study(target)
                return found.slices, found.pairs

            seconds = median_seconds(study)
            row(
                f"Frequencies and shifts of `{target}`",
                f"{seconds:.2f}",
                f"{seconds / reading:.1f}x",
            )


if __name__ == "__main__":
    main()
