"""Finding the unit when the job names none: the field that widens the intervals most.

Tokenizing stores the hashes of every candidate field. Here the largest slices are read once more,
and their words are counted by each candidate's values.
"""

from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
import pyarrow as pa

from langvar.code_version import code_version
from langvar.hashing import digest, rekey
from langvar.measure.design_effect import design_effects
from langvar.measure.shift_means import FEWEST_FOLDS
from langvar.read.slicing.variables import variables_of
from langvar.runtime.worker import cancellable
from langvar.stages.context import Context
from langvar.stages.tokenize import Index
from langvar.stages.units import FEWEST
from langvar.store import parts
from langvar.store.folder import Folder
from langvar.store.outputs import WORK
from langvar.store.parts import PartReader, PartSet
from langvar.tokens import passages
from langvar.tokens.gather import look_up, places_of
from langvar.tokens.tokenizer import word_hashes

_SLICES, _MOST_TASKS = 8, 8
#: By their hashes, a field's values fall in so many groups, and a quarter of the words in so many
#: columns.
_GROUPS, _COLUMNS, _ONE_WORD_IN = 128, 256, 4
#: So many of a field's lowest hashes tell how many values it has.
_LOWEST = 2000
#: A unit has a value for this share of the text, and at most so many values for each document.
_LEAST_COVERED, _MOST_DISTINCT = 0.5, 0.9
#: It has values that weigh as much as so many equal ones would.
_FEWEST_EVEN_VALUES = 10
#: In a typical slice, no value has over this share of the text, or so many times an even share.
_LARGEST_SHARE, _TIMES_EVEN = 1 / 3, 3
#: Words vary together, as if there were about so many. That sets the noise of a design effect.
_INDEPENDENT_WORDS = 20
#: Stands for the unit that the format gives, if any, among the candidates.
_USUAL = ""


@dataclass
class _ByCandidate:
    """By candidate and then by slice, but for `products`, which `design_effects` explains."""

    counts: np.ndarray
    products: np.ndarray
    #: The documents that have a value, and their tokens.
    covered: np.ndarray
    lowest: list[list[np.ndarray]]

    def __add__(self, other: "_ByCandidate") -> "_ByCandidate":
        lowest = [list(map(_lowest, *both)) for both in zip(self.lowest, other.lowest, strict=True)]
        return _ByCandidate(
            self.counts + other.counts,
            self.products + other.products,
            self.covered + other.covered,
            lowest,
        )


def run(context: Context, index: Index) -> str | None:
    """The field, or None to leave the format's own unit or else the document."""
    if not index.tally.candidates:
        return None
    fields = [_USUAL, *sorted(index.tally.candidates)]
    names = sorted(index.tokens, key=lambda name: (-index.sizes[name].tokens, name))[:_SLICES]
    is_timed = any(variable.times for variable in variables_of(context.job.source, names))

    def find(_: str) -> str:
        sources = list(index.parts.values())
        shares = [sources[at::_MOST_TASKS] for at in range(min(len(sources), _MOST_TASKS))]
        memory = 200_000_000 + 16 * len(fields) * len(names) * _GROUPS * _COLUMNS
        sums = context.map("find unit", partial(_sum, fields, names), shares, lambda _: memory)
        return fields[_widest(reduce(_ByCandidate.__add__, sums), is_timed)]

    name = digest(code_version(__name__), sorted(index.parts), is_timed)
    return context.ensure("find unit", WORK, name, str, find).content or None


def _widest(sums: _ByCandidate, is_timed: bool) -> int:
    """The number of the candidate to take. The first is the usual unit."""
    widening = {}
    for number, counts in enumerate(sums.counts.astype(float)):
        if not (_is_fit(sums, number, is_timed) if number else sums.covered[0].any()):
            continue
        # A field of few values may seem to widen them by luck, so two standard errors come off.
        error = np.sqrt(2 / _even_values(counts[..., -1]) / _INDEPENDENT_WORDS)
        effects = [one / (1 + 2 * error) for one in design_effects(counts, sums.products)]
        if number == 0 or max(effects) > 1:
            widening[number] = effects
    return max(widening, key=widening.__getitem__, default=0)


def _is_fit(sums: _ByCandidate, number: int, is_timed: bool) -> bool:
    """Whether a candidate's values repeat and are many enough."""
    tokens = sums.counts[number, :, :, -1].astype(float)
    documents, covered = sums.covered[number].sum(axis=0)
    values = _count_values(_lowest(*sums.lowest[number]))
    in_slice, by_slice = np.array(list(map(_count_values, sums.lowest[number]))), tokens.sum(axis=1)
    # A few values that each keep to one period are a finer time, such as a session, and no unit.
    is_finer_time = is_timed and values >= _MOST_DISTINCT * in_slice.sum()
    is_spread = in_slice >= (FEWEST if is_finer_time else FEWEST_FOLDS)
    allowed = np.maximum(_LARGEST_SHARE, _TIMES_EVEN / in_slice.clip(1))
    is_spread &= tokens.max(axis=1) <= allowed * by_slice
    return bool(
        covered >= _LEAST_COVERED * tokens.sum()
        and values <= _MOST_DISTINCT * documents
        and _even_values(tokens) >= _FEWEST_EVEN_VALUES
        and by_slice[is_spread].sum() >= by_slice.sum() / 2
    )


def _even_values(tokens: np.ndarray) -> float:
    """From tokens by slice and group: how many equal groups would be as evenly spread."""
    shares = tokens.sum(axis=0) / tokens.sum()
    return 1 / (shares @ shares)


def _lowest(*hashes: np.ndarray) -> np.ndarray:
    return np.unique(np.concatenate(hashes))[:_LOWEST]


def _count_values(lowest: np.ndarray) -> float:
    """Hashes are uniform, so the last of the lowest tells how densely they lie."""
    return len(lowest) * (2.0**64 / float(lowest[-1]) if len(lowest) == _LOWEST else 1)


def _sum(
    fields: list[str], names: list[str], folder: Folder, sources: list[PartSet]
) -> _ByCandidate:
    sums = _ByCandidate(
        np.zeros((len(fields), len(names), _GROUPS, _COLUMNS + 1), np.float32),
        np.zeros((len(names), 2, _COLUMNS + 1)),
        np.zeros((len(fields), len(names), 2)),
        [[np.zeros(0, np.uint64)] * len(names) for _ in fields],
    )
    for source in cancellable()(sources):
        for number, name in enumerate(names):
            if source.first <= name <= source.last:
                for rows in PartReader(folder, source, name, name).rows(parts.PASSAGES):
                    _add(sums, fields, number, rows.table, rows.words)
    return sums


def _add(
    sums: _ByCandidate, fields: list[str], slice: int, table: pa.Table, words: pa.Array
) -> None:
    ids, offsets = passages.flat(table)
    firsts = passages.run_starts(passages.column(table, "document"))
    sizes = np.diff(offsets[firsts], append=len(ids))
    column_of = (word_hashes(words) % np.uint64(_COLUMNS * _ONE_WORD_IN)).astype(np.int32)
    places = places_of(column_of < _COLUMNS, ids)
    owners = np.repeat(
        np.arange(len(firsts)), np.diff(places.searchsorted(offsets[firsts]), append=len(places))
    )
    cells, counts = np.unique(
        owners * _COLUMNS + look_up(column_of, ids[places]), return_counts=True
    )
    documents, columns = np.divmod(cells, _COLUMNS)
    for product, other in zip(sums.products[slice], (counts, sizes[documents]), strict=True):
        product += np.append(np.bincount(columns, counts * other, _COLUMNS), sizes @ sizes)
    own_units = rekey(passages.column(table, "key")[firsts], 0)
    for number, field in enumerate(fields):
        units = parts.candidate(table, field) if number else passages.column(table, "unit")
        units = units[firsts]
        groups = (np.where(units == 0, own_units, units) % np.uint64(_GROUPS)).astype(np.int64)
        by_group = np.bincount(groups[documents] * _COLUMNS + columns, counts, _GROUPS * _COLUMNS)
        sums.counts[number, slice, :, :-1] += by_group.reshape(_GROUPS, _COLUMNS)
        sums.counts[number, slice, :, -1] += np.bincount(groups, sizes, _GROUPS)
        sums.covered[number, slice] += np.count_nonzero(units), sizes[units != 0].sum()
        sums.lowest[number][slice] = _lowest(sums.lowest[number][slice], units[units != 0])
