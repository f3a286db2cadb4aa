"""Time and peak memory of one task at ten times the input, and the graph for many small files.

python -m benchmarks.scaling DATA
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.comments import real_sentences, write_dump
from benchmarks.timing import Usage, folder_bytes, langvar_run, print_machine, row, summary


def show(work: str, small: Usage, large: Usage) -> None:
    sizes = (f"{usage.seconds:.1f} s, {usage.peak_gb:.2f} GB" for usage in (small, large))
    row(work, *sizes, f"{large.seconds / small.seconds:.1f}x")


def one_large_slice(folder: Path, sentences: list[str], comments: int) -> None:
    """One file and one slice, so that a single task meets all the text in every stage."""
    tokenizing, training = [], []
    for count in (comments, 10 * comments):
        dump = write_dump(folder / f"{count}/RC_2015-01.zst", sentences, count, 50)
        flags = dump, "--by", "year", "--out", folder / f"out{count}"
        if count == comments:
            langvar_run(
                *flags[:-1], folder / "warm", "--until", "vectors", *_training(count // 100)
            )
        tokenizing.append(langvar_run(*flags, "--until", "tokens"))
        stored = folder_bytes(folder / f"out{count}")
        training.append(langvar_run(*flags, "--until", "vectors", *_training(20 * count)))
    row("Work", "1x", "10x", "Growth")
    show(f"Tokenize and partition {comments:,} comments", *tokenizing)
    show(f"Train an epoch on {20 * comments:,} tokens", *training)
    print(f"Stored for each comment: {stored / count:.0f} bytes")


def _training(tokens: int) -> list[str]:
    settings = "controls=false", "train.epochs=1", f"slices.tokens={tokens}"
    return [part for setting in settings for part in ("--set", setting)]


def small_files(folder: Path, sentences: list[str]) -> None:
    for number in range(20_000):
        file = folder / f"texts/{number % 10}/{number}.txt"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(" ".join(sentences[10 * number : 10 * number + 10]))
    usage = langvar_run(
        folder / "texts", "--by", "folder", "--until", "tokens", "--out", folder / "o"
    )
    tasks = sum(stage["run"] for stage in summary(folder / "o")["tasks"].values())
    print(f"20,000 small files: {tasks} tasks, {usage.seconds:.1f} s, {usage.peak_gb:.2f} GB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--comments", type=int, default=1_000_000)
    given = parser.parse_args()
    print_machine()
    sentences = real_sentences(given.data)
    with tempfile.TemporaryDirectory() as scratch:
        one_large_slice(Path(scratch), sentences, given.comments)
        small_files(Path(scratch), sentences)


if __name__ == "__main__":
    main()
