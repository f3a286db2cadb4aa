"""Cutting a line of a concordance out of a text as written, or out of its tokens."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar import columns
from langvar.tokens import BREAK
from langvar.tokens.gather import copy_runs, take_runs
from langvar.tokens.settings import Tokenizer
from langvar.tokens.tokenizer import tokenize
from langvar.uses.matching import Matches

SIDES = ("left", "match", "right")
#: The tokens on each side of a use.
_REACH = 15
#: A line's parts grow to the nearest white space, to take in punctuation, if it is this near.
_MOST_GROWTH = 30
#: Emoji and the words of unspaced scripts end a part as white space does.
_NEEDS_NO_SPACE = r"^[\p{So}\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"


def of_tokens(
    words: pa.Array, ids: np.ndarray, offsets: np.ndarray, found: Matches
) -> dict[str, pa.Array]:
    edges = _edges(found.starts, found.stops, offsets[found.rows], offsets[found.rows + 1])
    parts, space = {}, pa.scalar(" ", words.type)
    for side, starts, stops in zip(SIDES, edges, edges[1:], strict=False):
        runs = np.column_stack([starts, np.maximum(stops, starts)]).ravel()
        own, bounds = take_runs(ids, runs, np.arange(0, len(runs), 2))
        parts[side] = pc.binary_join(pa.LargeListArray.from_arrays(bounds, words.take(own)), space)
    return parts


class WrittenText:
    """Some documents, with single spaces, and the places of their tokens."""

    def __init__(self, documents: pa.Array, tokenizer: Tokenizer) -> None:
        apart = pc.ascii_split_whitespace(pc.replace_substring(documents, BREAK, f" {BREAK} "))
        spaced = pc.binary_join(apart, pa.scalar(" ", documents.type))
        self.tokens, self._data = tokenize(spaced, tokenizer), columns.bytes_of(spaced)
        self._bounds = columns.bounds_of(spaced)
        spaces = np.concatenate([[-1], np.flatnonzero(self._data == 32), [len(self._data)]])
        is_unspaced = columns.integers(pc.match_substring_regex(self.tokens.words, _NEEDS_NO_SPACE))
        own = self.tokens.places[is_unspaced[self.tokens.ids] > 0].ravel()
        #: Where a part may start, and where it may stop.
        self._starts, self._stops = (np.sort(np.append(at, own)) for at in (spaces + 1, spaces))
        #: The tokens before each document, and before the end.
        firsts = self.tokens.documents.searchsorted(np.arange(len(documents) + 1))
        self.before = self.tokens.offsets[firsts]

    def lines(
        self, owners: np.ndarray, starts: np.ndarray, stops: np.ndarray, is_exact: bool = False
    ) -> dict[str, pa.Array]:
        """For uses in these documents, from and up to these tokens of the whole."""
        first, start, stop, last = _edges(
            starts, stops, self.before[owners], self.before[owners + 1]
        )
        places = self.tokens.places
        edges = [self._grown(places[at, 0], owners, False) for at in (first, start)]
        edges += [self._grown(places[at - 1, 1], owners, True) for at in (stop, last)]
        if is_exact:
            edges[1:3] = places[start, 0].astype(np.int64), places[stop - 1, 1].astype(np.int64)
        parts = {}
        for side, start, stop in zip(SIDES, edges, edges[1:], strict=False):
            sizes = np.maximum(stop - start, 0)
            data = np.empty(sizes.sum(), np.uint8)
            text = columns.from_bytes(data, copy_runs(self._data, start, sizes, data))
            text = pc.replace_substring(text, BREAK, "…")
            parts[side] = text if is_exact else pc.utf8_trim_whitespace(text)
        return parts

    def _grown(self, places: np.ndarray, owners: np.ndarray, forwards: bool) -> np.ndarray:
        places = places.astype(np.int64)
        if forwards:
            edges = self._stops[self._stops.searchsorted(places)]
        else:
            edges = self._starts[self._starts.searchsorted(places, "right") - 1]
        edges = edges.clip(self._bounds[owners], self._bounds[owners + 1])
        return np.where(np.abs(edges - places) <= _MOST_GROWTH, edges, places)


def _edges(
    starts: np.ndarray, stops: np.ndarray, firsts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, ...]:
    return (
        np.maximum(starts - _REACH, firsts),
        starts,
        stops,
        np.maximum(np.minimum(stops + _REACH, ends), stops),
    )
