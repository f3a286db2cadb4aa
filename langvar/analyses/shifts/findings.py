"""The shifts in plain sentences, and as the report lists them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from langvar.analyses.rankings import (
    Ranking,
    function_words,
    most_stable,
    passes,
    word_findings,
)
from langvar.analyses.record import Nearest, WordAccount
from langvar.analyses.shifts import by_variable, queries
from langvar.analyses.shifts.columns import SHIFT, VARIABLES_TABLE
from langvar.analyses.shifts.usage import NEIGHBOURS
from langvar.analyses.through_time import time_findings
from langvar.analyses.wording import counted, figure, fixed, q_value
from langvar.measure.shift_means import FEWEST_FOLDS
from langvar.measure.sign_flips import P_LEVEL
from langvar.store.stored_run import StoredRun
from langvar.uses.corpus import Corpus
from langvar.uses.state import state_of


def findings(run: StoredRun) -> list[str]:
    pairs = run.table("slice_shifts").dropna(subset="shift")
    if pairs.empty:
        return []
    state = state_of(run)
    when = dict(zip(state.names, state.times or (), strict=False))
    timed = pairs.assign(value=pairs["shift"], differs=pairs["p"] < P_LEVEL)
    return [
        *_of_slices(run, pairs),
        *time_findings(timed, when, "Shift"),
        *(by_variable.findings(run, pairs) or _of_words(run)),
    ]


def _of_slices(run: StoredRun, pairs: pd.DataFrame) -> list[str]:
    if len(pairs) == 1:
        pair = pairs.iloc[0]
        verdict = f", which is {'more' if pair['p'] < P_LEVEL else 'no more'} than chance, "
        verdict = (verdict + counted(run)) * pd.notna(pair["p"])
        return [f"The shift between them is {_estimate(pair)}{verdict}."]
    if (pairs := pairs.dropna()).empty:
        return []
    slices = len({*pairs["a"], *pairs["b"]})
    return [
        f"{(pairs['p'] < P_LEVEL).sum():,} of the {len(pairs):,} pairs of {slices:,} slices differ "
        f"(p < {P_LEVEL}, {counted(run)}); about 5% would by chance."
    ]


def _estimate(row: pd.Series, written: Callable[[float], str] = figure) -> str:
    if pd.isna(row["low"]):
        return written(row["shift"])
    # An end just above zero must not be rounded to it.
    low = figure(row["low"]) if 0 < row["low"] < 0.005 else written(row["low"])
    return f"{written(row['shift'])} (95% interval {low} to {written(row['high'])})"


def with_dates(run: StoredRun, words: pd.DataFrame) -> pd.DataFrame:
    if words.empty or state_of(run).times is None:
        return words
    return words.join(run.table("shift_dates").set_index("word"), on="word")


def _with_pairs(words: pd.DataFrame) -> pd.DataFrame:
    return words.assign(pairs=words["slices"] * (words["slices"] - 1) // 2)


def _of_words(run: StoredRun) -> list[str]:
    words = run.table("shifts")
    if words.empty:
        return ["No word is frequent enough in two slices to have a shift (see shifts.min_count)."]
    return word_findings(words, counted(run), "shift")


def _needs(run: StoredRun) -> str:
    state = state_of(run)
    numerals = "" if state.rule.numerals else "; a numeral or lone letter also shifts.numerals=true"
    return (
        f"{state.rule.least(state.tokens):,} uses in two or more slices where "
        f"{FEWEST_FOLDS} units or more use it{numerals}"
    )


def standing(
    run: StoredRun, ranking: pd.DataFrame, dates: pd.DataFrame, word: str, noun: str
) -> list[str]:
    """Sentences on its place among the words or the phrases; none if it has no place."""
    sentences = []
    for rank, row in ranking[ranking["word"] == word].iterrows():
        q = f" q {q_value(row['q'])}, {counted(run)}," if pd.notna(row["q"]) else ""
        sentences.append(
            f"{word}: shift {_estimate(row, fixed)},{q} from {row['count']:,} uses in "
            f"{row['slices']:,} slices; number {rank + 1:,} of {len(ranking):,} {noun}."
        )
        if q and not passes(row):
            sentences.append(f"Among so many {noun}, that could be chance.")
        elif row["slices"] > 2:
            sentences.append(f"It shifts most between {row['a']} and {row['b']}.")
    for _, at, first, last in dates[dates["word"] == word].itertuples(index=False):
        others = "" if first == last else f" Any of {first} to {last} fits."
        sentences.append(f"Its use changed in {at}.{others}")
    return sentences


def explain(run: StoredRun, word: str) -> WordAccount:
    sentences = standing(run, run.table("shifts"), run.table("shift_dates"), word, "words")
    sentences = sentences or [f"{word} is not ranked by shift. That takes {_needs(run)}."]
    if word in state_of(run).pieces:
        sentences.append("Its rank leaves out the uses in which a hyphen joins it to another word.")
    if (course := queries.course(run, word)) is None:
        return WordAccount(sentences)
    heading = "Course (shift from the slice before; and from the first, with its interval)"
    return WordAccount(sentences, {heading: course})


def courses(usage_rows: Nearest, run: StoredRun, words: Sequence[str]) -> pd.DataFrame:
    rows = usage_rows(run, words, NEIGHBOURS, False).drop_columns(["count", "neighbours"])
    return rows.to_pandas().rename(columns={"shift": "from_first"})


def rankings(run: StoredRun) -> list[Ranking]:
    """By each of two variables within the levels of the other, and over all the slices."""
    words = run.table("shifts")
    if len(state_of(run).names) == 2:
        pairs = words.rename(columns={"shift": "value"})
        pairs = pairs[["a", "b", "word", "value", "low", "high", "q"]]
    else:
        pairs = queries.pair_leaders(run)
    of_words = partial(courses, queries.usage_rows, run) if Corpus(run).timelines else None
    overall = replace(ranking_of(run, with_dates(run, words)), pairs=pairs, courses=of_words)
    found = []
    if VARIABLES_TABLE.name in run.catalog.outputs["shifts"].tables:
        by_name = dict(list(run.table(VARIABLES_TABLE.name).groupby("variable")))
        for one, other in zip(run.variables, run.variables[::-1], strict=True):
            if one.name in by_name:
                ranking = ranking_of(run, by_name[one.name].drop(columns="variable"))
                heading = f"Which words differ by {one.name}, within each {other.name}?"
                found.append(
                    replace(ranking, label=f"By {one.name}", heading=heading, variable=one.name)
                )
    return [*found, overall]


def ranking_of(run: StoredRun, words: pd.DataFrame) -> Ranking:
    words, skipped = _with_pairs(words), function_words(words)
    has_intervals = words["low"].notna().any()
    order = "the low end of its 95% interval" if has_intervals else "a rough lower bound"
    return Ranking(
        label="Shifts",
        noun="word",
        heading="Which words are used differently?",
        measures=(SHIFT,),
        table=words.drop(columns=["p", "slices", "count"]).reset_index(drop=True),
        stable=most_stable(
            words, "high" if has_intervals else "shift", words.nlargest(skipped, "count")["word"]
        ),
        note=f"{SHIFT.meaning} Words are in order of {order}.",
        stable_note="The words whose interval ends lowest, among those that the most slices have, "
        f"without the {skipped} most frequent or any that has a date of change.",
        needs=_needs(run),
    )
