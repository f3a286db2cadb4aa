"""Two workers against one, and what a very large job costs the client and the scheduler.

python -m benchmarks.cluster DATA
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path

import psutil
from distributed import Client

from benchmarks.timing import langvar_run, print_machine, row
from langvar import job as jobs
from langvar.design.experiment import design
from langvar.hashing import digest
from langvar.read.files.groups import FileRange, InputGroup
from langvar.runtime.cluster import Cluster
from langvar.runtime.progress import Progress
from langvar.stages import shuffle, tokenize, train
from langvar.stages.context import Context
from langvar.stages.shuffle import Span
from langvar.store.folder import Folder
from langvar.store.parts import PART_BYTES, PartSet
from langvar.store.slices import RowGroup, StoredSlice
from langvar.tokens.sizes import SliceSize

FILES, SLICES = 20_000, 500
LOOPBACK = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]


def two_workers(data: Path, folder: Path, preset: str) -> None:
    """The whole command on a local cluster, with as many cores as workers."""
    job = data / "arxiv", "--by=category", f"--preset={preset}", "--scheduler=processes"
    small = "--set=slices.tokens=10000", "--until=vectors"
    langvar_run(data / "arxiv/cs.AR.jsonl.zst", *job[1:], *small, "--out", folder / "warm")
    one, two = (
        langvar_run(*job, "--out", folder / f"{preset}{n}", cores=n).seconds for n in (1, 2)
    )
    row(f"--preset {preset}", f"{one:.1f} s", f"{two:.1f} s", f"{one / two:.2f}x")


def stages(context: Context, tokens: int) -> dict[str, Callable[[], object]]:
    """The three widest stages, for a corpus that is described but does not exist."""
    input_groups = [
        InputGroup(
            (FileRange(f"s3://bucket/corpus/{n:05}.jsonl.zst", 2 * tokens // FILES, digest(n)),),
            "jsonl",
        )
        for n in range(FILES)
    ]
    sizes = {f"slice-{number}": tokens // SLICES for number in range(SLICES)}
    found = {name: SliceSize(size, size // 30, size) for name, size in sizes.items()}
    total = sum(size.bytes for size in found.values()) // FILES
    own = -(-total // PART_BYTES), total, min(sizes), max(sizes), 0
    parts = {digest(one): PartSet(f"tokens/parts/{digest(one)}/0", *own) for one in input_groups}
    spans = [Span(name, name, size.bytes) for name, size in sorted(found.items())]
    slices = [
        StoredSlice(
            name=name,
            attempt_dir=f"tokens/slices/{digest(name)}/00000000",
            content=digest(name),
            documents=size // 30,
            tokens=size,
            distinct_words=500_000,
            weighted=False,
            row_groups=[RowGroup(n // 64, n % 64, 1_000_000) for n in range(size // 1_000_000)],
            vocabulary=0,
            examples=0,
        )
        for name, size in sizes.items()
    ]
    plan = replace(design(context.job.sizing, sizes, weighted=False), pools=[])
    return {
        "tokenize": partial(tokenize.run, context, input_groups, context.job.source),
        "shuffle": partial(shuffle.run, context, list(parts.values()), spans),
        "train": partial(train.run, context, slices, [], plan),
    }


class Counting(Progress):
    """Counts the tasks that the stages ask for."""

    tasks = 0

    def stage(self, name: str, tasks: int) -> AbstractContextManager[Callable[[], None]]:
        self.tasks += tasks
        return super().stage(name, tasks)


def submit_graphs(file: Path, tokens: int) -> None:
    """Each stage's seconds until the scheduler has all its tasks, then the memory in use."""
    client = Client(scheduler_file=str(file))
    client.wait_for_workers(1)
    blocker = client.submit(time.sleep, 3600, priority=100)  # So that no other task starts.
    while not any(client.processing().values()):
        time.sleep(0.05)
    job = jobs.load(None, {"inputs": "corpus", "out": "out", "by": "subreddit"})
    progress, cells = Counting(), []
    context = Context(job, Folder(str(file.parent / "out")), Cluster(client, 1), progress)
    for stage in stages(context, tokens).values():
        started, before = time.perf_counter(), progress.tasks
        thread = threading.Thread(target=stage, daemon=True)
        thread.start()
        while progress.tasks == before or known_tasks(client) <= progress.tasks:
            assert thread.is_alive() and not blocker.done()
            time.sleep(0.05)
        cells.append(f"{progress.tasks - before:,} in {time.perf_counter() - started:.1f} s")
    for pid in os.getpid(), client.run_on_scheduler(os.getpid):
        cells.append(f"{psutil.Process(pid).memory_info().rss / 1e6:.0f} MB")
    row(f"{tokens:.0e} tokens", *cells)
    sys.stdout.flush()
    os._exit(0)  # The stages would wait for ever.


def known_tasks(client: Client) -> int:
    return client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))


def large_graph(folder: Path, tokens: int) -> None:
    file = folder / f"{tokens}.json"
    dask = [sys.executable, "-m", "dask"]
    commands = ["scheduler", "--port=0"], ["worker", "--nthreads=1", "--no-nanny"]
    servers = [
        subprocess.Popen(
            [*dask, *command, *LOOPBACK, f"--scheduler-file={file}"], stderr=subprocess.DEVNULL
        )
        for command in commands
    ]
    try:
        fresh = multiprocessing.get_context("spawn").Process(
            target=submit_graphs, args=(file, tokens)
        )
        fresh.start()
        fresh.join()
    finally:
        for server in servers:
            server.kill()
            server.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with arxiv/*.jsonl.zst")
    parser.add_argument("--only", choices=["workers", "graph"])
    parser.add_argument("--presets", nargs="+", default=["arxiv", "coha"])
    arguments = parser.parse_args()
    print_machine()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.only != "graph":
            row("arXiv by category", "one worker", "two workers", "ratio")
            for preset in arguments.presets:
                two_workers(arguments.data, Path(scratch), preset)
        if arguments.only != "workers":
            heads = "tokenize tasks", "shuffle tasks", "train tasks", "client", "scheduler"
            row(f"{FILES:,} files, {SLICES} slices", *heads)
            for tokens in (10**9, 10**11):
                large_graph(Path(scratch), tokens)


if __name__ == "__main__":
    main()
