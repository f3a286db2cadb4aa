"""Reading 5-grams by year with a budget far under their size, beside bare gzip, on one core.

python -m benchmarks.ngram_reading DATA

Times are processor seconds of whole commands. Half of the files show what follows the input.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.comments import real_sentences
from benchmarks.made_up_ngrams import words_of, write_5grams
from benchmarks.timing import folder_bytes, langvar_run, print_machine, row, timed

BARE_GZIP = """
import gzip, sys
for name in sys.argv[1:]:
    with gzip.open(name) as file:
        while file.read(1 << 22):
            pass
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--files", type=Path, help="a folder of 5-grams, instead of made-up ones")
    parser.add_argument("--edition", type=int, choices=[2012, 2020], default=2020)
    parser.add_argument("--tokens", type=int, default=10_000, help="the budget of each year")
    given = parser.parse_args()
    print_machine()
    with tempfile.TemporaryDirectory() as scratch:
        folder, words = Path(scratch), words_of(real_sentences(given.data))
        inputs = given.files or write_5grams(folder / "in", words, 8, 150, given.edition)
        files = sorted(inputs.glob("*.gz"))
        flags = "--by", "year", "--until", "tokens", "--set", f"slices.tokens={given.tokens}"
        warming = write_5grams(folder / "small", words, 1, 1)
        langvar_run(warming, *flags, "--set", "slices.include=1900,1901", "--out", folder / "warm")
        row("Input", "Bare gzip", "langvar", "Pace", "Stored", "Of the input", "Peak")
        for own in files[: len(files) // 2], files:
            out, size = folder / f"out{len(own)}", sum(file.stat().st_size for file in own)
            bare = timed("-c", BARE_GZIP, *own).processor_seconds
            usage = langvar_run(*own, *flags, "--out", out)
            ours, stored = usage.processor_seconds, folder_bytes(out)
            times = f"{bare:.1f} s", f"{ours:.1f} s", f"{bare / ours:.0%}"
            sizes = f"{stored / 1e6:.0f} MB", f"{stored / size:.3f}", f"{usage.peak_gb:.2f} GB"
            row(f"{size / 1e6:,.0f} MB", *times, *sizes)


if __name__ == "__main__":
    main()
