"""Handing whole units to halves and to control slices, at random but in equal amounts of text.

Units come in bins, by their hashes. `tokens` has a row for each slice and a column for each bin.
"""

from collections.abc import Callable

import numpy as np

#: The most that one unit may give of a sample: this share, or so many times an even share.
LARGEST_SHARE, _TIMES_EVEN = 0.05, 3
_SWEEPS = 3
#: Random divisions are tried in so many rounds of so many.
_ROUNDS, _TRIES = 64, 64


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


def sides(tokens: np.ndarray, half: int, random: np.random.Generator) -> np.ndarray:
    """The half, 0 or 1, of each bin: the same in all these slices, and with `half` tokens in each.

    The first random division that gives every half enough is taken. A little more or less text
    seldom changes which that is, so the models of the other slices stay as they are.
    """
    spare = tokens.sum(axis=1) - 2 * half
    signs = _least_lacking(
        lambda: random.choice([-1.0, 1.0], (_TRIES, tokens.shape[1])),
        lambda tries: np.maximum(np.abs(tries @ tokens.T) - spare, 0).sum(axis=1),
    )
    return (_evened(tokens, spare, signs) > 0).astype(int)


def _evened(tokens: np.ndarray, spare: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """Bins change sides, one or two at a time, while a half lacks text and that helps.

    The smallest slices count most, because a large one has text to spare.
    """
    totals = tokens.sum(axis=1)
    weighted = tokens / (totals - 0.95 * totals.min())[:, None]
    products = weighted.T @ weighted
    while (np.abs(tokens @ signs) > spare).any():
        alone = np.diag(products) - signs * (products @ signs)
        together = alone[:, None] + alone + 2 * np.outer(signs, signs) * products
        np.fill_diagonal(together, alone)
        best = np.unravel_index(together.argmin(), together.shape)
        if together[best] > -1e-12:
            break
        signs[np.unique(best)] *= -1
    return signs


def control_halves(
    tokens: np.ndarray, side: np.ndarray, controls: int, size: int, random: np.random.Generator
) -> np.ndarray:
    """For each slice and bin, 2 * its control slice + its side, or -1 if it goes to none.

    Each bin moves the labels of all the slices round by a number of its own, its turn. So a control
    slice has as many units as a real one, and a unit that writes in every slice is in every control
    slice too, on its usual side. The first turns that give each half `size` are taken.
    """
    slices, bins = tokens.shape
    sources = (np.arange(controls) - np.arange(slices)[:, None]) % slices  # By turn and control.
    by_side = np.stack([tokens * (1 - side), tokens * side], axis=2)

    def loads(turns: np.ndarray, at: np.ndarray) -> np.ndarray:
        """What bins with these turns give to each control half, along a last axis."""
        return by_side[sources[turns], at[..., None]].reshape(*turns.shape, -1)

    def lacking(turns: np.ndarray) -> np.ndarray:
        return np.maximum(size - loads(turns, np.arange(bins)).sum(axis=1), 0).sum(axis=1)

    turns = _least_lacking(lambda: random.integers(0, slices, (_TRIES, bins)), lacking)
    half, given = tokens.sum() / slices / 2, loads(turns, np.arange(bins)).sum(axis=0)
    for at in np.tile(random.permutation(bins), _SWEEPS):
        if given.min() >= size:
            break
        own = loads(np.arange(slices), np.array(at))
        choices = given + own - own[turns[at]]
        turns[at] = np.square(choices - half).sum(axis=1).argmin()
        given = choices[turns[at]]
    control = (np.arange(slices)[:, None] + turns) % slices
    return np.where(control < controls, 2 * control + side, -1)


def _least_lacking(
    draw: Callable[[], np.ndarray], lacking: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Of the rows that `draw` gives, the first that lacks nothing, or else the best of many."""
    least, best = np.inf, np.zeros(0)
    for _ in range(_ROUNDS):
        tries = draw()
        if (own := lacking(tries)).min() < least:
            least, best = own.min(), tries[own.argmin()]
        if least == 0:
            break
    return best
