"""word2vec's two random choices: which tokens to skip, and which words serve as noise."""

from typing import Any

import numpy as np

from langvar.jit import inline, kernel

_ONE = 1 << 31  # Probabilities are compared as 31-bit integers.


@inline
def advance(state: Any) -> Any:
    """The next state of Knuth's 64-bit linear congruential generator. Use its high bits."""
    return state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@inline
def below(state: Any, limit: Any) -> Any:
    """An integer in [0, limit) from a state's high 32 bits."""
    return np.int64((state >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32))


@inline
def draw(state: Any, noise: Any) -> Any:
    """A row from an alias table. The bits under those that pick the slot toss its coin."""
    slot = below(state, noise.shape[0])
    coin = np.int64(state >> np.uint64(8) & np.uint64(0xFFFFFF)) << 7
    alias = np.int64(noise[slot, 1])
    return slot if coin < noise[slot, 0] else alias


def alias_table(weights: np.ndarray) -> np.ndarray:
    """Walker's table for `draw`: each slot's chance of keeping its own row, and its other row.

    Light slots are filled in turn from the heavy ones. A heavy slot that this leaves short is
    filled from the next heavy one. Running sums find both without a loop.
    """
    share = weights * (len(weights) / weights.sum())
    keep, alias = np.ones(len(share)), np.arange(len(share))
    light, heavy = np.flatnonzero(share < 1), np.flatnonzero(share >= 1)
    if len(light) and len(heavy):
        needed = np.concatenate([[0], np.cumsum(1 - share[light])])
        spare = np.cumsum(share[heavy] - 1)
        keep[light] = share[light]
        alias[light] = heavy[np.searchsorted(spare, needed[:-1], "right").clip(max=len(heavy) - 1)]
        given = needed[np.searchsorted(needed, spare[:-1]).clip(max=len(light))]
        keep[heavy[:-1]] = 1 - (given - spare[:-1])
        alias[heavy[:-1]] = heavy[1:]
    return np.column_stack([keep.clip(0, 1) * _ONE, alias]).astype(np.uint32)


def thinning_table(counts: np.ndarray, ids: np.ndarray, sample: float) -> np.ndarray:
    """For each token id, its chance of being kept (gensim's formula) and its row."""
    ratio = sample * counts[ids].sum() / counts[ids]
    chance = np.minimum(np.sqrt(ratio) + ratio, 1) if sample else np.ones(len(ids))
    table = np.zeros((len(counts), 2), np.uint32)
    table[ids] = np.column_stack([chance * _ONE, np.arange(len(ids))])
    return table


@kernel
def thin(tokens: Any, offsets: Any, table: Any, state: Any, rows: Any, ends: Any) -> None:
    """Write the rows of the tokens that are kept, and where each passage now ends."""
    kept = 0
    for passage in range(len(ends)):
        for at in range(offsets[passage], offsets[passage + 1]):
            state = advance(state)
            token = np.uint32(tokens[at])
            rows[kept] = table[token, 1]
            kept += np.int64(state >> np.uint64(33)) < table[token, 0]
        ends[passage] = kept
