"""Each stage's peak of memory beside what its tasks reserve.

python -m benchmarks.memory DATA

A task's peak is what the process gains over its size at the task's start. Of each stage, the
table shows the task that comes closest to its reservation. Linux only.
"""

import argparse
import ctypes
import logging
import multiprocessing
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import langvar
from benchmarks.comments import real_sentences, write_dump
from benchmarks.timing import print_machine, row
from langvar import job as jobs
from langvar.runner import plan
from langvar.runtime import worker

QUICK = {"cores": 1, "train.epochs": 1}


def many_words(file: Path, distinct: int) -> Path:
    """Three slices, in which every other token is a word of its own. The first has most."""
    random = np.random.default_rng(0)
    numbers = random.zipf(1.2, 2 * distinct) % 20_000
    numbers[::2] = 10**9 + np.arange(distinct)
    words = pc.binary_join_element_wise("w", pa.array(numbers).cast(pa.string()), "")
    texts = pc.binary_join(pa.ListArray.from_arrays(np.arange(0, len(words) + 1, 40), words), " ")
    groups = random.choice(["a", "b", "c"], len(texts), p=[0.8, 0.1, 0.1])
    pq.write_table(pa.table({"text": texts, "group": groups}), file, row_group_size=20_000)
    return file


def status(name: str) -> int:
    return 1024 * int(re.search(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def measure(title: str, warm_up: Path, inputs: Path, out: Path, settings: dict) -> None:
    logging.getLogger("langvar").setLevel(logging.ERROR)
    langvar.run(warm_up, out=out / "warm", **settings)  # Imports and compiles.
    run_task, found = worker.run_task, {}

    def measured(function: Callable, stage: str, work: tuple[object, int]) -> object:
        pa.default_memory_pool().release_unused()
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
        before = status("VmRSS")
        result = run_task(function, stage, work)
        tasks = found.setdefault(worker.stage_name(stage), [])
        tasks.append((status("VmHWM") - before, work[1], status("VmHWM")))
        return result

    worker.run_task = measured
    langvar.run(inputs, out=out / "run", **settings)
    row(title, "Peak, MB", "Reserved, MB", "Share", "Whole process, MB")
    for stage, tasks in found.items():
        peak, reserved, _ = max(tasks, key=lambda task: task[0] / task[1])
        whole = max(task[2] for task in tasks)
        row(stage, peak // 10**6, reserved // 10**6, f"{peak / reserved:.0%}", whole // 10**6)
    estimate = plan.estimate(jobs.load(None, {"inputs": inputs, "out": out / "run", **settings}))
    largest = max(peak for tasks in found.values() for peak, _, _ in tasks)
    row("The largest task, beside plan", largest // 10**6, estimate.task_bytes // 10**6)


def in_fresh_process(*arguments: object) -> None:
    process = multiprocessing.get_context("spawn").Process(target=measure, args=arguments)
    process.start()
    process.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--words", type=int, default=6_000_000)
    parser.add_argument("--comments", type=int, default=10_000_000)
    parser.add_argument("--only", choices=["words", "comments"])
    given = parser.parse_args()
    print_machine()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if given.only != "comments":
            files = many_words(folder / "few.parquet", 100_000), folder / "many.parquet"
            many_words(files[1], given.words)
            title = f"{given.words:,} distinct words"
            in_fresh_process(title, *files, folder / "words", QUICK | {"by": "group"})
        if given.only != "words":
            sentences = real_sentences(given.data)
            files = (
                write_dump(folder / f"{count}/RC_2015-01.zst", sentences, count, 5)
                for count in (10_000, given.comments)
            )
            title = f"{given.comments:,} comments"
            in_fresh_process(title, *files, folder / "comments", QUICK | {"by": "subreddit"})


if __name__ == "__main__":
    main()
