"""Which of a slice's text a model gets. A stored slice has its documents in a random order."""

import numpy as np
from msgspec import Struct

_FULL_RATE = 1 << 15


class Stretch(Struct, frozen=True):
    """Of the text cut into lengths of `size` tokens, `count` of them from number `first` on."""

    size: int
    first: int = 0
    count: int = 1

    @property
    def tokens(self) -> int:
        return self.size * self.count


class Draw(Struct, frozen=True):
    """The first so many tokens of some bins of units, each thinned to its rate."""

    tokens: int
    packed_rates: bytes

    @classmethod
    def of(cls, tokens: int, rates: np.ndarray) -> "Draw":
        return cls(int(tokens), np.ceil(rates * _FULL_RATE).astype("<u2").tobytes())

    @property
    def rates(self) -> np.ndarray:
        """By bin, from 0 for one that is left out to 1 for one that is whole."""
        return np.frombuffer(self.packed_rates, "<u2") / _FULL_RATE


class ByUnit(Struct, frozen=True):
    """Some draws together. No two have a bin in common."""

    draws: tuple[Draw, ...]

    @property
    def tokens(self) -> int:
        return sum(draw.tokens for draw in self.draws)


Portion = Stretch | ByUnit
