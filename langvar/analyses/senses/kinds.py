"""Why a top word shifts: it is a name, it changed its sense, or its topic changed."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from langvar.tokens.marks import CAPITAL, SPACE
from langvar.uses.surroundings import Surroundings

#: Capitals tell names only if this share of the text's words has one. In German all nouns do.
_TELLING_CAPITALS = 0.005, 0.2
#: A sense is a name if this share of its uses inside a sentence has a capital.
_NAME_SHARE = 0.6


class Capitals(NamedTuple):
    """For each sense: its uses inside a sentence that have a capital, and those that have none."""

    written_with: np.ndarray
    written_without: np.ndarray


def capitals_of(uses: Surroundings, senses: np.ndarray, count: int) -> Capitals:
    """`senses` are the uses' classes from 0, of which there are `count`."""
    marks = uses.mark_before
    return Capitals(*(np.bincount(senses[marks == one], None, count) for one in (CAPITAL, SPACE)))


def kind_of(capitals: Capitals, changes: pd.DataFrame, in_all_text: float) -> str | None:
    """`in_all_text` is the share of all tokens that has a capital.

    None if it has not changed its sense, and might be a name.
    """
    knows_names = _TELLING_CAPITALS[0] < in_all_text < _TELLING_CAPITALS[1]

    def is_name(senses: int | slice) -> bool:
        with_capital, without = (counts[senses].sum() for counts in capitals)
        return knows_names and with_capital > _NAME_SHARE * (with_capital + without)

    names = [is_name(sense - 1) for sense in changes["sense"].unique()]
    if any(names) or is_name(slice(None)):
        return "name"
    return "sense" if names else "topic" if knows_names else None
