"""Judging a word among words of like frequency, and against the controls."""

import numpy as np
from msgspec import Struct

#: With fewer control words than this there is no null, and so no q.
_FEWEST_NULL_WORDS = 20
_BANDS, _BAND_WORDS = 12, 50
_MAD_TO_DEVIATION = 1.4826
# The null's upper tail is this share of its words, but at least this many.
_TAIL_SHARE, _TAIL_WORDS = 0.01, 30
_QUANTILES = 200
# Deviations by which all of a pair's words may be raised without that counting for any of them.
_COMMON_SHIFT = 0.5


def frequency(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The log of the harmonic mean of a word's two counts."""
    return np.log(2 / (1 / first + 1 / second))


class Bands(Struct, frozen=True):
    """The median and spread of some value in bands of frequency, interpolated between them."""

    centres: list[float]
    medians: list[float]
    spreads: list[float]

    @classmethod
    def fit(cls, values: np.ndarray, frequencies: np.ndarray) -> "Bands":
        order = np.argsort(frequencies, kind="stable")
        values, frequencies = values[order], frequencies[order]
        edges = _band_edges(len(values))
        centres = frequencies[(edges[:-1] + edges[1:]) // 2]
        medians = _medians(values, edges)
        gaps = np.abs(values - np.interp(frequencies, centres, medians))
        spreads = [_MAD_TO_DEVIATION * gap or 1.0 for gap in _medians(gaps, edges).tolist()]
        return cls(centres.tolist(), medians.tolist(), spreads)

    def standardize(self, values: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
        centred = values - np.interp(frequencies, self.centres, self.medians)
        return centred / np.interp(frequencies, self.centres, self.spreads)


def _band_edges(words: int) -> np.ndarray:
    """Where each band starts among words in order of frequency, and where the last one ends."""
    count = min(max(words // _BAND_WORDS, 1), _BANDS)
    size, larger = divmod(words, count)
    sizes = [size + 1] * larger + [size] * (count - larger)
    # Interpolation is flat beyond the outer centres, so the outer bands are made narrow.
    while sizes[-1] >= 4 * _BAND_WORDS:
        sizes[:1] = -(-sizes[0] // 2), sizes[0] // 2
        sizes[-1:] = -(-sizes[-1] // 2), sizes[-1] // 2
    return np.cumsum([0, *sizes])


def _medians(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Of each band. It runs twice for every pair of slices, so all are sorted in one call."""
    sizes = edges[1:] - edges[:-1]
    bands = np.full((len(sizes), sizes.max()), np.inf)
    bands[np.arange(sizes.max()) < sizes[:, None]] = values
    bands.sort()
    rows = np.arange(len(sizes))
    return (bands[rows, sizes // 2] + bands[rows, (sizes - 1) // 2]) / 2


class Null(Struct, frozen=True):
    """How words score when nothing differs: empirical, with a fitted tail.

    Without the tail no p-value could be under 1 / words, and a lone changed word would be lost.
    """

    bands: Bands
    #: Evenly spaced quantiles, up to where the tail starts.
    quantiles: list[float]
    tail_share: float
    #: The mean excess over that start, and the number of words that it was taken from.
    tail_scale: float
    tail_words: int

    @classmethod
    def fit(cls, values: np.ndarray, frequencies: np.ndarray) -> "Null | None":
        """From the words or terms of control pairs. None if they are too few."""
        if len(values) < _FEWEST_NULL_WORDS:
            return None
        bands = Bands.fit(values, frequencies)
        scores = bands.standardize(values, frequencies)
        share = min(max(_TAIL_SHARE, _TAIL_WORDS / len(scores)), 0.5)
        quantiles = np.quantile(scores, np.linspace(0, 1 - share, _QUANTILES))
        excess = scores[scores >= quantiles[-1]] - quantiles[-1]
        return cls(bands, quantiles.tolist(), share, float(excess.mean()) or 1.0, len(excess))

    def p_values(self, values: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
        """For all the words of one pair."""
        scores = self.bands.standardize(values, frequencies)
        # A model's noise lifts all its words together, and so do a few changed anchors.
        scores = scores - np.clip(np.median(scores), 0, _COMMON_SHIFT)
        body = np.interp(scores, self.quantiles, np.linspace(1, self.tail_share, _QUANTILES))
        # An exponential tail, averaged over the doubt about its scale, is a Lomax tail.
        excess = np.maximum(scores - self.quantiles[-1], 0) / self.tail_scale
        return body * (1 + excess / self.tail_words) ** -self.tail_words


def simes(smallest: np.ndarray, tests: np.ndarray) -> np.ndarray:
    """Each row's p-value that none of its `tests` differs, from the smallest of their p-values.

    Leaving out the larger ones can only raise the result.
    """
    ranks = np.arange(1, smallest.shape[1] + 1)
    return np.minimum((np.sort(smallest) / ranks).min(axis=1) * tests, 1)


def q_values(smallest: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The q of each word or term, from the smallest p-values of its `pairs`, padded with inf."""
    is_tested = np.isfinite(smallest).any(axis=1)
    return benjamini_hochberg(np.where(is_tested, simes(smallest, pairs), np.nan))


def benjamini_hochberg(p_values: np.ndarray) -> np.ndarray:
    """q-values, or NaN where p is. SciPy has this too, but `scipy.stats` takes a second to import.

    >>> benjamini_hochberg(np.array([0.01, 0.5, 0.02])).tolist()
    [0.03, 0.5, 0.03]
    """
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))][::-1]
    q = np.full(len(p_values), np.nan)
    q[order] = np.minimum.accumulate(p_values[order] * len(order) / np.arange(len(order), 0, -1))
    return q
