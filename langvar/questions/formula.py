"""From a formula and the values that a target's uses have, to the columns of a design matrix.

formulaic only parses it. Nothing in a formula is run as code.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np
import pandas as pd

from langvar.errors import LangvarError, listing
from langvar.read.slicing.periods import extent
from langvar.read.slicing.times import ABSENT
from langvar.uses.conditions import number
from langvar.uses.selection import Label

_CALL = re.compile(r"""(C|log)\( *`?([^`,()]+?)`? *(?:, *['"]?([^'"()]+)['"]? *)?\)""")
_MOST_COLUMNS = 600
#: A field with this share of numbers among its values is meant to hold numbers.
_MOSTLY = 0.9


@dataclass(frozen=True)
class Covariate:
    field: str
    #: "C", "log" or nothing.
    function: str = ""
    #: For a category: its levels, the reference first. For a number: none.
    levels: tuple[str, ...] = ()
    mean: float = 0
    deviation: float = 1

    @property
    def name(self) -> str:
        return f"log({self.field})" if self.function == "log" else self.field

    @property
    def columns(self) -> list[str]:
        steps = [f"{self.name}[{level} vs {self.levels[0]}]" for level in self.levels[1:]]
        return steps if self.levels else [self.name]

    def as_number(self, value: str) -> float:
        """A date is in years. NaN stands for none."""
        found = number(value)
        if self.field == "date" and (period := extent(value)):
            found = sum(period) / 2
        if found is None or (self.function == "log" and found <= 0):
            return math.nan
        return math.log(found) if self.function == "log" else found

    def encoded(self, values: Sequence[str]) -> np.ndarray:
        """(values, columns), with NaN for a value that is lacking or unknown."""
        if not self.levels:
            return (np.array([*map(self.as_number, values)])[:, None] - self.mean) / self.deviation
        places = pd.Index(self.levels).get_indexer(values)[:, None]
        return np.where(places < 0, np.nan, places == np.arange(1, len(self.levels)))

    def is_numeric(self, values: set[str]) -> bool:
        """Two numbers, such as 0 and 1, are two levels."""
        given = [value for value in values if value.lower() not in ABSENT]
        words = sorted(
            one for one in given if math.isnan(replace(self, function="").as_number(one))
        )
        if (
            words
            and (self.function == "log" or len(words) <= (1 - _MOSTLY) * len(given))
            and self.function != "C"
        ):
            raise LangvarError(
                f"{self.field} is taken for a number, but has {listing([*map(repr, words)], 5)}. "
                f"Leave those out with --where, or write C({self.field}) to take it as categories."
            )
        return self.function == "log" or not (self.function or words or len(given) <= 2)

    def fitted(self, values: pd.Series, weights: np.ndarray, is_numeric: bool) -> "Covariate":
        """For the uses that have every value. The usual reference is the most used level."""
        if values.nunique() < 2:
            raise LangvarError(
                f"All these uses have one {self.field}, so it explains nothing. Leave it out."
            )
        if is_numeric:
            numbers = values.map(self.as_number).to_numpy()
            mean = np.average(numbers, weights=weights)
            deviation = np.average((numbers - mean) ** 2, weights=weights) ** 0.5
            return replace(self, mean=mean, deviation=deviation)
        totals = pd.Series(weights).groupby(values.to_numpy()).sum()
        (reference,) = self.levels or [totals.idxmax()]
        if reference not in totals:
            raise LangvarError(
                f"No use has the {self.field} {reference!r}. They have {listing([*totals.index])}."
            )
        return replace(self, levels=(reference, *totals.index.drop(reference)))


@dataclass(frozen=True)
class RegressionDesign:
    covariates: tuple[Covariate, ...]
    #: Each is some covariates by number, which are multiplied. The first is the intercept.
    terms: tuple[tuple[int, ...], ...]

    @property
    def columns(self) -> list[tuple[str, str]]:
        """Each one's term, and its own name."""
        terms = [[self.covariates[at] for at in term] for term in self.terms]
        return [
            (":".join(one.name for one in term), ":".join(names))
            for term in terms
            for names in product(*(one.columns for one in term))
        ]

    def matrix(self, labels: Sequence[Label]) -> np.ndarray:
        """A row for each combination of the covariates' values."""
        parts = [one.encoded([row[at] for row in labels]) for at, one in enumerate(self.covariates)]
        blocks = []
        for term in self.terms:
            block = np.ones((len(labels), 1))
            for at in term:
                block = np.einsum("ni,nj->nij", block, parts[at]).reshape(len(labels), -1)
            blocks.append(block)
        return np.hstack(blocks)

    def fitted(
        self, values: pd.DataFrame, weights: np.ndarray
    ) -> tuple["RegressionDesign", pd.DataFrame]:
        """From a column for each covariate. Also gives, by name, which rows lack a value."""
        own = [(one, values[at]) for at, one in enumerate(self.covariates)]
        are_numeric = [one.is_numeric(set(column)) for one, column in own]
        lacks = pd.DataFrame(
            {
                one.name: column.map(one.as_number).isna() if is_numeric else column == ""
                for (one, column), is_numeric in zip(own, are_numeric, strict=True)
            }
        )
        if not (kept := ~lacks.any(axis=1).to_numpy()).any():
            raise LangvarError(
                f"No use has a value for all of {listing([*lacks])}. Leave some out."
            )
        covariates = (
            one.fitted(column[kept], weights[kept], is_numeric)
            for (one, column), is_numeric in zip(own, are_numeric, strict=True)
        )
        design = replace(self, covariates=tuple(covariates))
        sizes = [
            math.prod(len(design.covariates[at].columns) for at in term) for term in self.terms
        ]
        if sum(sizes) > _MOST_COLUMNS:
            raise LangvarError(
                f"That formula has {sum(sizes):,} coefficients, and the limit is {_MOST_COLUMNS}. "
                "Leave out a field of many values, or give them wider labels with --join."
            )
        return design, lacks


def parse_formula(formula: str) -> RegressionDesign:
    """An interaction brings its own parts with it.

    >>> design = parse_formula("party:C(year, 2020) + log(age)")
    >>> [one.name for one in design.covariates], design.terms
    (['log(age)', 'party', 'year'], ((), (0,), (1,), (2,), (1, 2)))
    """
    from formulaic import Formula, SimpleFormula  # Slow to import.
    from formulaic.errors import FormulaicError

    try:
        parsed = Formula(formula)
    except SyntaxError:
        raise _unreadable(formula, "A term is not a field, C(field) or log(field).") from None
    except FormulaicError as error:
        raise _unreadable(formula, str(error).partition("\n")[0]) from None
    if not isinstance(parsed, SimpleFormula):
        raise _unreadable(formula, "The target is its left side, so give only what follows the ~.")
    covariates: dict[Covariate, int] = {}
    terms: dict[tuple[int, ...], None] = {(): None}
    for term in parsed:
        factors = [one for one in term.factors if one.eval_method.name != "LITERAL"]
        own = [_covariate(formula, one.expr, one.eval_method.name == "LOOKUP") for one in factors]
        numbers = sorted(covariates.setdefault(one, len(covariates)) for one in own)
        terms |= {
            part: None for size in range(len(own)) for part in combinations(numbers, size + 1)
        }
    if not covariates:
        raise _unreadable(formula, "It names no field.")
    return RegressionDesign(tuple(covariates), tuple(terms))


def _covariate(formula: str, factor: str, is_name: bool) -> Covariate:
    if is_name:
        return Covariate(factor)
    if not (found := _CALL.fullmatch(factor)) or (found[1] == "log" and found[3]):
        raise _unreadable(formula, f"{factor} is not a field, C(field) or log(field).")
    return Covariate(found[2], found[1], (found[3].strip(),) if found[3] else ())


def _unreadable(formula: str, reason: str) -> LangvarError:
    return LangvarError(
        f"Cannot read the formula {formula!r}. {reason} An example: party + C(year) + log(age). "
        "Put `backquotes` around a name with a space or a hyphen."
    )
