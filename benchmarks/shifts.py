"""What context shift costs: alone, in the default run, at ten times the text, and for many slices.

python -m benchmarks.shifts DATA [--only alone] [--script-seconds 223]
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import Usage, folder_bytes, langvar_run, print_machine, row, summary, timed
from benchmarks.validation.corpus import load, write
from benchmarks.whole_job import CORPORA
from langvar.read.source import Source

ALONE = "--set=analyses=shifts"
PARTS = ("alone", "default", "growth", "slices")


def median_run(out: Path, repeats: int, *flags: object) -> Usage:
    runs = []
    for _ in range(repeats):
        shutil.rmtree(out, ignore_errors=True)
        runs.append(langvar_run(*flags, "--out", out, cores=2))
    return sorted(runs, key=lambda usage: usage.seconds)[repeats // 2]


def shown(usage: Usage, out: Path) -> str:
    stage = summary(out)["seconds"].get("shifts")
    shifts = f" ({stage:.1f} in shifts)" if stage else ""
    stored = f"{folder_bytes(out) / 1e6:.0f} MB stored"
    return f"{usage.seconds:.1f} s{shifts}, {usage.peak_gb:.2f} GB, {stored}"


def alone(given: argparse.Namespace, out: Path) -> None:
    speeches, script = given.data / "ungdc", given.script_seconds
    if script is None:
        script = timed("-m", "benchmarks.usual_script", speeches, "year", out, cores=2).seconds
    ours = median_run(out, given.repeats, speeches, "--by=year", ALONE)
    ratio = f"{script / ours.seconds:.1f}x as fast"
    row(
        "UN by year: the gensim script, and shifts alone",
        f"{script:.0f} s",
        shown(ours, out),
        ratio,
    )


def default(given: argparse.Namespace, out: Path) -> None:
    for corpus, field in CORPORA.items():
        flags = given.data / corpus, "--by", field
        without = median_run(out, given.repeats, *flags, "--set=analyses=distances,words")
        first, stored = shown(without, out), folder_bytes(out)
        whole = median_run(out, given.repeats, *flags)
        ratios = f"{whole.seconds / without.seconds:.2f}x, {folder_bytes(out) / stored:.2f}x stored"
        row(f"{corpus}: the default run without shifts, and with", first, shown(whole, out), ratios)


def growth(given: argparse.Namespace, out: Path) -> None:
    """On one core, so that the peak is one task's. The larger text is ten copies of the smaller."""
    runs, figures = [], []
    for copies in (1, 10):
        inputs, own = out / f"in{copies}", out / f"out{copies}"
        for copy in range(copies):
            shutil.copytree(given.data / "ungdc", inputs / str(copy), copy_function=shutil.copyfile)
        flags = "--by=year", "--unit=country", "--set=tokens.duplicates=keep", ALONE
        runs.append(langvar_run(inputs, *flags, "--out", own))
        figures.append(shown(runs[-1], own))
    row("UN by year, once and ten times", *figures, f"{runs[1].seconds / runs[0].seconds:.1f}x")


def slices(given: argparse.Namespace, out: Path) -> None:
    """On one core: arXiv's abstracts in 2,000 slices of Zipf-distributed sizes."""
    corpus, count = load([str(given.data / "arxiv")], Source(by="category")), 2000
    documents, shares = corpus.documents, 1 / (np.arange(count) + 100)
    ends = (np.cumsum(shares) / shares.sum() * len(documents)).astype(int)
    parts = {f"s{n}": documents[ends[n - 1] if n else 0 : ends[n]] for n in range(count)}
    out.mkdir()
    write(corpus.words, parts, out / "in.parquet")
    flags = "--by=part", f"--set=shifts.slices={count}", ALONE, "--out", out / "run"
    row("2,000 slices", "", shown(langvar_run(out / "in.parquet", *flags), out / "run"), "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--script-seconds", type=float, help="the gensim script's, if it is known")
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of")
    given = parser.parse_args()
    print_machine()
    row("Work", "First", "Second", "Ratio")
    with tempfile.TemporaryDirectory() as scratch:
        small = given.data / "labelled/dwug-en.jsonl.zst", "--by=period", "--set=train.epochs=1"
        langvar_run(*small, "--out", scratch)  # Compiles the kernels.
    for part in (alone, default, growth, slices):
        if part.__name__ in given.only:
            with tempfile.TemporaryDirectory() as scratch:
                part(given, Path(scratch, "out"))


if __name__ == "__main__":
    main()
