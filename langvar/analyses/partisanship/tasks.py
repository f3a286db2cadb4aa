"""Partisanship as tasks, each of which holds the sparse counts of some features at one level.

A first round gives each unit's size, which every feature's term needs. A level that one task can
hold needs no such round.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from langvar.analyses.partisanship.features import Features
from langvar.measure.partisanship import FeatureSums, UnitCounts, estimate, sums_of
from langvar.store.folder import Folder
from langvar.uses.corpus import RunTasks
from langvar.uses.scan import scan
from langvar.uses.texts import Text

COLUMNS = ["level", "partisanship", "low", "high", "placebo"]
#: A task counts about so many uses, in so many bytes.
TASK_USES, TASK_BYTES = 3_000_000, 500_000_000
#: The client holds the units' sizes from so many tasks at a time.
_WAVE = 16
_LEADERS = 1000


class Level(NamedTuple):
    """The two sides' texts. All are of one selection."""

    a: Sequence[Text]
    b: Sequence[Text]


class _Shard(NamedTuple):
    level: Level
    number: int
    count_of_shards: int
    #: By unit's hash, in order: its uses of features on each side. None if this is the only shard.
    sizes: pd.DataFrame | None = None


class Partisanship(NamedTuple):
    table: pd.DataFrame
    #: By key, for the features that add most at some level: `contribution, count_a, count_b`, and
    #: `lean`, which is positive if the first side uses it more.
    leaders: pd.DataFrame


def measure(run_tasks: RunTasks, features: Features, levels: Mapping[str, Level]) -> Partisanship:
    work: list[_Shard] = []
    for level in levels.values():
        count = -(-sum(text.tokens for side in level for text in side) // TASK_USES)
        shards = [_Shard(level, number, count) for number in range(count)]
        sizes = None
        for start in range(0, count if count > 1 else 0, _WAVE):
            wave = shards[start : start + _WAVE]
            found = run_tasks("partisanship", partial(_sizes, features), wave, TASK_BYTES)
            sizes = pd.concat([sizes, *found]).groupby(level=0).sum()
        work += [shard._replace(sizes=sizes) for shard in shards]
    done = run_tasks("partisanship", partial(_sums, features), work, TASK_BYTES)

    rows = []
    for name, level in levels.items():
        own = [one for shard, one in zip(work, done, strict=True) if shard.level is level]
        rows.append((name, *estimate([sums for sums, _, _ in own], own[0][1])))
    leaders = pd.concat(one for _, _, one in done).groupby(level=0).sum()
    table = pd.DataFrame(rows, columns=COLUMNS)
    leaders["contribution"] /= max(table["partisanship"].count(), 1)
    return Partisanship(table, leaders.sort_values("contribution", ascending=False, kind="stable"))


def _sizes(features: Features, folder: Folder, shard: _Shard) -> pd.DataFrame:
    entries, _, units = _count(features, folder, shard)
    return _by_unit(entries, units)


def _by_unit(entries: UnitCounts, units: np.ndarray) -> pd.DataFrame:
    sizes = [np.bincount(entries.units, own, len(units)) for own in entries.counts]
    return pd.DataFrame(np.transpose(sizes), units).loc[lambda own: own.any(axis=1)].sort_index()


def _sums(
    features: Features, folder: Folder, shard: _Shard
) -> tuple[FeatureSums, np.ndarray, pd.DataFrame]:
    """With the number of units on each side, and the features that add most."""
    entries, keys, units = _count(features, folder, shard)
    by_unit = _by_unit(entries, units) if shard.sizes is None else shard.sizes
    entries = entries._replace(units=by_unit.index.get_indexer(units)[entries.units])
    sizes = np.ascontiguousarray(by_unit.to_numpy().T)
    sums, excess = sums_of(entries, sizes)
    a, b = (np.bincount(entries.features, own, len(keys)) for own in entries.counts)
    lean = a * sizes[1].sum() - b * sizes[0].sum()
    columns = {
        "contribution": excess,
        "count_a": a,
        "count_b": b,
        "lean": lean / max(sizes.sum(), 1),
    }
    leaders = pd.DataFrame(columns, keys, dtype=float).nlargest(_LEADERS, "contribution")
    return sums, np.count_nonzero(sizes, axis=1), leaders


def _count(
    features: Features, folder: Folder, shard: _Shard
) -> tuple[UnitCounts, np.ndarray, np.ndarray]:
    """For the features that two units or more use. With their keys, and the units' hashes."""
    finder, texts = features.finder(*shard[1:3]), [*shard.level.a, *shard.level.b]
    keys, units, writers, seen = [np.zeros(0, np.uint64)], [np.zeros(0, np.uint64)], [], 0
    for words, parts in scan(folder, texts, ["marks"] * (features.kind != "words")):
        find = finder(words)
        for part in parts:
            starts, own = find(part)
            # A writer is a unit on one side. Each passage's is kept once, and not for each use.
            uses = np.diff(np.searchsorted(starts, part.offsets))
            sides = part.texts[uses > 0] >= len(shard.level.a)
            numbers = 2 * (seen + np.arange(len(sides), dtype=np.int32)) + sides
            keys.append(own)
            units.append(part.units[uses > 0])
            writers.append(np.repeat(numbers, uses[uses > 0]))
            seen += len(sides)
    feature_of, distinct = pd.factorize(np.concatenate(keys))
    unit_of, hashes = pd.factorize(np.concatenate(units))
    writer = np.concatenate([np.zeros(0, np.int32), *writers])
    cells = np.sort(feature_of << 32 | unit_of[writer >> 1] << 1 | writer & 1)
    del keys, writers, feature_of, writer

    firsts = np.flatnonzero(np.diff(cells >> 1, prepend=-1))
    of_second = np.add.reduceat(cells & 1, firsts) if len(firsts) else firsts
    counts = np.array([np.diff(firsts, append=len(cells)) - of_second, of_second], float)
    entries = UnitCounts(cells[firsts] >> 32, (cells[firsts] & 0xFFFFFFFF) >> 1, counts)
    is_shared = np.bincount(entries.features, minlength=len(distinct)) >= 2
    entries = entries.pick(np.flatnonzero(is_shared[entries.features]))
    entries = entries._replace(features=(np.cumsum(is_shared) - 1)[entries.features])
    return entries, distinct[is_shared], hashes
