"""How often a target is used, with an interval that allows for who used it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from langvar.analyses.comparisons import of_levels
from langvar.hypotheses.uses import SliceUses
from langvar.measure.rates import rates
from langvar.measure.strata import stratum_effects
from langvar.read.slicing.variables import Variable


def by_slice(uses: Mapping[str, SliceUses]) -> pd.DataFrame:
    return _table(list(uses), *_by_fold(uses), [own.units for own in uses.values()])


def by_level(uses: Mapping[str, SliceUses], variable: Variable, other: Variable) -> pd.DataFrame:
    """A level's rate is what it would be with the whole run's mix of the other variable."""
    levels, (counts, tokens) = (
        of_levels(variable, other, variable.levels, list(uses)),
        _by_fold(uses),
    )
    cells = counts.sum(axis=1), tokens.sum(axis=1), levels.side_of, levels.stratum_of
    member = levels.side_of == np.arange(len(levels.sides))[:, None]
    hashes = pd.Series([own.unit_hashes for own in uses.values()]).groupby(levels.side_of)
    units = [len(np.unique(np.concatenate(own.tolist()))) for _, own in hashes]
    return _table(levels.sides, member @ counts, (member * stratum_effects(*cells)) @ tokens, units)


def _by_fold(uses: Mapping[str, SliceUses]) -> tuple[np.ndarray, np.ndarray]:
    counts, tokens = zip(*((own.counts, own.tokens) for own in uses.values()), strict=True)
    return np.array(counts), np.array(tokens)


def _table(
    names: list[str], counts: np.ndarray, tokens: np.ndarray, units: list[int]
) -> pd.DataFrame:
    rate, low, high = 1e6 * np.array(rates(counts, tokens))
    count = counts.sum(axis=1).astype(np.int64)
    return pd.DataFrame(
        {
            "slice": names,
            "count": count,
            "units": units,
            "per_million": rate,
            "low": low,
            "high": high,
        }
    )
