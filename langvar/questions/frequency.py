"""How often a target is used, with an interval that allows for who used it."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from langvar.measure.rates import rates
from langvar.measure.strata import stratum_effects
from langvar.read.slicing.variables import Variable
from langvar.uses.comparisons import of_levels
from langvar.uses.target_uses import SliceUses


def by_slice(uses: Mapping[str, SliceUses]) -> pd.DataFrame:
    units, is_testable = zip(*((own.units, own.is_testable) for own in uses.values()), strict=True)
    return _table(list(uses), *_by_fold(uses), units, np.array(is_testable))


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
    is_testable = ~(member & ~np.array([own.is_testable for own in uses.values()])).any(axis=1)
    sizes = (member * stratum_effects(*cells)) @ tokens
    return _table(levels.sides, member @ counts, sizes, units, is_testable)


def _by_fold(uses: Mapping[str, SliceUses]) -> tuple[np.ndarray, np.ndarray]:
    counts, tokens = zip(*((own.counts, own.tokens) for own in uses.values()), strict=True)
    return np.array(counts), np.array(tokens)


def _table(
    names: list[str],
    counts: np.ndarray,
    tokens: np.ndarray,
    units: Sequence[int],
    is_testable: np.ndarray,
) -> pd.DataFrame:
    rate, low, high = 1e6 * np.array(rates(counts, tokens))
    low, high = np.where(is_testable, [low, high], np.nan)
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
