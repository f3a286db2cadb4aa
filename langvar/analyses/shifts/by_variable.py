"""What a run with two variables found about each, with the other held still."""

import pandas as pd

from langvar.analyses.rankings import word_findings
from langvar.analyses.shifts.columns import VARIABLES_TABLE
from langvar.analyses.wording import counted, figure
from langvar.measure.sign_flips import P_LEVEL
from langvar.read.slicing.variables import Variable, group_and_time
from langvar.store.stored_run import StoredRun
from langvar.uses.comparisons import gaps_between, sharing


def findings(run: StoredRun, pairs: pd.DataFrame) -> list[str]:
    """`pairs` are the rows of `slice_shifts` that have a value."""
    found = []
    for variable, other in zip(run.variables, run.variables[::-1], strict=True):
        own = sharing(pairs, other)
        if len(own):
            p = own["p"].dropna()
            verdict = f"{(p < P_LEVEL).sum():,} of {len(p):,} pairs differ ({counted(run)}), and "
            found.append(
                f"By {variable.name}, within each {other.name}: {verdict if len(p) else ''}the "
                f"median shift is {figure(own['shift'].median())}."
            )
            words = run.table(VARIABLES_TABLE.name)
            words = words[words["variable"] == variable.name]
            for sentence in word_findings(words, counted(run), "shift") if len(words) else []:
                found.append(f"By {variable.name}, {sentence[0].lower()}{sentence[1:]}")
    if both := group_and_time(run.variables):
        found += _gap_over_time(run, pairs.dropna(), *both)
    return found


def _gap_over_time(
    run: StoredRun, pairs: pd.DataFrame, group: Variable, time: Variable
) -> list[str]:
    """Between the two largest groups."""
    tokens = pd.Series({text.name: text.tokens for text in run.catalog.slices})
    largest = tokens.groupby(group.level_of).sum().nlargest(2).index
    gaps = gaps_between(pairs, group, time, *largest)
    if len(gaps) < 2:
        return []
    first, last = (
        f"{figure(row['shift'])} ({figure(row['low'])} to {figure(row['high'])}) in "
        + time.level_of[row["a"]]
        for row in (gaps.iloc[0], gaps.iloc[-1])
    )
    return [f"The shift between {largest[0]} and {largest[1]} was {first}, and {last}."]
