"""A use as numbers, from which its sense can be told."""

import numpy as np

from langvar.embed.context_rows import WIDE_SIZE, frequencies, unit_rows
from langvar.uses.space import Space
from langvar.uses.surroundings import Surroundings
from langvar.uses.windows import STEPS, WEIGHTS, summed

#: The weight of each side's nearest words beside the wide context, and of the second nearest word.
_SIDE_WEIGHT, _SECOND_WEIGHT = 0.8, 0.5
_FAR_WEIGHTS = WEIGHTS * (np.abs(STEPS) > 2)
_RANDOM_WINDOWS = 2000


class UseFeatures:
    """All are measured from what words drawn at random give, so zero is text in general."""

    def __init__(self, space: Space) -> None:
        self._rows = np.ascontiguousarray(space.rows[:, :WIDE_SIZE])
        #: Of length 1. The last is for no word.
        self.vectors = unit_rows(np.vstack([self._rows, np.zeros(WIDE_SIZE, np.float32)]))
        #: Each word's relative frequency.
        self.frequencies = frequencies(space.rows)
        shape, random = (_RANDOM_WINDOWS, len(STEPS)), np.random.default_rng(0)
        drawn = random.choice(len(self._rows), shape, p=self.frequencies)
        self._origin: np.ndarray | float = 0.0
        self._origin = self.whole(Surroundings.of_windows(drawn)).mean(axis=0)

    def whole(self, uses: Surroundings) -> np.ndarray:
        """The wide context, then the two words before, then the two words after."""
        parts = [unit_rows(summed(self._rows, uses.window, WEIGHTS))]
        for side in -1, 1:
            first, second = (self.vectors[uses.beside(side * step)] for step in (1, 2))
            parts.append(_SIDE_WEIGHT * unit_rows(first + _SECOND_WEIGHT * second))
        return np.hstack(parts) - self._origin

    def far(self, uses: Surroundings) -> np.ndarray:
        """The wide context without the two words on each side."""
        assert isinstance(self._origin, np.ndarray)
        return unit_rows(summed(self._rows, uses.window, _FAR_WEIGHTS)) - self._origin[:WIDE_SIZE]
