"""What the English 5-grams and 1.7 billion comments would cost, from runs on a local cluster.

python -m benchmarks.projections DATA

Each cost is the difference of two runs, so starting the cluster and the vocabulary drop out.
Times are processor seconds of the client, the scheduler and two workers together.
"""

import argparse
import contextlib
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks import large_run
from benchmarks.comments import real_sentences
from benchmarks.made_up_ngrams import words_of, write_5grams
from benchmarks.timing import folder_bytes, langvar_run, print_machine, row
from langvar import job as jobs
from langvar.runner import plan

GOOGLE_BYTES, GOOGLE_BUDGET, GOOGLE_EPOCHS = 19_423 * 0.5e9, 100_000_000, 15
COMMENTS, REDDIT_TOKENS = 1.7e9, 50 * 11_500_000
_SMALL_BUDGET, _LARGE_BUDGET, _EPOCHS = 10_000, 100_000, 3
_COMMENTS_A_FILE, _COMMENT_BUDGET = 1_000_000, 500_000


@dataclass
class Runner:
    folder: Path

    def cost(self, name: str, files: list[Path], settings: dict, stage: str = "") -> np.ndarray:
        """Seconds, bytes stored, and bytes at the most: as measured, and as `plan` gives them.

        `plan`'s seconds are those of any `stage`, if that is all that two runs differ in.
        """
        out = self.folder / name
        job = jobs.load(None, {"inputs": files, "out": out, "scheduler": "processes"} | settings)
        (file := self.folder / "job.toml").write_text(job.to_toml())
        estimate, most = plan.estimate(job), 0
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(langvar_run, file, cores=2)
            while wait([running], 0.5).not_done:
                with contextlib.suppress(FileNotFoundError):
                    most = max(most, folder_bytes(out))
        usage, stored = running.result(), folder_bytes(out)
        stages = [stage] if stage else estimate.seconds
        seconds, planned = sum(estimate.seconds[one] for one in stages), estimate.storage_bytes
        measured = usage.processor_seconds, stored, max(most, stored)
        found = np.array([measured, (seconds, planned, planned + estimate.passing_bytes)])
        size = sum(file.stat().st_size for file in files)
        label = (
            f"{name} to {job.until}, {size / 1e9:.2f} GB, largest process {usage.peak_gb:.2f} GB"
        )
        show(label, found, "s", 1, 1e6, "MB")
        return found


def show(work: str, cost: np.ndarray, time: str, seconds: float, size: float, unit: str) -> None:
    cells = [f"{a:,.1f} ({b:,.1f})" for a, b in (cost / [seconds, size, size]).T]
    row(work, *(f"{cell} {own}" for cell, own in zip(cells, (time, unit, unit), strict=True)))


def project(work: str, cost: np.ndarray) -> None:
    show(f"**{work}**", cost, "core-hours", 3600, 1e9, "GB")


def reading(runner: Runner, files: list[Path], job: dict) -> np.ndarray:
    few, whole = (
        runner.cost(f"{len(own)} files", own, job, "tokenize") for own in (files[:2], files)
    )
    return (whole - few) * GOOGLE_BYTES / sum(file.stat().st_size for file in files[2:]) * [1, 0, 0]


def ngrams(runner: Runner, files: list[Path]) -> None:
    job = {"by": "year", "preset": "google-books", "slices.include": ["19??", "2000"]}
    small, large = (
        job | {"until": "tokens", "slices.tokens": own} for own in (_SMALL_BUDGET, _LARGE_BUDGET)
    )
    project("Read the 5-grams", reading(runner, files, small))
    files = files[: len(files) // 2]
    whole, larger = runner.cost("half", files, small), runner.cost("budget", files, large)
    project(
        "Store their sample", (larger - whole) * GOOGLE_BUDGET / (_LARGE_BUDGET - _SMALL_BUDGET)
    )
    training = large | {"until": "vectors", "train.min_count": 3}
    short, long = (
        runner.cost("budget", files, training | {"train.epochs": n}, "train") for n in (1, _EPOCHS)
    )
    scale = GOOGLE_BUDGET / _LARGE_BUDGET * GOOGLE_EPOCHS / (_EPOCHS - 1)
    project("Train on it", (long - short) * scale * [1, 0, 0])


def comments(runner: Runner, data: Path, count: int) -> None:
    phrases, files = large_run.phrases(data, 9), []
    for first in range(0, count, _COMMENTS_A_FILE):
        files.append(runner.folder / f"RC_{first}.zst")
        with files[-1].open("wb") as stream:
            starts = range(first, first + _COMMENTS_A_FILE, large_run.BLOCK)
            stream.writelines(large_run.block(phrases, start) for start in starts)
    job = {"by": "subreddit", "until": "tokens"}
    few, whole = runner.cost("a million", files[:1], job), runner.cost("comments", files, job)
    project("Store the comments", (whole - few) * COMMENTS / (count - _COMMENTS_A_FILE))
    training = job | {"until": "vectors", "controls": False, "slices.tokens": _COMMENT_BUDGET}
    short, long = (
        runner.cost("comments", files, training | {"train.epochs": n}, "train") for n in (1, 11)
    )
    scale = REDDIT_TOKENS / (large_run.SUBREDDITS * _COMMENT_BUDGET) * 5 / 10
    project("Train 50 subreddits", (long - short) * scale * [1, 0, 0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["ngrams", "comments"])
    parser.add_argument("--files", type=Path, help="a folder of 5-grams, instead of made-up ones")
    parser.add_argument("--comments", type=int, default=5_000_000)
    given = parser.parse_args()
    print_machine()
    row("Work", "Time (plan)", "Stored (plan)", "At the most (plan)")
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(Path(scratch))
        if given.only != "comments":
            words = words_of(real_sentences(given.data))
            inputs = given.files or write_5grams(runner.folder / "in", words, 8, 150)
            ngrams(runner, sorted(inputs.glob("*.gz")))
        if given.only != "ngrams":
            comments(runner, given.data, given.comments)


if __name__ == "__main__":
    main()
