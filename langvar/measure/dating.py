"""When a word changed, from its scores in pairs of slices that are in time order."""

from typing import NamedTuple

import numpy as np

from langvar.measure.totals import Totals

#: Twice the log likelihood ratio that tells two cuts apart at 95%, and that which makes a step
#: worth its one more parameter (Akaike's criterion).
_TOLD_APART, _WORTH_A_STEP = 3.84, 2.0
#: A date needs a step of so many units of score, and so many pairs: that is three slices.
_LEAST_STEP, _FEWEST_PAIRS = 0.5, 3


class Dates(NamedTuple):
    """By word. Slices are given by number, and each is the first with the new use."""

    best: np.ndarray
    earliest: np.ndarray
    latest: np.ndarray
    step: np.ndarray
    is_supported: np.ndarray


def dates(totals: Totals) -> Dates:
    """Fit one step to each word's scores: high in the pairs that span a cut, low in the others.

    One more pair, of score 0, is counted among the others. Pairs that share a slice are not
    independent, so fits are compared as if there were one observation a slice. The range has
    every cut that cannot be told from the best. Of equal cuts, the best is the slice in which the
    word is next seen.
    """
    pairs, total = totals.sums.pairs, totals.sums.sums[0]
    across, spanning = np.cumsum(totals.spans.steps, axis=0).transpose(1, 0, 2)
    others = pairs - spanning + 1
    step = across / np.maximum(spanning, 1) - (total - across) / others
    spread = totals.spans.squared_scores - total**2 / (pairs + 1)
    explained = np.square(np.maximum(step, 0)) * spanning * others / (pairs + 1)
    slices = (1 + np.sqrt(1 + 8 * pairs)) / 2
    gain = -slices * np.log(np.maximum(1 - explained / np.maximum(spread, 1e-12), 1e-9))

    def last(rows: np.ndarray) -> np.ndarray:
        return len(rows) - 1 - rows[::-1].argmax(axis=0)

    most = gain.max(axis=0)
    best, fitting = last(gain >= most - 1e-9), gain > most - _TOLD_APART
    best_step = step[best, np.arange(len(best))]
    is_supported = (most >= _WORTH_A_STEP) & (best_step >= _LEAST_STEP) & (pairs >= _FEWEST_PAIRS)
    return Dates(best, fitting.argmax(axis=0), last(fitting), best_step, is_supported)
