"""Whole runs, from files to the report, beside a gensim and NumPy script. All use two cores.

langvar's runs are short enough for a busy machine to sway them, so each is the median of --repeats.

python -m benchmarks.whole_job DATA
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

import langvar
from benchmarks.timing import langvar_run, print_machine, row, summary, timed

CORPORA = {"ungdc": "year", "arxiv": "category"}
RUNS = {
    "--preset arxiv": ["--preset", "arxiv"],
    "default": [],
}


def largest_stages(out: Path) -> str:
    seconds = sorted(summary(out)["seconds"].items(), key=lambda stage: -stage[1])
    return ", ".join(f"{stage} {time:.0f}" for stage, time in seconds[:4])


def agreement(script: Path, out: Path) -> float:
    """Spearman's correlation between the two programs' raw distances."""
    found, ours = summary(script), langvar.open(out).distances
    matrix = pd.DataFrame(found["distances"], found["names"], found["names"])
    theirs = pd.Series([matrix.at[a, b] for a, b in zip(ours["a"], ours["b"], strict=True)])
    return ours["anchor"].corr(theirs, "spearman")


def compare(inputs: Path, field: str, folder: Path, repeats: int) -> None:
    script, compiling = folder / "script", ["--set=slices.tokens=20000", "--until=vectors"]
    langvar_run(inputs, "--by", field, *compiling, "--out", folder / "warm", cores=2)
    usual = timed("-m", "benchmarks.usual_script", inputs, field, script, cores=2).seconds
    row(inputs.name, "The usual script", f"{usual:.0f} s", "", largest_stages(script))
    for number, (name, flags) in enumerate(RUNS.items()):
        runs = {
            out: langvar_run(inputs, "--by", field, *flags, "--out", out, cores=2)
            for out in (folder / f"{number}-{repeat}" for repeat in range(repeats))
        }
        order = sorted(runs, key=lambda out: runs[out].seconds)
        fastest, out, slowest = order[0], order[repeats // 2], order[-1]
        ours, spread = runs[out], f"{runs[fastest].seconds:.1f} to {runs[slowest].seconds:.1f}"
        usage = f"{ours.seconds:.1f} s ({spread}), {ours.peak_gb:.1f} GB"
        row(inputs.name, name, usage, f"{usual / ours.seconds:.1f}x", largest_stages(out))
        if flags:
            print(f"Its `anchor` and the script's agree at {agreement(script, out):.3f}")


def first_run(data: Path, folder: Path) -> None:
    """The wait for compilation shows in a default run on the comments with an empty cache."""
    job = data / "pushshift/RC_politics-extract.zst", "--by", "subreddit", "--out"
    warm, cold = (
        langvar_run(*job, folder / str(is_cold), cores=2, cold=is_cold) for is_cold in (False, True)
    )
    row("pushshift", "A later run; a first", f"{warm.seconds:.0f} s; {cold.seconds:.0f} s", "", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=CORPORA)
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    print_machine()
    row("Corpus", "Run", "Time", "Ratio", "Seconds in the largest stages")
    for corpus in [given.only] if given.only else CORPORA:
        with tempfile.TemporaryDirectory() as scratch:
            compare(given.data / corpus, CORPORA[corpus], Path(scratch), given.repeats)
    with tempfile.TemporaryDirectory() as scratch:
        first_run(given.data, Path(scratch))


if __name__ == "__main__":
    main()
