"""Which senses were gained or lost, and when."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from langvar.measure.shares import Shares
from langvar.measure.sign_flips import P_LEVEL

#: A share must grow by so much, and to so many times what it was.
_LEAST_GROWTH, _LEAST_RATIO = 0.1, 2


class ShareChange(NamedTuple):
    sense: int
    #: Slices: where the share started, where it ended, and where it was first past halfway.
    start: int
    end: int
    halfway: int


def gains(shares: Shares) -> np.ndarray:
    """(senses, slices, slices): whether the second slice has clearly more of it than the first.

    That is the pooled test of two proportions, with Bonferroni's correction for all of them.
    """
    from scipy.special import ndtri  # Slow to import.

    share, uses = shares.share.T, shares.effective_uses.T
    before, after, uses_before, uses_after = (
        *(share[:, :, None], share[:, None]),
        *(uses[:, :, None], uses[:, None]),
    )
    pooled = (before * uses_before + after * uses_after) / (uses_before + uses_after)
    error = np.sqrt(pooled * (1 - pooled) * (1 / uses_before + 1 / uses_after))
    tested = np.isfinite(uses[0]).sum()
    needed = -ndtri(P_LEVEL / max(tested * (tested - 1) * (len(share) - 1), 1)) * error
    return (after - before >= np.maximum(needed, _LEAST_GROWTH)) & (after >= _LEAST_RATIO * before)


def through_time(shares: Shares, gained: np.ndarray, line: Sequence[int]) -> list[ShareChange]:
    """Each rise and each fall along slices in time order, from one turning point to the next."""
    found = []
    for sense, rises in enumerate(gained):
        share, low, high = (values[:, sense] for values in shares[:3])
        slices = [number for number in line if np.isfinite(low[number])]
        #: The slices since the last turning point, and the way that the share went to reach it.
        since: list[int] = []
        turns: list[int] = []
        is_rising = None
        for now in slices:
            below = [one for one in since if rises[one, now]] if not is_rising else []
            above = [one for one in since if rises[now, one]] if is_rising is not False else []
            if below or above:
                is_rising = bool(below)
                start = min(below, key=high.item) if below else max(above, key=low.item)
                turns, since = [*(turns or [start]), now], []
            elif turns and (
                low[now] > low[turns[-1]] if is_rising else high[now] < high[turns[-1]]
            ):
                turns[-1], since = now, []
            since.append(now)
        for start, end in pairwise(turns):
            between = slices[slices.index(start) : slices.index(end) + 1]
            # The cut that leaves fewest slices on the wrong side of halfway.
            past = (share[between] - (share[start] + share[end]) / 2) * (share[end] - share[start])
            halfway = between[np.cumsum(np.sign(past[:-1])).argmin() + 1]
            found.append(ShareChange(sense, start, end, halfway))
    return found


def widest(shares: Shares, gained: np.ndarray) -> list[ShareChange]:
    """For slices in no order: each sense's surest gain from one of them to another, if any."""
    found = []
    for sense in np.flatnonzero(gained.any(axis=(1, 2))).tolist():
        gaps = shares.low[None, :, sense] - shares.high[:, None, sense]
        start, end = divmod(int(np.where(gained[sense], gaps, -np.inf).argmax()), len(gaps))
        found.append(ShareChange(sense, start, end, end))
    return found
