"""`--until tokens` on Reddit comments, start-up included, beside the usual script.

python -m benchmarks.tokenizing DATA
"""

import argparse
import shutil
import statistics
import tempfile
from pathlib import Path

from benchmarks.comments import real_sentences, write_dump
from benchmarks.timing import langvar_run, print_machine, row, timed

USUAL_SCRIPT = """
import collections, json, sys
from backports import zstd
from gensim.utils import simple_preprocess
counts = collections.defaultdict(collections.Counter)
for line in zstd.open(sys.argv[1], "rt", encoding="utf-8"):
    comment = json.loads(line)
    counts[comment["subreddit"]].update(simple_preprocess(comment["body"]))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--comments", type=int, default=1_000_000)
    given = parser.parse_args()
    print_machine()
    sentences, count = real_sentences(given.data), given.comments
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def ours(inputs: Path, *flags: str, cores: int = 1, cold: bool = False) -> float:
            shutil.rmtree(folder / "out", ignore_errors=True)
            flags += ("--by", "subreddit", "--until", "tokens", "--out", str(folder / "out"))
            return langvar_run(inputs, *flags, cores=cores, cold=cold).seconds

        dump = write_dump(folder / "RC_2015-01.zst", sentences, count, 50)
        usual = timed("-c", USUAL_SCRIPT, dump).seconds

        def show(work: str, seconds: float) -> None:
            row(work, f"{seconds:.1f} s", f"{count / seconds:,.0f}", f"{usual / seconds:.1f}x")

        row("Work", "Time", "Comments a second", "Ratio")
        show("The usual script, zstd", usual)
        show("langvar, zstd, first run (compiles)", ours(dump, cold=True))
        # The first of these may compile too.
        show("langvar, zstd, median of three", statistics.median(ours(dump) for _ in range(3)))
        wide = write_dump(folder / "wide/RC_2015-01.zst", sentences, count, 20_000)
        show("langvar, zstd, top 50 of 20,000 subreddits", ours(wide, "--set", "slices.top=50"))
        show("langvar, bz2", ours(write_dump(folder / "RC_2015-01.bz2", sentences, count, 50)))

        for month in range(1, 5):
            write_dump(folder / f"months/RC_2015-0{month}.zst", sentences, count, 50, month)
        one, two = (ours(folder / "months", cores=cores) for cores in (1, 2))
        print(f"Four such files: {one:.1f} s on one thread, {two:.1f} s on two: {one / two:.2f}x")


if __name__ == "__main__":
    main()
