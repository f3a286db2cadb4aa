"""Whole slices: the centre of each, and the shift between each two."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
from msgspec import Struct

from langvar.analyses.shifts import choice
from langvar.analyses.shifts.scanning import add_slice, new_sums
from langvar.analyses.shifts.space import Space, read_space
from langvar.analyses.shifts.text import CappedSlice, positions, vocabularies
from langvar.embed.context_rows import WIDE, WIDTH
from langvar.measure.shift_means import Centres, Means, centre_of, means_of
from langvar.measure.shift_slices import Profiles, slice_shifts
from langvar.stages.context import Context
from langvar.store import work
from langvar.store.folder import Folder
from langvar.tokens import FOLDS

#: The cost of comparing slices is pairs times words, so many slices are compared on fewer words.
_PAIRS_TIMES_WORDS, _COMPARED_WORDS = 600_000, (60, 400)
#: The slices of a group are scanned by one task, and each two groups are compared by another.
_GROUP_TOKENS, _GROUP_ENTRIES = 8_000_000, 8000
_SLICES_AT_ONCE = 24
MEMORY = 400_000_000


class CommonWords(Struct, frozen=True):
    """They give each slice its centre. The first so many are `compared` between whole slices."""

    words: list[str]
    compared: int


def common_words(folder: Folder, space_dir: str, spread: pa.Table, slices: int) -> CommonWords:
    """For so many slices, whose `choice.spread_of_words` is given."""
    space = read_space(folder, space_dir)
    words = choice.common(spread, space.words[: len(space.means)])
    return CommonWords(words.to_pylist(), compared_words(slices))


def compared_words(slices: int) -> int:
    fewest, most = _COMPARED_WORDS
    return min(max(2 * _PAIRS_TIMES_WORDS // slices**2, fewest), most)


def compare(
    context: Context, texts: list[CappedSlice], space: str, common: CommonWords, attempt_dir: str
) -> list[str]:
    """Store the centres and `slice_shifts`. Gives the slices that share no word with another."""
    words = common.compared
    load = np.cumsum([max(text.tokens / _GROUP_TOKENS, words / _GROUP_ENTRIES) for text in texts])
    cuts = [*np.flatnonzero(np.diff(load.astype(int), prepend=-1)).tolist(), len(texts)]
    groups = [(start, texts[start:stop]) for start, stop in pairwise(cuts)]
    scan = partial(_scan_group, space, common, attempt_dir)
    context.map("centres", scan, groups, lambda _: MEMORY)
    starts = cuts[:-1]
    rows = [starts[number:] for number in range(len(starts))]
    context.map("slice shifts", partial(_compare_row, attempt_dir), rows, lambda _: MEMORY)
    finish = partial(_write, attempt_dir, starts, [text.name for text in texts])
    alone = context.call("slice shifts", finish, MEMORY)
    work.clear_arrays(context.folder, attempt_dir)
    return alone


def _scan_group(
    space_dir: str,
    common_words: CommonWords,
    attempt_dir: str,
    folder: Folder,
    group: tuple[int, list[CappedSlice]],
) -> None:
    start, texts = group
    space, compared = read_space(folder, space_dir), common_words.compared
    common = pa.array(common_words.words, pa.large_string())
    pooled = space.means[positions(common, space.words)]
    centres = np.zeros((len(texts), FOLDS + 1, WIDTH), np.float32)
    profiles = Profiles.empty(len(texts), min(compared, len(common)), FOLDS, WIDE)
    for number, means in enumerate(word_means(folder, space, texts, common)):
        mean, pulls = centre_of(means, pooled)
        centres[number] = np.vstack([pulls, mean])
        profiles.put(number, means.pick(slice(compared)).first(WIDE))
    work.leave_arrays(folder, attempt_dir, f"centres-{start}", {"centres": centres})
    work.leave_arrays(folder, attempt_dir, f"profiles-{start}", profiles._asdict())


def word_means(
    folder: Folder, space: Space, texts: list[CappedSlice], wanted: pa.Array
) -> Iterator[Means]:
    """Each slice's mean contexts for these words, with no centre taken off."""
    for text, (words, _) in zip(texts, vocabularies(folder, texts), strict=True):
        sums = new_sums(space, len(wanted))
        add_slice(sums, folder, text, positions(words, space.words), positions(words, wanted))
        yield means_of(sums.sums, sums.weights, text.stored.is_testable)


def _compare_row(attempt_dir: str, folder: Folder, starts: list[int]) -> None:
    """The first of these groups against itself and each of the others."""

    def parts(start: int) -> list[tuple[int, Profiles]]:
        whole = Profiles(**work.take_arrays(folder, attempt_dir, f"profiles-{start}"))
        firsts = range(0, len(whole.rows), _SLICES_AT_ONCE)
        return [(start + at, whole.part(slice(at, at + _SLICES_AT_ONCE))) for at in firsts]

    own, found = parts(starts[0]), []
    for start in starts:
        for second, columns in own if start == starts[0] else parts(start):
            for first, rows in own:
                if first <= second:
                    shift, words = slice_shifts(rows, columns)
                    values = np.where(
                        words > 0, [shift.value, *shift.interval(), shift.p()], np.nan
                    )
                    a, b = np.indices(words.shape) + np.array([first, second])[:, None, None]
                    found.append(np.stack([a, b, *values])[:, a < b])
    work.leave_arrays(folder, attempt_dir, f"pairs-{starts[0]}", {"pairs": np.hstack(found)})


def _write(attempt_dir: str, starts: list[int], names: list[str], folder: Folder) -> list[str]:
    def gathered(name: str) -> list[np.ndarray]:
        return [work.take_arrays(folder, attempt_dir, f"{name}-{start}")[name] for start in starts]

    centres = np.concatenate(gathered("centres"))
    work.save_table(folder, attempt_dir, "centres", pa.table({"value": centres.ravel()}))
    pairs = np.hstack(gathered("pairs"))
    pairs = pairs[:, np.lexsort(pairs[1::-1])]
    sides = pairs[:2].astype(np.int64)
    work.save_table(folder, attempt_dir, "slice_shifts", pairs_table(names, sides, pairs[2:]))
    measured = np.bincount(sides[:, ~np.isnan(pairs[2])].ravel(), minlength=len(names))
    return [name for name, count in zip(names, measured, strict=True) if not count]


def pairs_table(names: list[str], sides: np.ndarray, values: np.ndarray) -> pa.Table:
    a, b = (pa.array(names, pa.string()).take(side) for side in sides)
    return pa.table([a, b, *values], ["a", "b", "shift", "low", "high", "p"])


def read_centres(folder: Folder, attempt_dir: str) -> Centres:
    values = work.load_table(folder, attempt_dir, "centres")["value"].to_numpy()
    centres = values.reshape(-1, FOLDS + 1, WIDTH)
    return Centres(centres[:, -1].copy(), centres[:, :-1].swapaxes(0, 1).copy())
