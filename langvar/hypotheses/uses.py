"""One pass over the tokens for a target: its counts and its contexts, by slice and fold."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow as pa

from langvar.analyses.scanner import Scanner
from langvar.analyses.shifts.scanning import in_use, new_sums
from langvar.analyses.shifts.space import Space, read_space
from langvar.analyses.shifts.text import positions
from langvar.embed.context_rows import WIDTH
from langvar.embed.contexts import ContextSums, Passages
from langvar.hypotheses.stored_text import TASK_BYTES, StoredPassages, read_rows, shares_of_tasks
from langvar.hypotheses.target import Matcher, Matches, Target
from langvar.measure.shift_means import FEWEST_FOLDS
from langvar.store.folder import Folder
from langvar.store.slices import StoredSlice, read_vocabularies
from langvar.tokens import FOLDS
from langvar.tokens.gather import take_runs


@dataclass
class SliceUses:
    is_testable: bool
    #: By fold: the target's uses, and all the tokens.
    counts: np.ndarray = field(default_factory=lambda: np.zeros(FOLDS))
    tokens: np.ndarray = field(default_factory=lambda: np.zeros(FOLDS))
    #: How many units use it, and their hashes if those were asked for.
    units: int = 0
    unit_hashes: np.ndarray | None = None
    forms: Counter[str] = field(default_factory=Counter)
    #: By fold: the sum of its contexts, and of their weights. They stay zero without a space.
    sums: np.ndarray = field(default_factory=lambda: np.zeros((FOLDS, WIDTH), np.float32))
    weights: np.ndarray = field(default_factory=lambda: np.zeros(FOLDS))
    #: For each word with a mean in the space: whether the slice uses it enough to be near.
    in_use: np.ndarray | None = None


def scan(
    scanner: Scanner, target: Target, space_dir: str | None, keeps_units: bool
) -> dict[str, SliceUses]:
    """By the name of every slice of the run."""
    task = partial(_scan_slices, target, space_dir, keeps_units)
    shares = shares_of_tasks(scanner.run.catalog.slices)
    done = scanner.map("study", task, shares, TASK_BYTES)
    return {name: uses for share in done for name, uses in share.items()}


def _scan_slices(
    target: Target,
    space_dir: str | None,
    keeps_units: bool,
    folder: Folder,
    slices: list[StoredSlice],
) -> dict[str, SliceUses]:
    space = None if space_dir is None else read_space(folder, space_dir)
    sums = None if space is None else new_sums(space, len(slices))
    found = {}
    vocabularies = read_vocabularies(folder, slices)
    for number, (stored, vocabulary) in enumerate(zip(slices, vocabularies, strict=True)):
        words, own = vocabulary["word"].combine_chunks(), SliceUses(stored.is_testable)
        matcher, units = Matcher(target, words), np.zeros(0, np.uint64)
        if space and sums:
            contexts = _TargetContexts(sums, number, space, words, target, stored.weighted)
            enough = np.count_nonzero(vocabulary["count"].to_numpy() >= FEWEST_FOLDS)
            own.in_use = in_use(space, contexts.rows[:enough])
            own.sums, own.weights = sums.sums[:, number], sums.weights[:, number]
        for rows in read_rows(folder, stored):
            matches = matcher.find(rows.ids, rows.offsets, rows.run_ends)
            own.tokens += rows.tokens_by_fold()
            own.counts += np.bincount(rows.folds[matches.rows], rows.repeats[matches.rows], FOLDS)
            own.forms += matcher.forms(rows.ids, matches, rows.repeats)
            units = np.union1d(units, rows.units[matches.rows])
            if space and len(matches.rows):
                contexts.add(rows, matches)
        own.units, own.unit_hashes = len(units), units if keeps_units else None
        found[stored.name] = own
    return found


class _TargetContexts:
    """Sums a target's contexts as a word's are summed: each use becomes one token of a new word."""

    def __init__(
        self,
        sums: ContextSums,
        entry: int,
        space: Space,
        words: pa.Array,
        target: Target,
        is_weighted: bool,
    ) -> None:
        self._sums, self._is_weighted, self._new_id = sums, is_weighted, len(words)
        own_row = space.words.index(target.word).as_py() if target.word else -1
        #: By token id: its row in the space, or -1.
        self.rows = np.append(positions(words, space.words), own_row)
        self._targets = np.append(np.full(len(words), -1), entry)

    def add(self, text: StoredPassages, matches: Matches) -> None:
        used, places = np.unique(matches.rows, return_inverse=True)
        ids, offsets = take_runs(text.ids, text.offsets, used)
        starts = matches.starts - text.offsets[matches.rows] + offsets[places]
        stops = np.minimum(starts + matches.stops - matches.starts, offsets[places + 1])
        ids[starts] = self._new_id
        steps = range(1, int((stops - starts).max()))
        if steps:
            rest = np.sort(np.concatenate([(starts + n)[starts + n < stops] for n in steps]))
            ids, offsets = np.delete(ids, rest), offsets - np.searchsorted(rest, offsets)
        passages = Passages(ids, offsets, text.folds[used], text.repeats[used], self._is_weighted)
        self._sums.add(passages, self.rows, self._targets)
