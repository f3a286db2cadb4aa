"""`--until tokens` on Reddit comments, start-up included, beside the usual script and on two cores.

python -m benchmarks.tokenizing DATA
"""

import argparse
import shutil
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow.csv
import pyarrow.json
from backports import zstd

from benchmarks.comments import real_sentences, write_dump
from benchmarks.timing import langvar_run, print_machine, row, summary, timed

_FLAGS = "--by", "subreddit", "--until", "tokens"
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
    parser.add_argument("--turns", type=int, default=5)
    parser.add_argument("--only", choices=["script", "cores"])
    given = parser.parse_args()
    print_machine()
    sentences, count = real_sentences(given.data), given.comments
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def ours(inputs: Path, *flags: str, cores: int = 1, cold: bool = False) -> float:
            shutil.rmtree(folder / "out", ignore_errors=True)
            flags += (*_FLAGS, "--out", str(folder / "out"))
            return langvar_run(inputs, *flags, cores=cores, cold=cold).seconds

        dump = write_dump(folder / "RC_2015-01.zst", sentences, count, 50)
        cold = ours(dump, cold=True) if given.only is None else None
        ours(write_dump(folder / "warm/RC_2015-01.zst", sentences, 1000, 2))  # May compile.
        if given.only != "cores":
            # A shared machine's speed drifts, so they take turns.
            script = "-c", USUAL_SCRIPT, dump
            turns = [(timed(*script).seconds, ours(dump)) for _ in range(given.turns)]
            usual, own = map(statistics.median, zip(*turns, strict=True))
            ratios = sorted(theirs / seconds for theirs, seconds in turns)

            def show(work: str, seconds: float) -> None:
                row(work, f"{seconds:.1f} s", f"{count / seconds:,.0f}", f"{usual / seconds:.1f}x")

            row("Work", "Time", "Comments a second", "Ratio")
            show("The usual script, zstd", usual)
            show(f"langvar, zstd (turns gave {ratios[0]:.1f}x to {ratios[-1]:.1f}x)", own)
        if cold:
            show("langvar, zstd, first run (compiles)", cold)
            wide = write_dump(folder / "wide/RC_2015-01.zst", sentences, count, 20_000)
            top = "--set", "slices.top=50"
            show("langvar, zstd, top 50 of 20,000 subreddits", ours(wide, *top))
            show("langvar, bz2", ours(write_dump(folder / "RC_2015-01.bz2", sentences, count, 50)))
        if given.only != "script":
            table = as_csv(dump, folder / "comments.csv")
            ours(table, cores=2)  # Compiles its scanner.
            row(
                *("One file", "Tokenizing: one core", "two", "Ratio", "Ratio of separate runs"),
                *("Command: one", "two", "Ratio"),
            )
            for name, file in ("zstd", dump), ("CSV", table):
                whole, stage, separate = [], [], []
                for _ in range(given.turns):
                    for cores in 1, 2:
                        whole.append(ours(file, cores=cores))
                        stage.append(summary(folder / "out")["seconds"]["tokenize"])
                    separate.append(two_runs_at_once(file))
                most = 2 * statistics.median(stage[::2]) / statistics.median(separate)
                row(name, *compared(stage), f"{most:.2f}x", *compared(whole))


def two_runs_at_once(file: Path) -> float:
    """Their mean seconds of tokenizing. They share nothing, so they show what the machine gives."""

    def seconds(file: Path) -> float:
        with tempfile.TemporaryDirectory() as out:
            timed("-m", "langvar", "run", file, *_FLAGS, "--out", out, "--cores", 1, cores=2)
            return summary(Path(out))["seconds"]["tokenize"]

    with ThreadPoolExecutor(2) as pool:
        return statistics.mean(pool.map(seconds, [file, file]))


def as_csv(dump: Path, file: Path) -> Path:
    with zstd.open(dump) as lines:
        table = pyarrow.json.read_json(lines)
    pyarrow.csv.write_csv(table.select(["id", "subreddit", "created_utc", "author", "body"]), file)
    return file


def compared(seconds: list[float]) -> tuple[str, str, str]:
    """The medians of runs that took turns on one core and on two."""
    one, two = statistics.median(seconds[::2]), statistics.median(seconds[1::2])
    return f"{one:.1f} s", f"{two:.1f} s", f"{one / two:.2f}x"


if __name__ == "__main__":
    main()
