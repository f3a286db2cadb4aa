"""What the user means by two names: two slices, or two levels of one of the run's two variables.

Levels are always compared within the levels of the other variable, so that an era is not mistaken
for a party.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from langvar.errors import LangvarError, listing, suggest
from langvar.measure.shift_means import Means
from langvar.measure.strata import adjusted
from langvar.read.slicing.variables import Variable
from langvar.uses.corpus import Corpus


@dataclass(frozen=True)
class Comparison:
    #: The slices or levels that are compared.
    sides: list[str]
    #: The slices behind them, with each one's side and stratum as numbers.
    slices: list[str]
    side_of: np.ndarray
    stratum_of: np.ndarray
    #: The variable whose levels are the strata. None if the sides are slices.
    within: str | None = None

    def of_sides(self, means: Means) -> Means:
        """From means of shape (words, `slices`) to (words, `sides`)."""
        if self.within is None:
            return means
        sides = np.broadcast_to(self.side_of, means.weight.shape)
        strata = np.broadcast_to(self.stratum_of, means.weight.shape)
        return adjusted(means, sides, strata, len(self.sides))

    def of_entries(
        self, means: Means, slices: np.ndarray, uses: np.ndarray
    ) -> tuple[Means, np.ndarray, np.ndarray]:
        """The same where each word has some slices of its own. All three then go by side."""
        words, sides = np.arange(len(slices))[:, None], self.side_of[slices]
        is_used = np.zeros((len(slices), len(self.sides)), bool)
        is_used[words, sides] = True
        count = max(int(is_used.sum(axis=1).max()), 2)
        places = (np.cumsum(is_used, axis=1) - 1)[words, sides]
        totals = np.zeros((len(slices), count), np.int64)
        np.add.at(totals, (words, places), uses * (means.weight > 0))
        own_sides = np.argsort(~is_used, axis=1, kind="stable")[:, :count]
        return adjusted(means, places, self.stratum_of[slices], count), own_sides, totals


def of_slices(names: list[str]) -> Comparison:
    return Comparison(names, names, np.arange(len(names)), np.zeros(len(names), np.int64))


def of_levels(
    variable: Variable, other: Variable, sides: list[str], names: list[str]
) -> Comparison:
    """Those of the slices `names` that have one of these levels."""
    side = {level: number for number, level in enumerate(sides)}
    stratum = {level: number for number, level in enumerate(other.levels)}
    slices = [name for name in names if variable.level_of[name] in side]
    side_of = np.array([side[variable.level_of[name]] for name in slices], np.int64)
    stratum_of = np.array([stratum[other.level_of[name]] for name in slices], np.int64)
    return Comparison(sides, slices, side_of, stratum_of, other.name)


def of_each_variable(variables: list[Variable], names: list[str]) -> dict[str, Comparison]:
    """By its name: all the levels of each variable that has two or more."""
    return {
        one.name: of_levels(one, other, one.levels, names)
        for one, other in zip(variables, variables[::-1], strict=True)
        if len(one.levels) > 1
    }


def compared_and_controlled(corpus: Corpus, control_for: str) -> tuple[Variable, Variable]:
    """The run's two variables, with the one that is named second."""
    if not corpus.variables:
        by = corpus.by[0].name
        raise LangvarError(
            f"Controlling for {control_for!r} takes two variables, and these slices are by {by} "
            f"alone. Give --by {by},{control_for}."
        )
    first, second = corpus.variables
    for compared, controlled in (first, second), (second, first):
        if controlled.name.casefold() == str(control_for).strip().casefold():
            return compared, controlled
    raise LangvarError(
        f"There is no variable {control_for!r}. Control for {first.name} or {second.name}, "
        "or put that field in --by."
    )


def are_levels(corpus: Corpus, *given: object) -> bool:
    """Whether names are meant as levels of one of two variables, and not as slices."""
    slices = {*corpus.texts, *corpus.run.summary.set_aside}
    return bool(corpus.variables) and not slices.issuperset(map(str, given))


def between(
    corpus: Corpus, names: list[str], a: object, b: object, control_for: str | None = None
) -> Comparison:
    """Two of the slices `names`, or two levels, in the order given."""
    if a is None or b is None or str(a) == str(b):
        raise LangvarError("Name two different slices.")
    if not are_levels(corpus, a, b):
        return of_slices([corpus.slice_name(one, names) for one in (a, b)])
    variable, other = variable_with(corpus, [str(a), str(b)], control_for)
    comparison = of_levels(variable, other, [str(a), str(b)], names)
    if np.bincount(comparison.stratum_of, minlength=1).max() < 2:
        raise LangvarError(
            f"No {other.name} has enough text from both {a} and {b}, so the two cannot be told "
            f"apart from it. Use wider levels of {other.name}, or name two slices."
        )
    return comparison


def variable_with(
    corpus: Corpus, levels: list[str], control_for: str | None = None
) -> tuple[Variable, Variable]:
    """The variable that has all these levels, and the other."""
    first, second = (
        compared_and_controlled(corpus, control_for) if control_for else corpus.variables
    )
    orders = [(first, second)] if control_for else [(first, second), (second, first)]
    fitting = [order for order in orders if set(levels) <= set(order[0].levels)]
    if len(fitting) == 2:
        raise LangvarError(
            f"Both {first.name} and {second.name} have {listing(levels)}. Name the one to control "
            "for, or give whole names of slices."
        )
    if fitting:
        return fitting[0]
    known = [*first.levels, *second.levels, *first.level_of]
    unknown = [level for level in levels if level not in known]
    problem = f"There is no {unknown[0]!r}.{suggest(unknown[0], known)} " if unknown else ""
    choices = [f"of {one.name} ({listing(one.levels)})" for one, _ in orders]
    raise LangvarError(
        f"{problem}Name slices, such as {next(iter(first.level_of))}, or levels "
        f"{' or '.join(choices)}."
    )


def slices_named(
    corpus: Corpus, names: list[str], given: object, control_for: str | None = None
) -> list[str]:
    """One of the slices `names`, or all those of a level."""
    if not are_levels(corpus, given):
        return [corpus.slice_name(given, names)]
    variable, other = variable_with(corpus, [str(given)], control_for)
    return of_levels(variable, other, [str(given)], names).slices


def sharing(pairs: pd.DataFrame, variable: Variable) -> pd.DataFrame:
    """The rows of a table of pairs whose two slices have the same level of this variable."""
    return pairs[pairs["a"].map(variable.level_of) == pairs["b"].map(variable.level_of)]


def gaps_between(
    pairs: pd.DataFrame, variable: Variable, other: Variable, a: str, b: str
) -> pd.DataFrame:
    """The rows that set two levels against each other, one for each level of `other`."""
    own = sharing(pairs, other)
    return own[own[["a", "b"]].map(variable.level_of.get).isin([a, b]).all(axis=1)]


def described(corpus: Corpus, comparison: Comparison) -> dict[str, Any]:
    """For the `attrs` of a table: its `sides`, the variable that they are `within`, its `unit`."""
    return {"sides": comparison.sides, "within": comparison.within, "unit": corpus.unit}
