"""What keeping the documents costs, and the memory of questions as the corpus grows tenfold.

python -m benchmarks.documents DATA
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from benchmarks.timing import folder_bytes, print_machine, row, summary, timed

_RUN = "import sys; from langvar.cli import main; main()"
#: The same, with a writer of documents that writes nothing.
_WITHOUT = (
    f"from langvar.store.documents import DocumentWriter as W; W.add = lambda _, b: b; {_RUN}"
)
_CORPORA = {"UN": ("ungdc", "decade"), "Reddit": ("pushshift/RC_politics-extract.zst", "subreddit")}


def ingest(code: str, inputs: Path, by: str, out: Path) -> tuple[float, int]:
    """The seconds of tokenizing and partitioning on one core, and the bytes stored."""
    shutil.rmtree(out, ignore_errors=True)
    timed("-c", code, "run", inputs, "--by", by, "--until", "tokens", "--out", out)
    seconds = summary(out)["seconds"]
    return seconds["tokenize"] + seconds["partition"], folder_bytes(out)


def costs(data: Path, out: Path) -> None:
    row("Corpus", "Ingest without", "With", "Added", "MB without", "With", "Added")
    for name, (path, by) in _CORPORA.items():
        tries = [
            [ingest(code, data / path, by, out) for code in (_WITHOUT, _RUN)] for _ in range(3)
        ]
        (before, small), (after, large) = (min(own) for own in zip(*tries, strict=True))
        times = f"{before:.2f} s", f"{after:.2f} s", f"{after / before - 1:.0%}"
        row(name, *times, f"{small / 1e6:.0f}", f"{large / 1e6:.0f}", f"{large / small - 1:.0%}")


def memory(data: Path, folder: Path) -> None:
    """The speeches of the 1960s, against all the speeches twice."""
    for copy in "ab":
        shutil.copytree(data / "ungdc", folder / "in" / copy)
    peaks = {}
    for size, inputs in ("once", data / "ungdc/ungdc-1960s.jsonl.zst"), ("many", folder / "in"):
        out, job = folder / size, ["--by", "year", "--keep", "country", "--until", "tokens"]
        commands = {
            "Ingest": ["run", inputs, *job, "--set", "tokens.duplicates=keep", "--out", out],
            "A view's keyness": [
                "keyness",
                out,
                "USA,GBR,FRA,CAN,ITA,ESP,NLD,JPN",
                "rest",
                "--by",
                "country",
            ],
            "The concordance of *the*": ["study", out, "the", "--table", "concordance", "--csv"],
        }
        peaks[size] = {name: timed("-c", _RUN, *own, cores=2) for name, own in commands.items()}
    row("Work", "GB, for 4.6M tokens", "For 62M", "Seconds, for 62M")
    for name, large in peaks["many"].items():
        row(
            name,
            f"{peaks['once'][name].peak_gb:.2f}",
            f"{large.peak_gb:.2f}",
            f"{large.seconds:.0f}",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    print_machine()
    with tempfile.TemporaryDirectory() as folder:
        costs(data, Path(folder, "out"))
        memory(data, Path(folder))


if __name__ == "__main__":
    main()
