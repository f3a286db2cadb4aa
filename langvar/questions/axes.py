"""An axis in the shared space, between two lists of words."""

from collections.abc import Iterable

import numpy as np

from langvar.embed.context_rows import WIDE_SIZE, unit_rows
from langvar.errors import LangvarError, suggest
from langvar.store.stored_run import StoredRun
from langvar.uses.space import Space
from langvar.uses.target import fits, parse

Pole = str | Iterable[str]


def direction(run: StoredRun, space: Space, first: Pole, second: Pole) -> np.ndarray:
    """From the mean row of the second pole's words to that of the first's, with length 1."""
    poles = [_words_of(run, space, pole) for pole in (first, second)]
    if (both := poles[0] & poles[1]).any():
        word = space.words[int(both.argmax())].as_py()
        raise LangvarError(f"{word!r} is at both ends of the axis. Keep it at one.")
    ends = [unit_rows(space.rows[pole, :WIDE_SIZE]).mean(axis=0) for pole in poles]
    return unit_rows((ends[0] - ends[1])[None])[0]


def _words_of(run: StoredRun, space: Space, pole: Pole) -> np.ndarray:
    chosen = np.zeros(len(space.words), bool)
    for word, *more in parse(run, pole).phrases:
        if more:
            raise LangvarError(
                f"The ends of an axis are lists of single words, and {' '.join([word, *more])!r} "
                "is a phrase. Put commas between the words."
            )
        own = fits([word], space.words)
        if not own.any():
            raise LangvarError(
                f"{word!r} is too rare in this run to mark an end of an axis."
                f"{suggest(word, space.words.to_pylist(), most=4)} Leave it out, or give a "
                "commoner word or a pattern such as 'threat*'."
            )
        chosen |= own
    return chosen
