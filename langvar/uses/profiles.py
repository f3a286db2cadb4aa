"""Whole texts by their common words: the centre of each, and the shift between each two."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from msgspec import Struct

from langvar.embed.context_rows import CONTEXT_SIZE, WIDE_SIZE
from langvar.measure.shift_means import Centres, centre_of
from langvar.measure.shift_slices import Profiles, slice_shifts
from langvar.store.folder import Folder
from langvar.tokens import FOLDS
from langvar.uses import vocabulary
from langvar.uses.hyphen_pieces import HyphenPieces
from langvar.uses.space import read_space
from langvar.uses.sums import word_means
from langvar.uses.texts import Text

#: The cost of comparing slices is pairs times words, so many slices are compared on fewer words.
_PAIRS_TIMES_WORDS, _COMPARED_WORDS = 600_000, (60, 400)
_SLICES_AT_ONCE = 24


class CommonWords(Struct, frozen=True):
    """They give each slice its centre. The first `compared` give the shift between slices."""

    words: list[str]
    compared: int


def common_words(folder: Folder, space_dir: str, spread: pa.Table, slices: int) -> CommonWords:
    """For a number of slices, whose `spread_of_words` is given."""
    space = read_space(folder, space_dir)
    words = vocabulary.common(spread, space.words[: len(space.means)])
    return CommonWords(words.to_pylist(), compared_words(slices))


def compared_words(slices: int) -> int:
    fewest, most = _COMPARED_WORDS
    return min(max(2 * _PAIRS_TIMES_WORDS // slices**2, fewest), most)


def describe(
    space_dir: str,
    common: CommonWords,
    folder: Folder,
    texts: Sequence[Text],
    pieces: HyphenPieces | None = None,
) -> tuple[np.ndarray, Profiles]:
    """The texts' centres, as `as_centres` takes them, and their profiles."""
    space, words = read_space(folder, space_dir), pa.array(common.words, pa.large_string())
    pooled = space.means[vocabulary.positions(words, space.words)]
    centres = np.zeros((len(texts), FOLDS + 1, CONTEXT_SIZE), np.float32)
    profiles = Profiles.empty(len(texts), min(common.compared, len(words)), FOLDS, WIDE_SIZE)
    for number, means in enumerate(word_means(folder, space, texts, words, pieces)):
        mean, residuals = centre_of(means, pooled)
        centres[number] = np.vstack([residuals, mean])
        profiles.put(number, means.pick(slice(common.compared)).first(WIDE_SIZE))
    return centres, profiles


def as_centres(values: np.ndarray) -> Centres:
    """From each slice's residuals by fold, followed by its mean."""
    centres = values.reshape(-1, FOLDS + 1, CONTEXT_SIZE)
    return Centres(centres[:, -1].copy(), centres[:, :-1].swapaxes(0, 1).copy())


def pairs_between(left: tuple[int, Profiles], right: tuple[int, Profiles]) -> np.ndarray:
    """Rows of `a, b, shift, low, high, p`, with a < b. Each side has its first slice's number."""

    def parts(start: int, whole: Profiles) -> list[tuple[int, Profiles]]:
        firsts = range(0, len(whole.rows), _SLICES_AT_ONCE)
        return [(start + at, whole.part(slice(at, at + _SLICES_AT_ONCE))) for at in firsts]

    found = []
    for second, columns in parts(*right):
        for first, rows in parts(*left):
            if first <= second:
                shift, words = slice_shifts(rows, columns)
                values = np.where(words > 0, [shift.value, *shift.interval(), shift.p()], np.nan)
                a, b = np.indices(words.shape) + np.array([first, second])[:, None, None]
                found.append(np.stack([a, b, *values])[:, a < b])
    return np.hstack(found)


def pairs_table(names: list[str], pairs: np.ndarray) -> pa.Table:
    """`slice_shifts`, from the results of `pairs_between` side by side."""
    pairs = pairs[:, np.lexsort(pairs[1::-1])]
    a, b = (pa.array(names, pa.string()).take(side) for side in pairs[:2].astype(np.int64))
    return pa.table([a, b, *pairs[2:]], ["a", "b", "shift", "low", "high", "p"])
