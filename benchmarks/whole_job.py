"""Whole runs, from files to the report, beside a gensim and NumPy script. All use two cores.

langvar's runs are short enough for a busy machine to sway them, so each is the median of three.

python -m benchmarks.whole_job DATA
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

import langvar
from benchmarks.timing import langvar_run, print_machine, row, summary, timed

CORPORA = {"ungdc": "year", "arxiv": "category"}
#: Each run's flags, and whether it starts with no compiled kernels.
RUNS = {
    "--preset arxiv, compiling": (["--preset", "arxiv"], True),
    "--preset arxiv": (["--preset", "arxiv"], False),
    "default": ([], False),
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


def compare(inputs: Path, field: str, folder: Path) -> None:
    script, compiling = folder / "script", ["--set=slices.tokens=20000", "--until=vectors"]
    langvar_run(inputs, "--by", field, *compiling, "--out", folder / "warm", cores=2)
    usual = timed("-m", "benchmarks.usual_script", inputs, field, script, cores=2).seconds
    row(inputs.name, "The usual script", f"{usual:.0f} s", "", largest_stages(script))
    for number, (name, (flags, cold)) in enumerate(RUNS.items()):
        runs = {
            out: langvar_run(inputs, "--by", field, *flags, "--out", out, cores=2, cold=cold)
            for out in (folder / f"{number}-{repeat}" for repeat in range(3))
        }
        fastest, out, slowest = sorted(runs, key=lambda out: runs[out].seconds)
        ours, spread = runs[out], f"{runs[fastest].seconds:.1f} to {runs[slowest].seconds:.1f}"
        usage = f"{ours.seconds:.1f} s ({spread}), {ours.peak_gb:.1f} GB"
        row(inputs.name, name, usage, f"{usual / ours.seconds:.1f}x", largest_stages(out))
        if cold:
            print(f"Its `anchor` and the script's agree at {agreement(script, out):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=CORPORA)
    given = parser.parse_args()
    print_machine()
    row("Corpus", "Run", "Time", "Ratio", "Seconds in the largest stages")
    for corpus in [given.only] if given.only else CORPORA:
        with tempfile.TemporaryDirectory() as scratch:
            compare(given.data / corpus, CORPORA[corpus], Path(scratch))


if __name__ == "__main__":
    main()
