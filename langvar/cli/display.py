"""Results on standard output."""

import re
import sys
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    import pandas as pd

    from langvar.result.questions import Questions
    from langvar.store.stored_run import StoredRun

WIDTH, _MOST_ROWS = 100, 20
_NEVER_WRAP = 10_000
_CSV_ROWS = 20_000


def plain(text: str) -> str:
    """Text from a corpus, with nothing left in it that a terminal would obey."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def wrapped(text: str) -> list[str]:
    """Lines that go on are indented."""
    return textwrap.wrap(plain(text), WIDTH, subsequent_indent="  ", break_on_hyphens=False)


def _formatted(column: str, value: object) -> str:
    """No number has an exponent."""
    from langvar.analyses.wording import figure, q_value

    if value is None or str(value) == "<NA>" or value != value:
        return ""
    if isinstance(value, float):
        if column in ("p", "q"):
            return q_value(value)
        return figure(value) if abs(value) < 1000 else f"{value:,.0f}"
    return f"{value:,}" if isinstance(value, int) else plain(" ".join(str(value).split()))


def print_table(frame: "pd.DataFrame", most: int | None = None, rest: str = "") -> None:
    """Aligned columns, without those that are empty. `rest` says where the other rows are."""
    from rich.console import Console
    from rich.table import Table

    shown = frame.iloc[:most].dropna(axis=1, how="all") if len(frame) else frame
    table = Table(box=None, pad_edge=False)
    for name, values in shown.items():
        table.add_column(
            plain(str(name)), justify="right" if values.dtype.kind in "iuf" else "left"
        )
    for row in shown.itertuples(index=False):
        table.add_row(*map(_formatted, shown.columns, row))
    Console(width=_NEVER_WRAP, markup=False, emoji=False, highlight=False).print(table)
    if len(frame) > len(shown):
        print(f"... and {len(frame) - len(shown):,} more{rest}")


def print_ranking(
    words: "pd.DataFrame", top: int, any_pairs: bool = True, any_word: bool = True
) -> "pd.DataFrame":
    """Print the first rows, each with its rank in the whole table, and give them."""
    from langvar.analyses import rankings
    from langvar.uses.vocabulary import is_ordinary

    is_plain, is_wide = is_ordinary(words["word"]), rankings.widely_used(words)
    words = words.reset_index(drop=True)
    words.insert(0, "rank", words.index + 1)
    shown = words[(any_word | is_plain) & (any_pairs | is_wide)]
    if "changed_from" in shown:
        dates = [rankings.date_range(row) for _, row in shown[:top].iterrows()]
        shown = shown.drop(columns=["changed_from", "changed_to"])
        shown["changed_at"] = [date or None for date in dates] + [None] * (len(shown) - len(dates))
    print_table(shown, top, "; see --top and --csv")
    if left_out := len(words) - len(shown):
        kinds = ["numerals and lone letters"] * (not any_word) + ["words of few slices"] * (
            not any_pairs
        )
        print(f"Left out: {left_out:,} {', and '.join(kinds)}. --all shows them.")
    return shown[:top]


def print_verdict(unit: str, words: "pd.DataFrame", file: TextIO | None = None) -> None:
    """What a table's p and q counted, and whether they leave all its words to chance."""
    from langvar.analyses.rankings import none_passes, rule_of

    if none_passes(words):
        verdict = f"by more than chance ({rule_of(words)}, counted by {unit})"
        print(
            plain(f"None of these words differs {verdict}, so their order may be noise."), file=file
        )
    elif words["q"].notna().any():
        print(plain(f"Chance is counted by {unit}."), file=file)


def print_rows(table: "pd.DataFrame", top: int, as_csv: bool) -> None:
    if as_csv:
        print_csv(table)
    else:
        print_table(table, top, "; see --top and --csv")


def print_csv(frames: "pd.DataFrame | Iterator[pd.DataFrame]") -> None:
    import pyarrow as pa

    from langvar.store.tables import to_csv

    # As bytes, since Windows would add a return to each line's end, and choose its own encoding.
    sys.stdout.flush()
    for number, frame in enumerate(frames if isinstance(frames, Iterator) else [frames]):
        table = pa.Table.from_pandas(frame, preserve_index=False)
        for start in range(0, max(len(table), 1), _CSV_ROWS):
            rows = table[start : start + _CSV_ROWS]
            sys.stdout.buffer.write(to_csv(rows, has_header=number == start == 0).encode())


def print_word(
    result: "Questions", run: "StoredRun", word: str, neighbours: int, examples: int
) -> None:
    from langvar.analyses.record import WordAccount
    from langvar.result.findings import word_account
    from langvar.result.result import Result

    usage = result.explain(word, neighbours=neighbours, examples=examples)
    account = word_account(run, word) if isinstance(result, Result) else WordAccount()
    print(*map(plain, account.sentences), sep="\n")
    for name, count, rate, nearest, sentences, seen in usage.itertuples(index=False):
        uses = f" {count:,} uses, {rate:,.1f} per million" if count == count else ""
        if seen == seen != count:
            uses += f"; the nearest words come from {seen:,.0f} of them"
        print(f"\n{plain(name)}:{uses}")
        if nearest:
            print(f"  nearest: {plain(', '.join(nearest))}")
        for sentence in sentences:
            print(
                textwrap.fill(
                    plain(sentence), WIDTH, initial_indent="  > ", subsequent_indent="    "
                )
            )
    for heading, table in account.tables.items():
        print(f"\n{heading}:")
        print_table(table, None if "slice" in table else _MOST_ROWS, " in the run's tables")


def print_evaluation(scores: "pd.DataFrame") -> None:
    print_table(scores.drop(columns="missing"))
    print("\nlow and high bound a 95% bootstrap interval over the words.")
    missing = scores.drop_duplicates("measure").set_index("measure")["missing"].map(", ".join)
    for words, measures in missing[missing != ""].groupby(missing, sort=False):
        print(f"Gold words with no {' or '.join(measures.index)}: {plain(words)}")
