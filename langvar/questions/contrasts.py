"""Whether one pair differs more than another: for whole slices, or for a target."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from langvar.errors import LangvarError
from langvar.measure.estimates import NormalEstimate, shift_difference
from langvar.measure.shift import Shift
from langvar.uses.regrouping import Side

Pair = Sequence[Side]


def contrast(first: Pair, second: Pair, shift_of: Callable[[Side, Side], Shift]) -> pd.DataFrame:
    """One row: `difference, low, high, p`."""
    if any(isinstance(pair, str) or len(pair) != 2 for pair in (first, second)):
        raise LangvarError("A contrast takes two pairs, such as ('a', 'b') and ('a', 'c').")
    if set(map(str, first)) == set(map(str, second)):
        raise LangvarError("Those are one pair twice. Name two different pairs.")
    difference = shift_difference(shift_of(*first), shift_of(*second))
    return pd.DataFrame(columns_of(difference, "difference"))


def columns_of(estimate: NormalEstimate, name: str) -> dict[str, np.ndarray]:
    values = estimate.value, *estimate.interval(), estimate.p()
    names = name, "low", "high", "p"
    return {name: own.ravel().astype(float) for name, own in zip(names, values, strict=True)}
