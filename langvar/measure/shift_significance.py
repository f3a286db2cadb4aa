"""A word's p, which agrees with its interval and also draws on the adjacent tokens."""

import numpy as np

from langvar.measure.fold_agreement import agreement
from langvar.measure.shift import Shift
from langvar.measure.shift_means import Means
from langvar.measure.sign_flips import P_LEVEL


def p_values(means: Means, shift: Shift) -> np.ndarray:
    """For each word, from its whole contexts and the `shift` of their wide parts.

    The shift's own test decides whether p is under `P_LEVEL`, so p agrees with the interval. Below
    that level, the test that also sees the adjacent tokens may say how far below.
    """
    p = shift.p()
    if len(passing := np.flatnonzero(p < P_LEVEL)):
        statistic, flips = agreement(means.pick(passing))
        p[passing] = np.minimum(flips.upper_tail(statistic), np.sqrt(P_LEVEL * p[passing]))
    return p
