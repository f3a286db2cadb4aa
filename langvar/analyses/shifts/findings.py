"""The shifts in plain sentences, and as the report lists them."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from langvar.analyses.rankings import P_LEVEL, Q_LEVEL, Ranking, word_findings
from langvar.analyses.record import Nearest, WordAccount
from langvar.analyses.shifts import by_variable, queries
from langvar.analyses.shifts.columns import SHIFT
from langvar.measure.shift_means import FEWEST_FOLDS
from langvar.store.stored_run import StoredRun

_STABLE_ROWS = 500
#: The most frequent words are stable in any corpus. This many stand in for a list of stop words.
_FUNCTION_WORDS = 100
#: Below this Spearman's correlation, two measures put the pairs of slices in different orders.
_SAME_ORDER = 0.7


def findings(run: StoredRun) -> list[str]:
    pairs = run.table("slice_shifts").dropna()
    if pairs.empty:
        return []
    return [
        _of_slices(pairs),
        *_beside_divergence(run, pairs),
        *_of_words(run),
        *by_variable.findings(run, pairs),
    ]


def _of_slices(pairs: pd.DataFrame) -> str:
    if len(pairs) == 1:
        pair = pairs.iloc[0]
        verdict = "more" if pair["p"] < P_LEVEL else "no more"
        return f"The shift between them is {_estimate(pair)}, which is {verdict} than chance."
    slices = len({*pairs["a"], *pairs["b"]})
    return (
        f"By shift, {(pairs['p'] < P_LEVEL).sum():,} of the {len(pairs):,} pairs of {slices:,} "
        f"slices differ (p < {P_LEVEL}); about 5% would if nothing differed."
    )


def _estimate(row: pd.Series) -> str:
    return f"{row['shift']:.2g} (95% interval {row['low']:.2g} to {row['high']:.2g})"


def _beside_divergence(run: StoredRun, pairs: pd.DataFrame) -> list[str]:
    """Says so only where the two measures disagree."""
    if "distances" not in run.catalog.outputs:
        return []
    both = pairs.merge(run.table("distances"), on=["a", "b"]).dropna(subset="chance")
    by_shift, by_divergence = both["p"] < P_LEVEL, both["divergence"] > both["chance"]
    found = []
    # Each measure is wrong about one pair in twenty when nothing differs.
    if (by_shift != by_divergence).sum() > 2 * P_LEVEL * len(both):
        alone = (by_shift & ~by_divergence).sum(), (by_divergence & ~by_shift).sum()
        found.append(
            f"Shift and divergence disagree: of {len(both):,} compared, only shift finds a "
            f"difference in {alone[0]:,}, and only divergence in {alone[1]:,}. Shift reads all "
            "the text and follows topics; divergence reads samples of equal size."
        )
    sure = both[by_shift & by_divergence]
    if min(sure["shift"].nunique(), sure["divergence"].nunique()) >= 6:
        rho = np.corrcoef(sure["shift"].rank(), sure["divergence"].rank())[0, 1]
        if rho < _SAME_ORDER:
            found.append(f"Shift and divergence order the pairs differently (Spearman {rho:.2f}).")
    return found


def pairs_among(
    run: StoredRun, a: str | None, b: str | None, within: Sequence[str] | None
) -> pd.DataFrame:
    """The rows of `slice_shifts` for a pair, for a group, or all of them."""
    names = run.choose(queries.state_of(run).names, a, b, within)
    pairs = run.table("slice_shifts")
    return pairs if names is None else pairs[pairs["a"].isin(names) & pairs["b"].isin(names)]


def with_dates(run: StoredRun, words: pd.DataFrame) -> pd.DataFrame:
    if words.empty or queries.state_of(run).times is None:
        return words
    return words.join(run.table("shift_dates").set_index("word"), on="word")


def _with_pairs(words: pd.DataFrame) -> pd.DataFrame:
    return words.assign(pairs=words["slices"] * (words["slices"] - 1) // 2)


def _of_words(run: StoredRun) -> list[str]:
    words = run.table("shifts")
    if words.empty:
        return ["No word is frequent enough in two slices to have a shift (see shifts.min_count)."]
    return word_findings(words, "shift")


def explain(run: StoredRun, word: str) -> WordAccount:
    words, state, sentences = run.table("shifts"), queries.state_of(run), []
    for rank, row in words[words["word"] == word].iterrows():
        sentences.append(
            f"{word}: shift {_estimate(row)}, q {row['q']:.2g}, from {row['count']:,} uses in "
            f"{row['slices']:,} slices; number {rank + 1:,} of {len(words):,} words."
        )
        if row["q"] > Q_LEVEL:
            sentences.append("That is no more than chance.")
        elif row["slices"] > 2:
            sentences.append(f"It shifts most between {row['a']} and {row['b']}.")
    if not sentences:
        sentences.append(
            f"{word} is not ranked by shift. That takes {state.rule.least(state.tokens):,} uses, "
            f"and {FEWEST_FOLDS} units or more in each of two slices. Numerals and lone letters "
            "also take shifts.numerals=true."
        )
    dates = run.table("shift_dates")
    for _, at, first, last in dates[dates["word"] == word].itertuples(index=False):
        others = "" if first == last else f" Any of {first} to {last} fits."
        sentences.append(f"Its use changed in {at}.{others}")
    if (course := queries.course(run, word)) is None:
        return WordAccount(sentences)
    heading = "Course (shift from the slice before; and from the first, with its interval)"
    return WordAccount(sentences, {heading: course})


def nearest(run: StoredRun, words: Sequence[str], count: int, may_scan: bool) -> Nearest:
    """The words that are nearest to a word's mean context in each slice."""
    names = queries.state_of(run).names
    if may_scan:
        rows = pd.concat(queries.usage(run, word, count).assign(word=word) for word in words)
    else:
        rows = queries.stored_usage(run, words)
        rows["slice"] = pd.Index(names)[rows["slice"].astype(int)]
    found: Nearest = {name: {} for name in names}
    for name, word, near, uses in rows[["slice", "word", "neighbours", "count"]].to_numpy():
        if uses:
            found[name][word] = list(near[:count]), int(uses)
    return found


def _courses(run: StoredRun, words: Sequence[str]) -> dict[str, pd.DataFrame]:
    names, columns = queries.state_of(run).names, ["from_previous", "from_first", "low", "high"]
    found = queries.stored_courses(run, words)
    return {word: pd.DataFrame(rows.T, names, columns) for word, rows in found.items()}


def ranking(run: StoredRun) -> Ranking:
    state, words = queries.state_of(run), with_dates(run, _with_pairs(run.table("shifts")))
    skipped = min(_FUNCTION_WORDS, len(words) // 5)
    others = words.drop(words["count"].nlargest(skipped).index)
    everywhere = others[others["slices"] == others["slices"].max()]
    if len(state.names) == 2:
        pairs = words.rename(columns={"shift": "value"})[["a", "b", "word", "value", "q"]].head(20)
    else:
        pairs = queries.pair_leaders(run).assign(q=np.nan)
    return Ranking(
        noun="word",
        heading="Which words are used differently?",
        measures=(SHIFT,),
        table=words.drop(columns=["p", "slices", "count"]),
        stable=everywhere.sort_values("high", kind="stable")["word"][:_STABLE_ROWS].tolist(),
        note=f"{SHIFT.meaning} Words are in order of the low end of its 95% interval.",
        stable_note="The words whose interval ends lowest, among those that the most slices have, "
        f"without the {skipped} most frequent.",
        pairs=pairs,
        courses=None if state.times is None else partial(_courses, run),
    )
