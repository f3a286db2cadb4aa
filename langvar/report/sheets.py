"""What a click on a word shows, for as many words as the page has room for."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from langvar.measure.shift_means import FEWEST_FOLDS
from langvar.report import citations, packs
from langvar.report.allotment import SENTENCE_BYTES, Allotment
from langvar.report.courses import course_rows
from langvar.report.encoding import packed
from langvar.report.rankings import Listing, is_among
from langvar.report.slices import PageSlices
from langvar.report.word_order import most_words, word_order
from langvar.result.typical import places_in_cells
from langvar.result.usage import Usages
from langvar.store.stored_run import StoredRun

#: More sentences than this would slow a run. Each may cost the reading of a megabyte of documents,
#: so a corpus of more than so many tokens has fewer.
_MOST_SENTENCES, _MOST_SCATTERED_SENTENCES, _SCATTERED_TOKENS = 60_000, 10_000, 2_000_000_000
#: The index of a page whose server answers for every word.
NO_SHEETS = {"lexicon": [], "words": 0}


class Sheets:
    """For the words that the page names and then for others, as far as `room` bytes allow."""

    def __init__(
        self,
        run: StoredRun,
        slices: PageSlices,
        listings: list[Listing],
        named: pd.DataFrame,
        room: int,
        threads: int,
    ) -> None:
        """`named` has `word, slice` for the uses that must have sentences."""
        self._run, names = run, slices.in_sheets
        uses = word_order(run, listings, named["word"].unique())
        words = uses.index[: most_words(run)].tolist()
        allotment = _allotment(run, slices, listings, named, words)
        left = allotment.beside_named(room)
        self._allotment = allotment = allotment.within(left)
        counts, words = allotment.counts, words[: len(allotment.counts)]
        self._usages = usages = Usages(run, names, words, threads)

        # Shifts have nearest words for the words that they rank, and from all the uses.
        shifted = [one.table["word"] for one in listings if one.key == "shifts"]
        is_spared = (uses[: len(words)] < run.catalog.min_count) & bool(shifted)
        is_spared |= is_among(is_spared.index, shifted[0] if shifted else [])
        wanted, courses = allotment.nearest(left), course_rows(listings, words)
        from_models = allotment.named | ~is_spared.to_numpy()[:, None]
        nearest = usages.nearest(wanted, packs.NEIGHBOURS, from_models=from_models)
        lexicon, near = packs.nearest_table(nearest, counts, words)
        tables = {"nearest": near, "course": packs.course_table(courses, _cells(usages, courses))}
        #: Each has the counts, courses and nearest words of some words.
        self.packs: list[str] = []
        left -= len(packed(lexicon))
        for pack in packs.of_words(counts, not run.catalog.imported, tables):
            if (left := left - len(pack)) < 0:
                break
            self.packs.append(pack)
        #: The words that have a sheet, in order.
        self.words = words[: len(self.packs) * packs.words_a_pack(len(names))]
        #: What the page needs in order to find a word in the packs.
        self.index: dict[str, Any] = {
            "lexicon": lexicon,
            "words": len(self.words),
            "wordsAPack": packs.words_a_pack(len(names)),
            "hasAllNearest": (wanted >= (counts > 0))[: len(self.words)].all(axis=1).tolist(),
            "leastUses": None if run.catalog.imported else _least_uses(uses[len(self.words) :]),
        }

    def sentences(self, room: int) -> list[str]:
        """Packs of at most so many bytes in all. The first says where the others have each word."""
        allotment, tokens = self._allotment, sum(text.tokens for text in self._run.catalog.slices)
        most = _MOST_SENTENCES if tokens < _SCATTERED_TOKENS else _MOST_SCATTERED_SENTENCES
        most = min(max(room, 0) // SENTENCE_BYTES, most) * allotment.has_sentences
        wanted = allotment.sentences(most)
        quotes = self._usages.quotes(allotment.counts, wanted)
        sources, are_numbered = citations.sources(self._run, quotes)
        quotes = quotes.assign(source=sources, place=places_in_cells(quotes["cell"].to_numpy()))
        while True:
            made = packs.of_sentences(quotes, wanted.shape[1])
            index = {
                "starts": list(made),
                "hasAll": (wanted >= (allotment.counts > 0)).all(axis=1).tolist(),
                "areNumbered": are_numbered,
            }
            found = [packed(index), *made.values()]
            if (size := sum(map(len, found))) <= room or quotes.empty:
                return found
            most = int(0.98 * min(most, wanted.sum()) * max(room, 0) / size)
            wanted = np.minimum(wanted, allotment.sentences(most))
            quotes = quotes[quotes["place"] < wanted.flat[quotes["cell"].to_numpy()]]


def _least_uses(left_out: pd.Series) -> int:
    """Every word with this many uses has a sheet."""
    return int(left_out.to_numpy().max(initial=FEWEST_FOLDS - 1)) + 1


def _allotment(
    run: StoredRun,
    slices: PageSlices,
    listings: list[Listing],
    named: pd.DataFrame,
    words: list[str],
) -> Allotment:
    usages = Usages(run, slices.in_sheets, words)
    if (counts := usages.counts()) is None:  # Imported vectors have none, so all cells are alike.
        counts = np.full((len(words), len(slices.in_sheets)), FEWEST_FOLDS)

    def marked(rows: pd.DataFrame) -> np.ndarray:
        found, cells = np.zeros(counts.shape, bool), _cells(usages, rows)
        found.flat[cells[cells >= 0]] = True
        return found

    furthest = pd.concat([named[:0], *(one.furthest_uses() for one in listings)])
    is_timed = bool(slices.timelines)
    return Allotment(counts, marked(named), marked(furthest), is_timed, run.has_sentences)


def _cells(usages: Usages, rows: pd.DataFrame) -> np.ndarray:
    return usages.cells(*(pa.array(rows[key], pa.large_string()) for key in ("word", "slice")))
