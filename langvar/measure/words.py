"""How differently two models use each word."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from langvar.measure.anchor import centred_rows, precision_for
from langvar.measure.procrustes import rotation

NEIGHBOURS = 100
_BLOCK_CELLS, _CACHED_CELLS = 4_000_000, 200_000
#: Stands for a loss of zero in a logarithm.
_TINY = 1e-12
#: The most rounding error in a loss, in units of the last place of its terms.
_ROUNDING = 16


@dataclass(frozen=True)
class CentredModel:
    """One model's centred rows, for the anchors and for the words to be scored."""

    anchors: np.ndarray
    #: The words' vectors are these `rows` of `vectors`, so that an anchor is held only once.
    vectors: np.ndarray
    rows: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray, anchors: np.ndarray, words: np.ndarray) -> "CentredModel":
        """From a model's vectors, and the row numbers of the anchors and the words in it."""
        places = np.full(len(vectors), -1)
        places[anchors] = np.arange(len(anchors))
        others = words[places[words] < 0]
        places[others] = len(anchors) + np.arange(len(others))
        held = vectors.take(np.concatenate([anchors, others]), axis=0)
        held = centred_rows(held, slice(len(anchors)), precision_for(len(anchors), held.shape[1]))
        return cls(held[: len(anchors)], held, places[words])

    @property
    def words(self) -> np.ndarray:
        return self.words_at(slice(None))

    def words_at(self, numbers: np.ndarray | slice) -> np.ndarray:
        """The vectors of some of the words."""
        return self.vectors.take(self.rows[numbers], axis=0)

    @cached_property
    def own(self) -> np.ndarray:
        """eAeᵀ for each word."""
        everything = np.arange(len(self.rows))
        return _crossed(self, self, (everything, everything))

    @cached_property
    def nearest(self) -> np.ndarray:
        """Each word's nearest anchors, itself apart, in no order."""
        count = min(NEIGHBOURS, max(len(self.anchors) // 4, 1))
        nearest = np.empty((len(self.rows), count), np.int32)
        step = max(_BLOCK_CELLS // len(self.anchors), 1)
        for start in range(0, len(self.rows), step):
            block = slice(start, start + step)
            cosines = self.words_at(block) @ self.anchors.T
            own = np.flatnonzero(self.rows[block] < len(self.anchors))
            cosines[own, self.rows[block][own]] = -np.inf
            nearest[block] = np.argpartition(cosines, -count)[:, -count:]
        return nearest


#: Row numbers of the same words in two spaces.
Rows = tuple[np.ndarray, np.ndarray]


def _crossed(a: CentredModel, b: CentredModel, rows: Rows) -> np.ndarray:
    """eCfᵀ for each word, for so few at a time that their vectors stay in the cache."""
    product = a.anchors.T @ b.anchors
    found, step = np.empty(len(rows[0]), product.dtype), _CACHED_CELLS // max(product.shape) + 1
    for start in range(0, len(found), step):
        some = slice(start, start + step)
        found[some] = np.vecdot(a.words_at(rows[0][some]) @ product, b.words_at(rows[1][some]))
    return found


def squared_loss(a: CentredModel, b: CentredModel, rows: Rows) -> np.ndarray:
    """‖eEᵀ − fFᵀ‖² for each word, as eAeᵀ + fBfᵀ − 2eCfᵀ."""
    crossed = _crossed(a, b, rows)
    own = np.add(a.own[rows[0]], b.own[rows[1]], dtype=np.float64)
    loss = own - 2 * crossed
    return np.where(loss > _ROUNDING * np.finfo(crossed.dtype).eps * own, loss, 0)


@dataclass(frozen=True)
class HalfModels:
    """A slice's two half models, kept so that one product compares them with another's two."""

    #: A word's eEᵀ here is the mean of those in the halves.
    mean: CentredModel
    #: Each word's squared loss between the halves.
    within: np.ndarray

    @classmethod
    def of(cls, first: CentredModel, second: CentredModel) -> "HalfModels":
        anchors = np.hstack([first.anchors, second.anchors])
        everything = np.arange(len(first.rows))
        mean = CentredModel(anchors, np.hstack([first.words, second.words]) / 2, everything)
        return cls(mean, squared_loss(first, second, (everything, everything)))


def half_losses(a: HalfModels, b: HalfModels, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Each word's mean squared loss between halves of different slices, and of one slice."""
    within = (a.within[rows[0]] + b.within[rows[1]]) / 2
    return squared_loss(a.mean, b.mean, rows) + within / 2, within


def procrustes_distance(a: CentredModel, b: CentredModel, rows: Rows) -> np.ndarray:
    """1 − cosine, once b's anchors are rotated onto a's."""
    rotated = b.words_at(rows[1]) @ rotation(a.anchors.T @ b.anchors)
    return 1 - np.vecdot(a.words_at(rows[0]), rotated)


def neighbour_distance(a: CentredModel, b: CentredModel, rows: Rows) -> np.ndarray:
    """The share of a word's nearest anchors in one space that are not among them in the other."""
    both = np.sort(np.hstack([a.nearest[rows[0]], b.nearest[rows[1]]]))
    return 1 - (both[:, 1:] == both[:, :-1]).sum(axis=1) / a.nearest.shape[1]


def log_loss(squared: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(squared, _TINY))


def evidence(main: np.ndarray, across: np.ndarray, within: np.ndarray) -> np.ndarray:
    """A word's change against its own noise, on a log scale, from three squared losses.

    `main` is between the main models, `across` is the mean between halves of different slices,
    and `within` the mean between halves of one slice. `within` is itself noisy, so it counts for
    three quarters; the rest of the correction comes from words of like frequency.
    """
    return (log_loss(main) + log_loss(across)) / 2 - 0.75 * log_loss(within)
