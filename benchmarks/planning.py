"""`plan`'s times for tokenizing and partitioning, beside those of a run on one core.

python -m benchmarks.planning DATA
"""

import argparse
import shutil
import statistics
import tempfile
from pathlib import Path

from benchmarks.comments import real_sentences, write_dump
from benchmarks.timing import langvar_run, print_machine, row, summary
from langvar import job
from langvar.runner import plan

_TURNS = 3
_STAGES = "tokenize", "partition"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    print_machine()
    with tempfile.TemporaryDirectory() as scratch:
        folder, sentences = Path(scratch), real_sentences(data)
        zstd = write_dump(folder / "RC_2015-01.zst", sentences, 2_000_000, 50)
        bz2 = write_dump(folder / "RC_2015-01.bz2", sentences, 250_000, 50)
        row("Input", "Tokenize: plan", "run", "Partition: plan", "run")
        for name, inputs, by in [
            ("UN speeches", data / "ungdc", "year"),
            ("arXiv abstracts", data / "arxiv", "category"),
            ("2M comments, zstd", zstd, "subreddit"),
            ("250,000 comments, bz2", bz2, "subreddit"),
        ]:
            turns = [planned_and_run(inputs, by, folder / "out") for _ in range(_TURNS)]
            row(name, *(f"{statistics.median(own):.1f} s" for own in zip(*turns, strict=True)))


def planned_and_run(inputs: Path, by: str, out: Path) -> list[float]:
    settings = {"inputs": inputs, "by": by, "until": "tokens", "out": out}
    planned = plan.estimate(job.load(None, settings)).seconds
    shutil.rmtree(out, ignore_errors=True)
    langvar_run(inputs, "--by", by, "--until", "tokens", "--out", out)
    return [times[stage] for stage in _STAGES for times in (planned, summary(out)["seconds"])]


if __name__ == "__main__":
    main()
