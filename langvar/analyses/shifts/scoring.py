"""Ranking the words of one scan, and joining the rankings of several."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar.analyses.rankings import Q_LEVEL
from langvar.analyses.shifts.usage import Usage
from langvar.embed.context_rows import WIDE_SIZE
from langvar.measure.shift import shift
from langvar.measure.shift_means import Centres
from langvar.measure.shift_pairs import dates, pair_shifts, products_of
from langvar.measure.shift_significance import p_values
from langvar.measure.significance import benjamini_hochberg
from langvar.store.folder import Folder
from langvar.tokens import FOLDS
from langvar.uses.comparisons import Comparison
from langvar.uses.space import read_space
from langvar.uses.sums import ENTRY_BYTES, PhraseScan, WordScan
from langvar.uses.texts import Text

#: A task's bytes beside its sums.
TASK_BYTES = 150_000_000
#: The most entries, of one word in one slice, that a scan holds.
BLOCK_ENTRIES = 45_000
#: A ranking of more entries than this is shared between two tasks at least.
_SHARED_ENTRIES = 8000
_WORDS_A_PAIR = 20
_LEADERS_BETWEEN_SORTS = 200_000
#: With more slices than this, the intervals of every pair's words would cost more than the scan.
_MOST_SLICES_WITH_INTERVALS = 32

#: `order` is `low` or, where there is no interval, what that would be.
_MEASURED = ("shift", "low", "high", "p", "order")
_COUNTED = ("slices", "count", "a", "b", "changed_at", "changed_from", "changed_to")


def block_count(entries: int) -> int:
    """An even number, if more than one, so that two cores finish together."""
    return 1 if entries <= _SHARED_ENTRIES else 2 * -(-entries // (2 * BLOCK_ENTRIES))


def block(words: pa.Table, number: int, count: int) -> pa.Table:
    """Blocks have about as many entries. The later hold rare words, which are quick to scan."""
    ends = np.cumsum(words["slices"].to_numpy())
    return words.filter((ends - 1) * count // ends.max(initial=1) == number)


def blocks_of(words: pa.Table) -> tuple[list[pa.Table], int]:
    """With the bytes that a task needs for one."""
    entries = int(words["slices"].to_numpy().sum())
    count = block_count(entries)
    blocks = [block(words, number, count) for number in range(count)]
    return blocks, TASK_BYTES + ENTRY_BYTES * entries // count


def score_block(
    space_dir: str,
    texts: list[Text],
    centres: Centres,
    comparison: Comparison,
    pieces: Sequence[str],
    folder: Folder,
    words: pa.Table,
) -> pa.Table:
    """A task, for words or for phrases."""
    kind = PhraseScan if "parts" in words.column_names else WordScan
    scan = kind(folder, read_space(folder, space_dir), texts, centres, words, pieces)
    return score(scan, comparison=comparison)


class PairLeaders:
    """For each pair of slices, the words with the highest lower bounds so far."""

    def __init__(self, least: np.ndarray) -> None:
        """`least` has, for each two slices, the uses that a word needs in both together."""
        self._least, self._to_beat = least, np.zeros(least.shape, np.float32)
        self._held = [np.empty((5, 0))]
        self._added = 0

    def add(
        self,
        words: np.ndarray,
        slices: np.ndarray,
        uses: np.ndarray,
        shifts: np.ndarray,
        bounds: np.ndarray,
    ) -> None:
        word, a, b = np.nonzero(bounds > self._to_beat[slices[:, :, None], slices[:, None]])
        enough = uses[word, a] + uses[word, b] >= self._least[slices[word, a], slices[word, b]]
        word, a, b = found = word[enough], a[enough], b[enough]
        sides = slices[word, a], slices[word, b]
        self._held.append(np.stack([*sides, words[word], shifts[found], bounds[found]]))
        self._added += len(word)
        if self._added > _LEADERS_BETWEEN_SORTS:
            self._keep_best()

    def _keep_best(self) -> None:
        held = np.hstack(self._held)
        order, places = _by_pair(held[0], held[1], held[4])
        a, b, _, _, bounds = held[:, order[places == _WORDS_A_PAIR - 1]]
        self._to_beat[a.astype(int), b.astype(int)] = bounds
        self._held, self._added = [held[:, order[places < _WORDS_A_PAIR]]], 0

    def table(self, scan: WordScan) -> pa.Table:
        self._keep_best()
        a, b, word = self._held[0][:3].astype(np.int32)
        value, bound = self._held[0][3:].astype(np.float32)
        low, high = ends = np.full((2, len(word)), np.nan, np.float32)
        if len(word) and len(self._least) <= _MOST_SLICES_WITH_INTERVALS:
            batches = scan.in_pairs(word, np.c_[a, b])
            ends[:] = np.hstack([shift(means.first(WIDE_SIZE)).interval() for means in batches])
        columns = {"value": value, "low": low, "high": high, "bound": bound}
        return pa.table({"a": a, "b": b, "word": scan.words.take(word), **columns})


def _by_pair(a: np.ndarray, b: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order by pair and falling bound, and in that order each row's place within its pair."""
    pairs = (a.astype(np.int64) << 32) + b.astype(np.int64)
    order = np.lexsort((-bounds, pairs))
    return order, np.arange(len(order)) - np.searchsorted(pairs[order], pairs[order])


def join_leaders(tables: Sequence[pa.Table]) -> pa.Table:
    leaders = pa.concat_tables(tables)
    order, places = _by_pair(*(leaders[name].to_numpy() for name in ("a", "b", "bound")))
    return leaders.take(order[places < _WORDS_A_PAIR]).drop_columns("bound")


def score(
    scan: WordScan,
    times: np.ndarray | None = None,
    leaders: PairLeaders | None = None,
    comparison: Comparison | None = None,
    usage: Usage | None = None,
) -> pa.Table:
    """A row for each word that counts in two slices. Slices are numbers, and -1 is none.

    With a `comparison` of levels, its sides take the place of the slices. If chance can be judged
    in two slices but not in all, the row is for those in which it can.
    """
    leaves_out_untestable = 2 <= scan.is_testable.sum() < len(scan.is_testable)
    measured = np.zeros((len(_MEASURED), len(scan.words)))
    counted = np.full((len(_COUNTED), len(scan.words)), -1)
    for words, entries, means in scan.batches():
        slices, uses = scan.slices[entries], scan.uses[entries]
        if comparison and comparison.within:
            means, slices, uses = comparison.of_entries(means, slices, uses)
        wide = means.first(WIDE_SIZE)
        products = products_of(wide)
        shifts, bounds = pair_shifts(wide, products)
        if leaders:
            leaders.add(words, slices, uses, shifts, bounds)
        if usage:
            usage.add(words, entries, means, shifts)
        if leaves_out_untestable:
            means = means.testable_only()
            wide = means.first(WIDE_SIZE)
            bounds = pair_shifts(wide, products)[1]
        present, overall = means.weight > 0, shift(wide)
        (low, high), p = overall.interval(), p_values(means, overall)
        order = low
        if np.isnan(low).any():
            order = overall._replace(
                degrees_of_freedom=np.nan_to_num(overall.degrees_of_freedom, nan=FOLDS)
            ).interval()[0]
        measured[:, words] = overall.value, low, high, p, order
        furthest = np.divmod(bounds.reshape(len(words), -1).argmax(axis=1), slices.shape[1])
        sides = (slices[np.arange(len(words)), side] for side in furthest)
        counted[:4, words] = present.sum(axis=1), (uses * present).sum(axis=1), *sides
        if times is not None and (p <= Q_LEVEL).any():
            places = dates(wide, products, times[slices])
            counted[4:, words] = _slices_of_dates(places, slices, present)
    table = pa.table([scan.words, *measured, *counted], ["word", *_MEASURED, *_COUNTED])
    return table.filter(counted[0] >= 2)


def _slices_of_dates(places: np.ndarray, slices: np.ndarray, present: np.ndarray) -> np.ndarray:
    """A change may have come in any slice since the last one that had the word."""
    at, first, last = np.take_along_axis(slices, places, axis=1).T
    before = np.where(present & (slices < first[:, None]), slices, -1).max(axis=1)
    return np.where(places[:, 0] >= 0, [at, before + 1, last], -1)


class Ranked(NamedTuple):
    shifts: pa.Table
    shift_dates: pa.Table


def ranking(blocks: Sequence[pa.Table], names: Sequence[str], least: int) -> Ranked:
    """The published tables, from the scores of every block, for words with `least` uses."""
    words = pa.concat_tables(blocks).filter(pc.field("count") >= least)
    words = words.sort_by([("order", "descending"), ("word", "ascending")])
    q = benjamini_hochberg(words["p"].to_numpy())
    words = words.add_column(words.column_names.index("p") + 1, "q", [q])
    is_dated = (words["changed_at"].to_numpy() >= 0) & (words["low"].to_numpy() > 0)
    dated = words.filter(is_dated & (q <= Q_LEVEL))

    def named(table: pa.Table, plain: Sequence[str], numbered: Sequence[str]) -> pa.Table:
        slices = {name: pa.array(names, pa.string()).take(table[name]) for name in numbered}
        return pa.table({name: table[name] for name in plain} | slices)

    return Ranked(
        named(words, ["word", *_MEASURED[:-1], "q", "slices", "count"], ["a", "b"]),
        named(dated, ["word"], _COUNTED[4:]),
    )


def no_scores() -> pa.Table:
    kinds = [("word", pa.large_string()), *((name, pa.float64()) for name in _MEASURED)]
    return pa.schema([*kinds, *((name, pa.int64()) for name in _COUNTED)]).empty_table()
