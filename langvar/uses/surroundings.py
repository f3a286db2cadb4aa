"""What stands around each use of a target."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from langvar.embed.context_rows import REACH
from langvar.store.folder import Folder
from langvar.tokens.marks import PUNCTUATION, SPACE
from langvar.uses.listing import Describe
from langvar.uses.matching import Matches
from langvar.uses.scan import StoredPassages
from langvar.uses.space import space_words
from langvar.uses.vocabulary import positions
from langvar.uses.windows import STEPS, windows


class Surroundings(NamedTuple):
    """Each array has a row a use."""

    #: (uses, STEPS): the rows of the words around it in the shared space, or -1.
    window: np.ndarray
    #: What parts it from the token before and from the token after, as in `tokens.marks`.
    mark_before: np.ndarray
    mark_after: np.ndarray
    fold: np.ndarray
    #: How many uses it stands for: 1, but for n-grams.
    weight: np.ndarray

    @classmethod
    def around(cls, part: StoredPassages, found: Matches, rows: np.ndarray) -> "Surroundings":
        """`rows` are those of `Surrounder.rows`."""
        around = windows(part.ids, part.offsets, *found)
        # A word that is used again nearby says nothing of its own sense.
        is_itself = around == part.ids[found.starts, None]
        around[is_itself & (found.stops - found.starts == 1)[:, None]] = -1
        is_last = found.stops >= part.offsets[found.rows + 1]
        return cls(
            rows[around],
            part.marks[found.starts],
            np.where(is_last, PUNCTUATION, part.marks.take(found.stops, mode="clip")),
            part.folds[found.rows].astype(np.uint8),
            part.repeats[found.rows].astype(np.float64) * part.is_counted(found),
        )

    @classmethod
    def of(cls, uses: pa.Table) -> "Surroundings":
        """From the columns that a `Surrounder` gave."""
        window = uses["window"].combine_chunks().flatten().to_numpy().reshape(-1, len(STEPS))
        return cls(window, *(uses[name].to_numpy() for name in cls._fields[1:]))

    @classmethod
    def of_windows(cls, window: np.ndarray) -> "Surroundings":
        spaces = np.full(len(window), SPACE)
        return cls(window, spaces, spaces, np.zeros_like(spaces), np.ones(len(window)))

    def beside(self, distance: int) -> np.ndarray:
        """The words so far after each use, or before it. None is adjacent across punctuation."""
        is_joined = (self.mark_after if distance > 0 else self.mark_before) != PUNCTUATION
        return np.where(is_joined, self.window[:, REACH + distance - (distance > 0)], -1)


class Surrounder:
    """Gives a `UseTable` the columns of `Surroundings`."""

    #: The stored columns that it needs.
    columns = ("marks",)

    def __init__(self, space_dir: str) -> None:
        self._space_dir, self._words = space_dir, None

    def rows(self, folder: Folder, words: pa.Array) -> np.ndarray:
        """Each token id's row in the shared space, and then -1."""
        self._words = self._words or space_words(folder, self._space_dir)
        return np.append(positions(words, self._words), -1).astype(np.int32)

    def __call__(self, folder: Folder, words: pa.Array) -> Describe:
        rows = self.rows(folder, words)

        def describe(part: StoredPassages, found: Matches) -> dict[str, np.ndarray | pa.Array]:
            uses = Surroundings.around(part, found, rows)
            window = pa.FixedSizeListArray.from_arrays(uses.window.ravel(), len(STEPS))
            return uses._asdict() | {"window": window}

        return describe
