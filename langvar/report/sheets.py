"""What a click on a word shows, for as many words as the page has room for."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from langvar.measure.shift_means import FEWEST_FOLDS
from langvar.report import packs
from langvar.report.allotment import Allotment
from langvar.report.courses import course_rows
from langvar.report.encoding import packed
from langvar.report.rankings import Listing
from langvar.report.slices import PageSlices
from langvar.result.explain import described
from langvar.result.usage import Usages
from langvar.store.stored_run import StoredRun
from langvar.uses.vocabulary import frequent_words

#: Nearest words for more than this would slow a run.
MOST_WORDS = 30_000
#: For imported vectors: the multiplications that nearest words may take, and the fewest words.
_IMPORTED_PRODUCTS, _FEWEST_WORDS = 50_000_000_000, 1000
#: Bytes of text to search for examples in all.
_SEARCHED_BYTES = 60_000_000


@dataclass(frozen=True)
class Sheets:
    #: The words that have one, in order.
    words: list[str]
    #: Each has the counts, courses and nearest words of some words, or their sentences.
    packs: list[str]
    #: What the page needs in order to find a word in them.
    index: dict[str, Any]


def sheets(
    run: StoredRun,
    slices: PageSlices,
    listings: list[Listing],
    named: pd.DataFrame,
    room: int,
    threads: int,
) -> Sheets:
    """For the ranked words and then for other frequent ones, as far as `room` bytes allow.

    `named` has `word, slice` for the uses that some list names, which are served first.
    """
    names, every, has_counts = slices.in_sheets, _depths(run, listings), not run.catalog.imported
    allotment = _allotment(run, slices, named, every.index[: _most_words(run)].tolist()).within(
        room
    )
    counts = allotment.counts
    words, depths = every.index[: len(counts)].tolist(), every.to_numpy()[: len(counts)]
    usages, made = Usages(run, names, words, threads), []

    wanted, courses = allotment.nearest(depths, room), course_rows(listings, words)
    nearest = usages.nearest(wanted, packs.NEIGHBOURS)
    lexicon, near = packs.nearest_table(nearest, counts, words)
    tables = {"nearest": near, "course": packs.course_table(courses, _cells(usages, courses))}
    room -= len(packed(lexicon))
    for pack in packs.of_words(counts, has_counts, tables):
        if (room := room - len(pack)) < 0:
            break
        made.append(pack)
    kept = min(len(made) * packs.words_a_pack(len(names)), len(words))

    quotas, pack_of_sentences = allotment.sentences(depths, room), np.full(len(words), -1)
    examples = usages.examples(quotas, nearest, _SEARCHED_BYTES // len(names))
    has_all_sentences = (quotas >= (counts > 0)).all(axis=1)
    for rows, pack in packs.of_sentences(examples, depths, len(names)):
        if (room := room - len(pack)) >= 0:
            pack_of_sentences[rows] = len(made)
            made.append(pack)
    index = {
        "lexicon": lexicon,
        "words": kept,
        "wordsAPack": packs.words_a_pack(len(names)),
        "packOfSentences": pack_of_sentences[:kept].tolist(),
        "hasAllNearest": (wanted >= (counts > 0))[:kept].all(axis=1).tolist(),
        "hasAllSentences": (has_all_sentences & (pack_of_sentences >= 0))[:kept].tolist(),
        # Only if every word with this many uses has a sheet.
        "leastUses": run.catalog.min_count if has_counts and kept == len(every) else None,
    }
    return Sheets(words[:kept], made, index)


def _most_words(run: StoredRun) -> int:
    """Imported vectors are wide and many, and finding their nearest words would outlast the run."""
    if not run.catalog.imported:
        return MOST_WORDS
    products = sum(model.words * model.width for model in run.catalog.mains)
    return min(max(_IMPORTED_PRODUCTS // products, _FEWEST_WORDS), MOST_WORDS)


def _depths(run: StoredRun, listings: list[Listing]) -> pd.Series:
    """By word, how far down the lists it first comes. Ranked words are first, and by depth."""
    frequent = frequent_words(run.folder, described(run.catalog), run.catalog.min_count).to_pylist()
    # Readers look up frequent words, wherever they rank. Long strings without spaces are no words.
    frequent = [word for word in frequent if len(word.encode()) <= packs.WORD_BYTES]
    lists = [pd.Series(np.arange(len(frequent), dtype=float), frequent)]
    # The first ranking leads, so its words come three times as fast as those of the others.
    lists += [listing.depths() * (3 if number else 1) for number, listing in enumerate(listings)]
    depths = pd.concat(lists).groupby(level=0).min()
    is_ranked = depths.index.isin([word for one in listings for word in one.table["word"]])
    return depths.iloc[np.lexsort((depths, ~is_ranked))]


def _allotment(
    run: StoredRun, slices: PageSlices, named: pd.DataFrame, words: list[str]
) -> Allotment:
    usages = Usages(run, slices.in_sheets, words)
    if (counts := usages.counts()) is None:  # Imported vectors have none, so all cells are alike.
        counts = np.full((len(words), len(slices.in_sheets)), FEWEST_FOLDS)
    is_named, cells = np.zeros(counts.shape, bool), _cells(usages, named)
    is_named.flat[cells[cells >= 0]] = True
    return Allotment(counts, is_named, bool(slices.timelines))


def _cells(usages: Usages, rows: pd.DataFrame) -> np.ndarray:
    return usages.cells(*(pa.array(rows[key], pa.large_string()) for key in ("word", "slice")))
