"""What cleaning costs in CPU seconds: on real text beside another checkout, and on hostile text.

python -m benchmarks.cleaning DATA --beside CHECKOUT
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.comments import real_sentences, write_dump
from benchmarks.timing import print_machine, row
from langvar import columns
from langvar.read.cleaning import web
from langvar.tokens.settings import Tokenizer
from langvar.tokens.tokenizer import tokenize

#: Reads, cleans and tokenizes a file for each line that it is sent, and prints the CPU seconds.
READER = """
import sys, time
from langvar.read import batch, discovery, reading, source
from langvar.tokens.tokenizer import tokenize
for line in sys.stdin:
    by, path = line.strip().split(" ", 1)
    job, started = source.Source(by=by), time.process_time()
    for group in discovery.discover([path], job, "")[0]:
        for documents in reading.read(group, job, batch.Tally()):
            tokenize(documents.text).keys()
    print(time.process_time() - started, flush=True)
"""
HOSTILE = [
    *"<&[\\>_'\"-¬\x1b",
    *(
        "<a ",
        '<a b="',
        "<!--",
        "<script>",
        "&amp;",
        "&#1",
        "](",
        "](a",
        "![gif](",
        "http://(",
        "a.",
    ),
    *("a.co/", "\x1b]", "\\n", "[removed]", "[removed by user ", "ab-\ncd ", "a- ", "l'", "Ã©"),
]
ROUNDS = 7


def real(inputs: dict[str, str], checkouts: list[Path]) -> None:
    """The checkouts take turns, so that other work on the machine slows them alike."""
    readers = [
        subprocess.Popen(
            [sys.executable, "-c", READER],
            cwd=checkout,
            env=os.environ | {"PYTHONPATH": str(checkout)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for checkout in checkouts
    ]

    def seconds(reader: subprocess.Popen, request: str) -> float:
        print(request, file=reader.stdin, flush=True)
        return float(reader.stdout.readline())

    row("Reading, cleaning and tokenizing", "This checkout", "The other", "Ratio")
    for name, request in inputs.items():
        rounds = [[seconds(reader, request) for reader in readers] for _ in range(ROUNDS + 1)]
        ours, theirs = map(statistics.median, zip(*rounds[1:], strict=True))  # The first compiles.
        row(name, f"{ours:.2f} s", f"{theirs:.2f} s", f"{ours / theirs:.2f}")
    for reader in readers:
        reader.communicate()


def hostile() -> None:
    def nanoseconds_a_byte(unit: str, size: int) -> float:
        text, best = columns.strings([unit * (size // len(unit.encode()))]), float("inf")
        for _ in range(2):
            started = time.process_time()
            tokenize(web.clean(text, quotes=True).text, Tokenizer(language="fr"))
            best = min(best, time.process_time() - started)
        return best / size * 1e9

    row("One document that repeats", "ns a byte at 250 kB", "At 2 MB", "Ratio")
    for unit in HOSTILE:
        small, large = (nanoseconds_a_byte(unit, size) for size in (250_000, 2_000_000))
        row(f"`{unit!r}`", f"{small:.0f}", f"{large:.0f}", f"{large / small:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--beside", type=Path, help="Another checkout. Without it, hostile text.")
    given = parser.parse_args()
    print_machine()
    if given.beside is None:
        return hostile()
    data = given.data.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        dump = write_dump(Path(scratch, "RC_2015-01.zst"), real_sentences(data), 200_000, 50)
        inputs = {
            "200,000 generated comments": f"subreddit {dump}",
            "107,786 real comments": f"subreddit {data}/pushshift/RC_politics-extract.zst",
            "UN speeches of the 1990s": f"year {data}/ungdc/ungdc-1990s.jsonl.zst",
        }
        return real(inputs, [Path(__file__).parents[1], given.beside.resolve()])


if __name__ == "__main__":
    main()
