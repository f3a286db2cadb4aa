"""A hundred million comments, files to report, on a cluster with S3 and a worker that freezes.

python -m benchmarks.large_run DATA

Three workers have a thread and a network namespace each. One is stopped by SIGSTOP when half of
the files are tokenized. Needs Linux with `unshare` and `ip`, and SeaweedFS.
"""

import argparse
import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc
from distributed import Client, Scheduler

import langvar
from benchmarks import network
from benchmarks.comments import LINE, real_sentences
from benchmarks.timing import print_machine, row
from langvar import columns, s3
from langvar import job as jobs
from langvar.runner import plan
from langvar.store.folder import Folder

INPUTS, OUT = "s3://benchmark/comments", "s3://benchmark/run"
SUBREDDITS, WORKERS, WORKER_MEMORY = 20, 3, "4GB"
BLOCK, _PHRASES = 50_000, 3


def phrases(data: Path, words: int) -> pa.Array:
    """Real comments, as they are written inside JSON, cut every so many words."""
    text = " ".join(real_sentences(data)).split(" ")
    return columns.strings([" ".join(text[at : at + words]) for at in range(0, len(text), words)])


def block(phrases: pa.Array, start: int) -> pa.Buffer:
    """Compressed lines, like those of `comments.py` but made by Arrow, which is much quicker.

    A comment is three phrases, so few are near-duplicates, and one in twenty has a new word.
    """
    random, sizes = np.random.default_rng(start), 1 / np.arange(1, SUBREDDITS + 1)
    numbers, others = np.arange(start, start + BLOCK), random.integers(1 << 24, size=BLOCK)
    subreddits = random.choice(SUBREDDITS, BLOCK, p=sizes / sizes.sum())
    own, other, time_, score, author, subreddit = (
        pa.array(values).cast(pa.large_string())
        for values in (
            numbers, others, 1420070400 + numbers // 20, others % 30, others % 999_983, subreddits
        )
    )  # fmt: skip
    first, *later = (
        phrases.take(random.integers(len(phrases), size=BLOCK)) for _ in range(_PHRASES)
    )
    new_word = pc.if_else(numbers % 20 == 0, joined(" w", other), text(""))
    values = own, other, first, joined(later[0], " ", later[1]), new_word, time_, score, author
    values += own, other, subreddit, score, subreddit
    between = re.split(r"%0\dx|%[sd]", LINE)
    lines = joined(*chain(*zip(between, values, strict=False)), between[-1])
    return pa.Codec("zstd", 1).compress(columns.bytes_of(lines))


def text(value: str) -> pa.Scalar:
    return pa.scalar(value, pa.large_string())


def joined(*pieces: str | pa.Array) -> pa.Array:
    arrays = (text(piece) if isinstance(piece, str) else piece for piece in pieces)
    return pc.binary_join_element_wise(*arrays, text(""))


def generate(phrases: pa.Array, comments: int, files: int) -> None:
    def upload(number: int) -> None:
        with Folder(INPUTS).replacing(f"{number:04}.jsonl.zst") as file:
            for start in range(number * BLOCK, comments, files * BLOCK):
                file.write(block(phrases, start))

    s3.filesystem(False).call_s3("create_bucket", Bucket="benchmark")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(upload, range(files)))


@dataclass
class Watched:
    seconds: float = 0
    frozen_at: float = 0
    #: The most that any one worker had.
    memory: int = 0
    scratch: int = 0
    client_memory: int = 0


def scratch_bytes(folder: Path) -> int:
    size = 0
    for own in folder.glob("langvar-*"):
        with contextlib.suppress(FileNotFoundError):
            size += sum(entry.stat().st_size for entry in os.scandir(own))
    return size


def peak_memory(pid: int) -> int:
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return 1024 * int(found[1]) if found else 0


def files_left(dask_scheduler: Scheduler) -> int:
    return sum("tokenize" in str(key) for key in dask_scheduler.tasks)


def watch(command: list[str], workers: list[subprocess.Popen], folder: Path, files: int) -> Watched:
    """Run the command, and freeze the first worker midway."""
    seen, started = Watched(), time.perf_counter()
    with Client(network.SCHEDULER) as client, subprocess.Popen(command) as run:
        while run.poll() is None:
            seen.client_memory = max(seen.client_memory, peak_memory(run.pid))
            own = (scratch_bytes(folder / f"worker{number}") for number in range(len(workers)))
            seen.scratch = max(seen.scratch, *own)
            if not seen.frozen_at and 0 < client.run_on_scheduler(files_left) <= files // 2:
                workers[0].send_signal(signal.SIGSTOP)
                seen.frozen_at = time.perf_counter() - started
            time.sleep(0.5)
    seen.seconds = time.perf_counter() - started
    if run.returncode or not seen.frozen_at:
        raise SystemExit("The run failed." if run.returncode else "No worker was frozen in time.")
    seen.memory = max(peak_memory(worker.pid) for worker in workers)
    return seen


def show(estimate: plan.Estimate, seen: Watched, requests: int) -> None:
    result = langvar.open(OUT)
    stored, summary = Folder(OUT).sizes("tokens"), result.summary
    stored |= Folder(OUT).sizes("embeddings.zarr") | Folder(OUT).sizes("work")
    tokens = int(result.slices["tokens"].sum())

    def gigabytes(name: str, *sizes: int) -> None:
        row(name, *(f"{size / 1e9:.2f} GB" for size in sizes))

    row("", "plan", "Measured")
    row("Comments", f"{estimate.records:,}", f"{summary['records']['read']:,}")
    row("Tokens", f"{sum(estimate.tokens.values()):,}", f"{tokens:,}")
    row("Time", f"{estimate.wall_seconds:.0f} s", f"{seen.seconds:.0f} s")
    gigabytes("Memory: largest task, and largest worker", estimate.task_bytes, seen.memory)
    gigabytes("Scratch space of a worker", estimate.scratch_bytes, seen.scratch)
    gigabytes("Storage", estimate.storage_bytes, sum(stored.values()))
    row("S3 requests", f"{estimate.requests:,}", f"{requests:,}")
    print(f"Input: {estimate.files} files, {estimate.input_bytes / 1e9:.2f} GB")
    print(f"A worker froze after {seen.frozen_at:.0f} s. Client: {seen.client_memory / 1e9:.2f} GB")
    print("Seconds by stage:", summary["seconds"])
    print("Core-seconds in plan:", {name: round(own) for name, own in estimate.seconds.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--comments", type=int, default=100_000_000)
    parser.add_argument("--words", type=int, default=27, help="in a comment")
    given = parser.parse_args()
    network.enter_namespace()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are ended.
    print_machine()
    files = min(given.comments // BLOCK, 40)
    budget = max(given.comments // 50, 100_000)
    settings = {"slices.tokens": budget, "shifts.tokens": 2 * budget, "train.epochs": 5}
    with tempfile.TemporaryDirectory() as scratch, network.Servers(Path(scratch)) as servers:
        server, started = servers.s3(), time.perf_counter()
        servers.scheduler()
        workers = [servers.worker(number, WORKER_MEMORY) for number in range(WORKERS)]
        pieces, spent = phrases(given.data, given.words // _PHRASES), time.process_time()
        generate(pieces, given.comments, files)
        seconds, spent = time.perf_counter() - started, time.process_time() - spent
        print(f"Generated in {seconds:.0f} s, with {spent:.1f} s of processor time", flush=True)

        job = jobs.load(None, {"inputs": INPUTS, "out": OUT, "by": "subreddit"} | settings)
        (job_file := Path(scratch) / "job.toml").write_text(job.to_toml())
        estimate, before = plan.estimate(job), network.s3_requests()
        idle = [processor_seconds(one) for one in (server, *workers)]
        command = [sys.executable, "-m", "langvar", "run", str(job_file)]
        seen = watch([*command, "--scheduler", network.SCHEDULER], workers, Path(scratch), files)
        requests = network.s3_requests() - before
        show(estimate, seen, requests.total())
        print("Requests by kind:", dict(requests))
        used = np.subtract([processor_seconds(one) for one in (server, *workers)], idle)
        print(f"Processor seconds: workers {used[1:].sum():.0f}, S3 server {used[0]:.0f}")


def processor_seconds(process: subprocess.Popen) -> float:
    return sum(psutil.Process(process.pid).cpu_times()[:2])


if __name__ == "__main__":
    main()
