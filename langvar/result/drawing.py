"""Drawing a few of the uses of each of many words, however frequent they are.

A use is drawn by its place among the tokens. So the same are drawn whichever other words are
looked for, and `explain` quotes what the report does.
"""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar.tokens.gather import look_up
from langvar.uses.listing import finder
from langvar.uses.matching import Matches
from langvar.uses.phrase_list import PhraseList
from langvar.uses.scan import StoredPassages
from langvar.uses.target import Target
from langvar.uses.vocabulary import positions

#: The uses that are drawn from a cell: at least so many, and so many for each that is wanted.
_DRAWN, _DRAWN_FOR_EACH = 12, 4
#: Each place has a lot below this number, and is drawn if that is below its cell's limit.
_LOTS = 2**31 - 1
#: 2 ** 32 over the golden ratio. Its multiples are spread evenly over the 32-bit numbers.
_GOLDEN = np.uint32(0x9E3779B1)

#: For a stored slice's words by token id: what gives the drawn uses of some passages, and cells.
Draw = Callable[[pa.Array], Callable[[StoredPassages], tuple[Matches, np.ndarray]]]


def limits_of(counts: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """For cells that have so many uses, and want so many."""
    drawn = np.maximum(_DRAWN, _DRAWN_FOR_EACH * wanted.astype(np.int64)) * (wanted > 0)
    return (_LOTS * np.minimum(drawn / np.maximum(counts, 1), 1)).astype(np.int32)


def _lots(places: np.ndarray) -> np.ndarray:
    lots = places.astype(np.uint32, copy=False) * _GOLDEN
    lots >>= 1
    return lots.view(np.int32)


def single_tokens(limits: np.ndarray, ids: np.ndarray, offsets: np.ndarray) -> Matches:
    """`limits` are by token id. Uses that are not drawn are never listed, which saves most time."""
    starts = np.flatnonzero(_lots(np.arange(len(ids), dtype=np.uint32)) < look_up(limits, ids))
    return Matches(starts, starts + 1, offsets.searchsorted(starts, "right") - 1)


def of_target(target: Target, limits: np.ndarray) -> Draw:
    """A cell is one of the texts that are scanned."""

    def for_slice(words: pa.Array) -> Callable:
        find = finder(target, words)

        def draw(part: StoredPassages) -> tuple[Matches, np.ndarray]:
            found, _ = find(part)
            found = found.pick(_lots(found.starts) < limits[part.texts[found.rows]])
            return found, part.texts[found.rows]

        return draw

    return for_slice


def of_list(listed: pa.Array, limits: np.ndarray) -> Draw:
    """For a scan of one text. A cell is a word or a phrase, which is `listed` as its tokens."""
    is_word = pc.list_value_length(listed).to_numpy() == 1
    of_words, of_phrases = np.flatnonzero(is_word), np.flatnonzero(~is_word)
    phrases = PhraseList(listed.take(of_phrases)) if len(of_phrases) else None

    def for_slice(words: pa.Array) -> Callable:
        cell_of = np.append(of_words, -1)[positions(words, listed.take(of_words).flatten())]
        limit_of, find = limits[cell_of] * (cell_of >= 0), phrases and phrases.finder(words)

        def draw(part: StoredPassages) -> tuple[Matches, np.ndarray]:
            found = single_tokens(limit_of, part.ids, part.offsets)
            cells = cell_of[part.ids[found.starts]]
            if not find:
                return found, cells
            more, numbers = find(part)
            kept = _lots(more.starts) < limits[of_phrases[numbers]]
            both = Matches(*map(np.append, found, more.pick(kept)))
            return both, np.append(cells, of_phrases[numbers[kept]])

        return draw

    return for_slice
