"""Why a top word shifts: it is a name, it changed its sense, or its topic changed."""

import numpy as np
import pandas as pd

from langvar.tokens.marks import CAPITAL, SPACE
from langvar.uses.surroundings import Surroundings

#: Capitals tell names only if this share of the text's words has one. In German all nouns do.
_TELLING_CAPITALS = 0.005, 0.2
#: A sense is a name if this share of its uses inside a sentence has a capital.
_NAME_SHARE = 0.6


def kind_of(
    uses: Surroundings, senses: np.ndarray, changes: pd.DataFrame, capitals: float
) -> str | None:
    """`senses` are the uses' numbers from 1, and `capitals` the share of all tokens that has one.

    None if it has not changed its sense, and might be a name.
    """
    knows_names = _TELLING_CAPITALS[0] < capitals < _TELLING_CAPITALS[1]

    def is_name(own: np.ndarray) -> bool:
        with_capital, without = ((uses.mark_before[own] == one).sum() for one in (CAPITAL, SPACE))
        return knows_names and with_capital > _NAME_SHARE * (with_capital + without)

    names = [is_name(senses == sense) for sense in changes["sense"].unique()]
    if any(names) or is_name(senses > 0):
        return "name"
    return "sense" if names else "topic" if knows_names else None
