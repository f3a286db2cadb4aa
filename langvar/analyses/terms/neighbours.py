"""Measuring some terms in every slice. Neighbours are searched for a block of terms at a time."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar.measure import terms as measures
from langvar.measure.anchor import unit_rows
from langvar.runtime.worker import cancellable
from langvar.store.folder import Folder
from langvar.store.models import ModelReader, StoredModel
from langvar.tokens.passages import unify

#: Weights that are held at once, over terms, slices and candidate words.
_BLOCK_VALUES = 8_000_000
_NEAREST, _NEAREST_COUNT = 10, 5


@dataclass(frozen=True)
class TermShare:
    """Some of the terms of one set of slices."""

    models: list[StoredModel]
    #: Whether each slice's terms are rows of their own in one shared matrix.
    localized: bool
    terms: list[str]
    rows: range
    k: int


@dataclass
class Measured:
    """Arrays by term and slice. A term without a vector in a slice has a count of 0 there."""

    counts: np.ndarray
    jaccard: np.ndarray
    cosine: np.ndarray
    nearest: np.ndarray
    vectors: np.ndarray
    #: The paper's sim, from each term in each slice to each slice.
    similarity: np.ndarray


class _TermSpace:
    """The slices' vectors, and the columns in which their neighbours are compared.

    A column is a word. In the localized model, a term has a column for each slice, and every
    column is a candidate for every slice, as in the paper.
    """

    def __init__(self, folder: Folder, share: TermShare) -> None:
        readers = [ModelReader(folder, model) for model in share.models]
        self.words = [reader.words() for reader in readers]
        self.counts = [reader.counts() for reader in readers]
        self.vectors = [unit_rows(reader.vectors()).astype(np.float32) for reader in readers]
        terms = pa.array(share.terms, pa.large_string())
        #: Each term's row in each slice, or -1.
        self.rows = np.array([pc.index_in(terms, own).fill_null(-1) for own in self.words]).T
        union, self.columns = unify(self.words)
        self.size = len(union)
        self.joint: np.ndarray | None = None
        if share.localized:
            self._localize([model.tokens for model in share.models])

    def _localize(self, tokens: list[int]) -> None:
        first, shares, fields = self.size, [], []
        for field, rows in enumerate(self.rows.T):
            rows = rows[rows >= 0]
            self.columns[field] = self.columns[field].copy()
            self.columns[field][rows] = self.size + np.arange(len(rows))
            self.size += len(rows)
            shares.append(self.counts[field][rows] / tokens[field])
            fields.append(np.full(len(rows), field))
        self.tagged = slice(first, self.size)
        self.shares, self.fields = np.concatenate(shares), np.concatenate(fields)
        self.joint = np.zeros((self.size, self.vectors[0].shape[1]), np.float32)
        for columns, vectors in zip(self.columns, self.vectors, strict=True):
            self.joint[columns] = vectors
        self.unused = ~self.joint.any(axis=1)

    def cosines(self, field: int, rows: np.ndarray) -> np.ndarray:
        """From these rows of a slice to every column; −inf to themselves and to no candidate."""
        vectors, columns = self.vectors[field], self.columns[field]
        if self.joint is None:
            cosines = np.full((len(rows), self.size), -np.inf, np.float32)
            cosines[:, columns] = vectors[rows] @ vectors.T
        else:
            cosines = vectors[rows] @ self.joint.T
            cosines[:, self.unused] = -np.inf
        cosines[np.arange(len(rows)), columns[rows]] = -np.inf
        return cosines

    def nearest(self, field: int, cosines: np.ndarray) -> list[str]:
        """For each row, the nearest of the words that the slice itself uses a few times."""
        frequent = max(int((self.counts[field] >= _NEAREST_COUNT).sum()), 1)
        own = cosines[:, self.columns[field][:frequent]]
        count = min(_NEAREST, frequent - 1)
        top = np.argpartition(-own, count)[:, :count]
        top = np.take_along_axis(top, np.argsort(-np.take_along_axis(own, top, 1)), 1)
        return [", ".join(self.words[field].take(row).to_pylist()) for row in top]


def measure(folder: Folder, share: TermShare) -> Measured:
    space, slices = _TermSpace(folder, share), len(share.models)
    rows = space.rows[share.rows]
    step = max(_BLOCK_VALUES // (slices * space.size), 1)
    starts = cancellable()(range(0, len(rows), step))
    return joined([_block(space, rows[start : start + step], share.k) for start in starts])


def joined(shares: list[Measured]) -> Measured:
    return Measured(*map(np.concatenate, zip(*(vars(one).values() for one in shares), strict=True)))


def _block(space: _TermSpace, rows: np.ndarray, k: int) -> Measured:
    terms, slices = rows.shape
    weights = np.zeros((terms, slices, space.size), np.float32)
    vectors = np.zeros((terms, slices, space.vectors[0].shape[1]), np.float32)
    counts, nearest = np.zeros(rows.shape, np.int64), np.full(rows.shape, "", object)
    similarity = np.zeros((terms, slices, slices))
    for field in range(slices):
        has = rows[:, field] >= 0
        own = rows[has, field]
        cosines = space.cosines(field, own)
        near = measures.neighbourhoods(cosines, k)
        weights[has, field] = np.where(near, np.maximum(cosines, 0), 0)
        vectors[has, field], counts[has, field] = (
            space.vectors[field][own],
            space.counts[field][own],
        )
        nearest[has, field] = space.nearest(field, cosines)
        if space.joint is not None:
            tagged = space.tagged
            similarity[has, field] = space.shares[
                space.columns[field][own] - tagged.start, None
            ] * (
                measures.field_similarities(
                    cosines[:, tagged], near[:, tagged], space.shares, space.fields, slices
                )
            )
    jaccard = np.array([measures.jaccard_distances(term) for term in weights])
    cosine = 1 - vectors.astype(np.float64) @ vectors.transpose(0, 2, 1)
    return Measured(counts, jaccard, cosine, nearest, vectors, similarity)
