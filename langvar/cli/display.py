"""Results on standard output."""

import re
import textwrap
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from langvar.result import Result

_MOST_ROWS = 20


def plain(text: str) -> str:
    """Text from a corpus, with nothing left in it that a terminal would obey."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def _cell(value: object) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        return f"{value:.3g}" if abs(value) < 1000 else f"{value:,.0f}"
    return f"{value:,}" if isinstance(value, int) else plain(" ".join(str(value).split()))


def print_table(frame: "pd.DataFrame", most: int | None = None, rest: str = "") -> None:
    """Aligned columns, without those that are empty. `rest` says where the other rows are."""
    from rich.cells import cell_len

    shown = frame.iloc[:most].dropna(axis=1, how="all") if len(frame) else frame
    columns = []
    for name, values in shown.items():
        cells = [plain(str(name)), *map(_cell, values.tolist())]
        width = max(map(cell_len, cells))
        gaps = [" " * (width - cell_len(cell)) for cell in cells]
        pairs = (gaps, cells) if values.dtype.kind in "iuf" else (cells, gaps)
        columns.append([first + second for first, second in zip(*pairs, strict=True)])
    for row in zip(*columns, strict=True):
        print("  ".join(row).rstrip())
    if len(frame) > len(shown):
        print(f"... and {len(frame) - len(shown):,} more{rest}")


def print_result(result: "Result") -> None:
    from langvar.result.findings import findings, is_joint, main_measure, main_pairs

    until = result.summary["until"]
    print()
    print_table(result.slices, _MOST_ROWS, " in tables/slices.csv")
    if until in (None, "distances"):
        print()
        pairs = main_pairs(result).sort_values(main_measure(result), ascending=False)
        printed = ["field_dis_ab", "field_dis_ba"]  # They differ only in their fifth digit.
        file = "fields" if is_joint(result) else "distances"
        print_table(
            pairs.drop(columns=printed, errors="ignore"), _MOST_ROWS, f" in tables/{file}.csv"
        )
        print()
        print(*map(plain, findings(result)), sep="\n")
    print(f"\nTables: {result.location}/tables")
    if until is None:
        print(f"Report: {result.location}/report.html")


def print_csv(frame: "pd.DataFrame") -> None:
    import pyarrow as pa

    from langvar.store.tables import to_csv

    print(to_csv(pa.Table.from_pandas(frame, preserve_index=False)), end="")


def print_word(result: "Result", word: str, neighbours: int, examples: int) -> None:
    from langvar.result.findings import is_joint, is_timed, term_pairs, word_findings

    usage = result.explain(word, neighbours=neighbours, examples=examples)
    print(*map(plain, word_findings(result, word)), sep="\n")
    for name, count, rate, nearest, sentences in usage.itertuples(index=False):
        uses = f" {count:,} uses, {rate:,.1f} per million" if count == count else ""
        print(f"\n{plain(name)}:{uses}")
        if nearest:
            print(f"  nearest: {plain(', '.join(nearest))}")
        for sentence in sentences:
            print(
                textwrap.fill(plain(sentence), 100, initial_indent="  > ", subsequent_indent="    ")
            )
    if len(pairs := term_pairs(result, word)):
        print("\nAs a term, by pair of slices:")
        print_table(pairs, _MOST_ROWS, " in tables/term_pairs.csv")
    if result.summary["until"] is None and is_timed(result) and not is_joint(result):
        print("\nCourse (score against the slice before, and against the first):")
        print_table(result.course(word))


def print_evaluation(scores: "pd.DataFrame") -> None:
    print_table(scores.drop(columns="missing"))
    print("\nlow and high bound a 95% bootstrap interval over the words.")
    missing = scores.drop_duplicates("measure").set_index("measure")["missing"].map(", ".join)
    for words, measures in missing[missing != ""].groupby(missing, sort=False):
        print(f"Gold words with no {' or '.join(measures.index)}: {plain(words)}")
