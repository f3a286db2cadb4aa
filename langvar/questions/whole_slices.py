"""Shifts between whole slices that no table holds."""

from functools import partial

import pyarrow as pa

from langvar.embed.context_rows import WIDE_SIZE
from langvar.errors import LangvarError
from langvar.measure.shift import Shift
from langvar.measure.shift_means import FEWEST_FOLDS, Means, stacked
from langvar.measure.shift_slices import Profiles, slice_shifts
from langvar.store.folder import Folder
from langvar.uses.comparisons import between
from langvar.uses.corpus import Corpus
from langvar.uses.space import read_space
from langvar.uses.state import space_dir
from langvar.uses.sums import word_means
from langvar.uses.texts import TASK_BYTES, Text, shares_by_text


def shift_between(corpus: Corpus, a: str, b: str) -> Shift:
    """For two slices, the value is that of `slice_shifts`."""
    space, comparison = space_dir(corpus.run), between(corpus, corpus.compared, a, b)
    words = pa.array(corpus.common.words[: corpus.common.compared], pa.large_string())
    shares = shares_by_text(corpus.capped(comparison.slices), len(words))
    done = corpus.map("contrast", partial(_means, space, words), shares, TASK_BYTES)
    sides = comparison.of_sides(stacked([means for share in done for means in share]))
    found, shared = slice_shifts(*(Profiles.of(sides.pick(slice(None), n)) for n in (0, 1)))
    if not shared.item():
        raise LangvarError(
            f"No common word is used by {FEWEST_FOLDS} units in both {a} and {b}, so they "
            "have no shift. Use wider slices, or add text."
        )
    return found


def _means(space_dir: str, words: pa.Array, folder: Folder, texts: list[Text]) -> list[Means]:
    found = word_means(folder, read_space(folder, space_dir), texts, words)
    return [means.first(WIDE_SIZE) for means in found]
