"""Handing whole units to halves and to control slices, at random but in equal amounts of text.

Units come in bins, by their hashes. `tokens` has a row for each slice and a column for each bin.
"""

import numpy as np

#: The most that one unit may give of a sample: this share, or so many times an even share.
LARGEST_SHARE, _TIMES_EVEN = 0.05, 3
#: Control halves are balanced until they are this close to their size.
_CLOSE_ENOUGH = 0.005
_SWEEPS = 3


def capped(tokens: np.ndarray) -> np.ndarray:
    """One slice's tokens by bin, with no bin over its largest share of what remains.

    >>> capped(np.array([9000] + [10] * 95)).max().item()
    50
    """
    share = max(LARGEST_SHARE, _TIMES_EVEN / np.count_nonzero(tokens))
    ordered = np.sort(tokens)[::-1]
    rest, over = np.cumsum(ordered[::-1])[::-1], 0
    while ordered[over] > (cap := share * rest[over] / (1 - share * over)):
        over += 1
    return np.minimum(tokens, int(cap + 1e-6)) if over else tokens


def sides(tokens: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The half, 0 or 1, of each bin: the same in all these slices, and even in each.

    Bins change sides, one or two at a time, while that helps. The smallest slices count most,
    because a large one has text to spare.
    """
    totals = tokens.sum(axis=1)
    weighted = tokens / (totals - 0.95 * totals.min())[:, None]
    signs = random.choice([-1.0, 1.0], tokens.shape[1])
    products = weighted.T @ weighted
    while True:
        alone = np.diag(products) - signs * (products @ signs)
        together = alone[:, None] + alone + 2 * np.outer(signs, signs) * products
        np.fill_diagonal(together, alone)
        best = np.unravel_index(together.argmin(), together.shape)
        if together[best] > -1e-12:
            return (signs > 0).astype(int)
        signs[np.unique(best)] *= -1


def control_halves(
    tokens: np.ndarray, side: np.ndarray, controls: int, random: np.random.Generator
) -> np.ndarray:
    """For each slice and bin, 2 * its control slice + its side, or -1 if it goes to none.

    Each bin moves the labels of all the slices round by a number of its own. So a control slice
    has as many units as a real one, and a unit that writes in every slice is in every control
    slice too, on its usual side.
    """
    slices, bins = tokens.shape
    half = tokens.sum() / slices / 2
    sources = (np.arange(controls) - np.arange(slices)[:, None]) % slices  # By turn and control.

    def loads(at: int) -> np.ndarray:
        """What each turn of a bin would give to each control half."""
        given, own_side = tokens[sources, at], side[sources, at]
        return np.stack([given * (1 - own_side), given * own_side], axis=2).reshape(slices, -1)

    turns: np.ndarray = random.integers(0, slices, (bins,))
    excess = np.sum([loads(at)[turns[at]] for at in range(bins)], axis=0) - half
    for at in np.tile(random.permutation(bins), _SWEEPS):
        if np.abs(excess).max() <= _CLOSE_ENOUGH * half:
            break
        choices = excess + loads(at) - loads(at)[turns[at]]
        turns[at] = np.square(choices).sum(axis=1).argmin()
        excess = choices[turns[at]]
    control = (np.arange(slices)[:, None] + turns) % slices
    return np.where(control < controls, 2 * control + side, -1)
