"""What a run with two variables found about each, with the other held still."""

import pandas as pd

from langvar.analyses.rankings import P_LEVEL, word_findings
from langvar.analyses.shifts.columns import VARIABLES_TABLE
from langvar.read.slicing.variables import Variable, group_and_time
from langvar.store.stored_run import StoredRun


def findings(run: StoredRun, pairs: pd.DataFrame) -> list[str]:
    """`pairs` are the rows of `slice_shifts` that have a value."""
    found = []
    for variable, other in zip(run.variables, run.variables[::-1], strict=True):
        own = sharing(pairs, other)
        if len(own):
            found.append(
                f"By {variable.name}, within each {other.name}: {(own['p'] < P_LEVEL).sum():,} of "
                f"{len(own):,} pairs differ, and the median shift is {own['shift'].median():.2g}."
            )
            words = run.table(VARIABLES_TABLE.name)
            words = words[words["variable"] == variable.name]
            found += word_findings(words, f"shift by {variable.name}") if len(words) else []
    if both := group_and_time(run.variables):
        found += _gap_over_time(run, pairs, *both)
    return found


def sharing(pairs: pd.DataFrame, variable: Variable) -> pd.DataFrame:
    """The pairs whose slices have the same level of this variable."""
    return pairs[pairs["a"].map(variable.level_of) == pairs["b"].map(variable.level_of)]


def _gap_over_time(
    run: StoredRun, pairs: pd.DataFrame, group: Variable, time: Variable
) -> list[str]:
    """Between the two largest groups."""
    tokens = pd.Series({text.name: text.tokens for text in run.catalog.slices})
    largest = tokens.groupby(group.level_of).sum().nlargest(2).index
    gaps = sharing(pairs, time)
    gaps = gaps[gaps[["a", "b"]].map(group.level_of.get).isin(largest).all(axis=1)]
    if len(gaps) < 2:
        return []
    first, last = (
        f"{row['shift']:.2g} ({row['low']:.2g} to {row['high']:.2g}) in {time.level_of[row['a']]}"
        for row in (gaps.iloc[0], gaps.iloc[-1])
    )
    return [
        f"The shift between {largest[0]} and {largest[1]} was {first}, and {last}. "
        "`langvar contrast` tests whether the two differ."
    ]
