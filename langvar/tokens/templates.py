"""Families of near-duplicates, such as a bot's template, found in one pass over a slice.

Documents come in random order. Each is compared with at most one earlier *original*, which
MinHash proposes, and is either a copy of that or an original itself. Only the originals of the
first few million tokens are remembered. They are a random sample, so any family that is large
enough to sway a result is among them, and memory stays bounded.
"""

from typing import Any

import numpy as np

from langvar.hashing import rekey
from langvar.jit import aligned_zeros, kernel, read_only, step
from langvar.tokens import SHORT_DOCUMENT
from langvar.tokens.intrinsics import (
    BUCKET,
    LANES,
    equal_low_bytes,
    first_free_or_same,
    lower,
    prefetch,
)

#: A copy has this share of its tokens, and of its original's, in runs of three that both have.
SHARED = 0.6
REMEMBERED_TOKENS, _MOST_ENTERED = 8_000_000, 500_000
#: The low bits of a slot in the table of bands number an original; the rest are the band's hash.
_ORIGINAL = np.uint64((1 << 20) - 1)
#: Hashes of a document's pairs of words. Two of them make a band, which finds an original.
_HASHES = LANES
#: An original is worth comparing with if so many hashes agree.
_AGREEING = 4
#: So many copies lend their bands to their original, so that later ones find it more surely.
_LENDERS = 50
#: A document is signed so many turns early, which gives what it needs time to come from memory.
_AHEAD = 8
#: A short document's runs of three get a sparse table, since a clash costs more than clearing it.
_FEWEST_SLOTS = 512
_MIXERS = rekey(np.arange(_HASHES, dtype=np.uint64), 0).astype(np.uint32) | np.uint32(1)
_ODD = np.uint64(0x9E3779B97F4A7C15)


class Families:
    """For a slice of at most so many `tokens` and `documents`, whose ids index `word_hashes`."""

    def __init__(self, word_hashes: np.ndarray, tokens: int, documents: int) -> None:
        most = min(documents, _MOST_ENTERED) + 1
        self._word_hashes = read_only(word_hashes, np.uint64)
        #: The originals, and the documents whose bands have been entered.
        self._counts = np.zeros(2, np.int64)
        # Originals are numbered from 1. Original n is `_text[_ends[n - 1]:_ends[n]]`.
        self._text = np.empty(min(tokens, REMEMBERED_TOKENS), np.int32)
        self._ends, self._copies = np.zeros(most + 1, np.int64), np.zeros(most + 1, np.int64)
        self._signatures = np.empty((most + 1, _HASHES), np.uint8)
        # A document's bands would fill one bucket, which is one line of the cache.
        self._bands = aligned_zeros(most * 3 // 2, BUCKET, np.uint64).reshape(-1)

    def copies(self, ids: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """Which of these runs of `ids` are copies. Documents come in key order, each once."""
        longest = int((stops - starts).max())
        is_copy = np.zeros(len(starts), np.bool_)
        _sort_out(
            read_only(ids, np.int32),
            (starts, stops),
            self._word_hashes,
            is_copy,
            (self._counts, self._text, self._ends, self._signatures, self._copies, self._bands),
            (
                aligned_zeros(_AHEAD, _HASHES, np.uint32),
                np.empty(max(8 << longest.bit_length(), _FEWEST_SLOTS), np.uint64),
            ),
        )
        return is_copy

    def largest(self) -> tuple[int, np.ndarray]:
        """The documents in the largest family, and the token ids of its original."""
        number = int(self._copies[1:].argmax()) + 1
        return int(self._copies[number]) + 1, self._text[
            self._ends[number - 1] : self._ends[number]
        ]


@kernel
def _sort_out(ids: Any, bounds: Any, hashes: Any, is_copy: Any, memory: Any, scratch: Any) -> None:
    """Mark the copies and remember the others."""
    counts, text, ends, signatures, copies, bands = memory
    originals, entered = counts[0], counts[1]
    (starts, stops), (waiting, triples) = bounds, scratch
    guess = 0
    for later in range(len(is_copy) + _AHEAD - 1):
        if later < len(is_copy) and stops[later] - starts[later] >= SHORT_DOCUMENT:
            _sign(ids, starts[later], stops[later], hashes, waiting[later % _AHEAD], bands)
        guess = _fetch_ahead(waiting, later, guess, memory)
        document = later - _AHEAD + 1
        if document < 0 or stops[document] - starts[document] < SHORT_DOCUMENT:
            continue
        start, stop, signature = starts[document], stops[document], waiting[document % _AHEAD]
        found = _likeliest(signature, bands, signatures)
        if found and _is_copy(ids, start, stop, text, ends[found - 1], ends[found], triples):
            is_copy[document] = True
            copies[found] += 1
            if copies[found] <= _LENDERS and entered < _MOST_ENTERED:
                entered += 1
                _enter(signature, bands, found)
        elif entered < _MOST_ENTERED and ends[originals] + stop - start <= len(text):
            originals, entered = originals + 1, entered + 1
            ends[originals] = ends[originals - 1] + stop - start
            for at in range(stop - start):
                text[np.uint64(ends[originals - 1] + at)] = ids[np.uint64(start + at)]
            for lane in range(_HASHES):  # A minimum's high bits are zero, so low ones stand for it.
                signatures[originals, lane] = np.uint8(signature[lane])
            _enter(signature, bands, originals)
    counts[0], counts[1] = originals, entered


@step
def _sign(ids: Any, start: int, stop: int, hashes: Any, signature: Any, bands: Any) -> None:
    for lane in range(_HASHES):
        signature[lane] = 0xFFFFFFFF
    for at in range(start, stop - 1):
        pair = (_hash(ids, at, hashes) * _ODD + _hash(ids, at + 1, hashes)) * _ODD
        lower(signature, _MIXERS, np.uint32(pair >> np.uint64(32)))
    for lane in range(0, _HASHES, 2):
        prefetch(bands, _band(signature, lane, bands)[0])


@step
def _fetch_ahead(waiting: Any, latest: int, guess: int, memory: Any) -> int:
    """Ask early for what three waiting documents will need. Gives the next turn's `guess`.

    This changes no result: a document is looked up anew when its turn comes.
    """
    _, text, ends, signatures, copies, bands = memory
    for lane in range(0, _HASHES, 2):
        original = _original(waiting[(latest - 3) % _AHEAD], lane, bands)
        prefetch(signatures, np.uint64(original * _HASHES))
    for line in range(3):
        prefetch(text, np.uint64(ends[guess] - 1 - 16 * line))
    guess = _likeliest(waiting[(latest - 5) % _AHEAD], bands, signatures)
    prefetch(ends, np.uint64(guess))
    prefetch(copies, np.uint64(guess))
    return guess


@step
def _hash(ids: Any, at: int, hashes: Any) -> Any:
    return hashes[np.uint32(ids[np.uint64(at)])]


@step
def _band(signature: Any, lane: int, bands: Any) -> tuple[Any, Any]:
    """The first bucket to look for a band in, and its hash with all of an original's bits set."""
    mixed = ((np.uint64(signature[lane]) << np.uint64(32)) + signature[lane + 1]) * _ODD
    mixed = (mixed ^ mixed >> np.uint64(32)) * _ODD | _ORIGINAL
    bucket = (mixed >> np.uint64(32)) * np.uint64(len(bands) // BUCKET) >> np.uint64(32)
    return bucket * np.uint64(BUCKET), mixed


@step
def _find_band(signature: Any, lane: int, bands: Any) -> tuple[Any, Any]:
    """The slot that holds a band or is free for it, and the band's hash."""
    bucket, mixed = _band(signature, lane, bands)
    while True:
        slot = first_free_or_same(bands, bucket, _ORIGINAL, mixed)
        if slot < BUCKET:
            return bucket + np.uint64(slot), mixed ^ _ORIGINAL
        bucket = (bucket + np.uint64(BUCKET)) % np.uint64(len(bands))


@step
def _enter(signature: Any, bands: Any, original: int) -> None:
    for lane in range(0, _HASHES, 2):
        slot, band = _find_band(signature, lane, bands)
        bands[slot] |= (band | np.uint64(original)) * np.uint64(bands[slot] == 0)


@step
def _original(signature: Any, lane: int, bands: Any) -> Any:
    """The one that has this band, or 0."""
    return np.int64(bands[_find_band(signature, lane, bands)[0]] & _ORIGINAL)


@step
def _likeliest(signature: Any, bands: Any, signatures: Any) -> int:
    """Of the originals that share a band, the one that agrees most. 0 if none agrees enough."""
    best, most = 0, _AGREEING - 1
    for lane in range(0, _HASHES, 2):  # No branch: the processor could not foresee which.
        original = _original(signature, lane, bands)
        agreeing = equal_low_bytes(signature, signatures[np.uint64(original)]) * (original > 0)
        best, most = best + (agreeing > most) * (original - best), max(agreeing, most)
    return best


@step
def _is_copy(
    ids: Any, start: int, stop: int, text: Any, first: int, last: int, triples: Any
) -> bool:
    """Whether `ids[start:stop]` is a copy of `text[first:last]`."""
    needed = SHARED * max(stop - start, last - first)
    if min(stop - start, last - first) < needed:
        return False
    size = _FEWEST_SLOTS
    while size < 2 * (last - first):
        size *= 2
    for slot in range(size):
        triples[slot] = 0
    for at in range(first, last - 2):
        triple = _triple(text, at)
        triples[_slot_of(triple, triples, size)] = triple
    shared, counted = 0, start
    for at in range(start, stop - 2):
        if triples[_slot_of(_triple(ids, at), triples, size)]:
            shared += at + 3 - max(at, counted)
            counted = at + 3
    return shared >= needed


@step
def _triple(ids: Any, at: int) -> Any:
    """A hash of the three words at `at`. It is never 0."""
    first, second = np.uint64(ids[np.uint64(at)]), np.uint64(ids[np.uint64(at + 1)])
    third = np.uint64(ids[np.uint64(at + 2)])
    return ((first * _ODD + second) * _ODD + third) * _ODD | np.uint64(1)


@step
def _slot_of(triple: Any, triples: Any, size: int) -> Any:
    """The slot that holds a triple or is free for it."""
    slot = triple >> np.uint64(32) & np.uint64(size - 1)
    while min(triples[slot], triples[slot] ^ triple):  # Neither free nor the same.
        slot = slot + np.uint64(1) & np.uint64(size - 1)
    return slot
