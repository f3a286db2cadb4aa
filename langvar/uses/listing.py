"""A target's uses one by one: all of them, or a random sample of each group's."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from langvar.hashing import rekey
from langvar.store.folder import Folder
from langvar.tokens import passages
from langvar.uses.corpus import RunTasks
from langvar.uses.matching import Matcher, Matches
from langvar.uses.phrase_list import Finder, PhraseList
from langvar.uses.scan import StoredPassages, scan
from langvar.uses.target import Target
from langvar.uses.texts import TASK_BYTES, Text, shares_by_slice

#: A task lists about so many uses, and the client holds those of a few tasks.
_TASK_USES, _WAVE_USES = 100_000, 200_000

#: Gives columns for some uses.
Describe = Callable[[StoredPassages, Matches], Mapping[str, np.ndarray | pa.Array]]


@dataclass(frozen=True)
class UseTable:
    """What to list. Each use has its `slice`, a random `order`, and its describers' columns."""

    #: With a list, each use also has its phrase's number in the column `target`.
    target: Target | PhraseList
    #: Each is given the run's folder and a stored slice's words by token id.
    describers: Sequence[Callable[[Folder, pa.Array], Describe]]
    #: The stored columns that they need.
    columns: Sequence[str] = ()
    #: The `order` of each use to list, if not all are wanted.
    only: np.ndarray | None = None

    def sample(self, run_tasks: RunTasks, texts: Sequence[Text], most: int) -> pa.Table:
        """Up to so many for each text, or for each phrase there. Any sample holds all smaller."""
        task = partial(self._list, most)
        shares = [(share, 0, 1) for share in shares_by_slice(texts)]
        found = [table for own in run_tasks("uses", task, shares, TASK_BYTES) for table in own]
        return self._lowest(found, most) if found else pa.table({})

    def in_waves(
        self, run_tasks: RunTasks, texts: Sequence[Text], counts: Mapping[str, float]
    ) -> Iterator[pa.Table]:
        """All the uses, a few tasks' at a time. `counts` has their number in each text."""
        wave, size = [], 0.0
        whole = {text.name: sum(piece.tokens for piece in text.pieces) for text in texts}
        work = []
        for share in shares_by_slice(texts):
            own = sum(
                counts[one.name] * p.tokens / whole[one.name] for one in share for p in one.pieces
            )
            parts = int(own // _TASK_USES) + 1
            work += [((share, part, parts), own / parts) for part in range(parts)]
        for number, (item, uses) in enumerate(work, 1):
            wave.append(item)
            if (size := size + uses) >= _WAVE_USES - _TASK_USES / 2 or number == len(work):
                done = run_tasks("uses", partial(self._list, None), wave, TASK_BYTES)
                if tables := [table for own in done for table in own]:
                    yield pa.concat_tables(tables)
                wave, size = [], 0

    def _list(
        self, most: int | None, folder: Folder, work: tuple[list[Text], int, int]
    ) -> list[pa.Table]:
        """Of the documents in one of so many parts of the texts."""
        (texts, number, count), tables = work, list[pa.Table]()
        names = pa.array([text.name for text in texts], pa.large_string())
        for words, parts in scan(folder, texts, self.columns):
            find, describers = finder(self.target, words), None
            for part in parts:
                found, targets = find(part)
                keys = passages.column(part.table, "key")[found.rows]
                numbers = passages.column(part.table, "passage")[found.rows].astype(np.int64)
                order = rekey(keys, (numbers << 16) + found.starts - part.offsets[found.rows])
                if part.stored.weighted:  # An n-gram that is used more is drawn sooner.
                    order //= part.repeats[found.rows].astype(np.uint64)
                groups = targets * len(texts) + part.texts[found.rows]
                if self.only is not None:
                    kept = np.isin(order, self.only)
                elif most is not None:
                    kept = _first(groups, order, most)
                else:
                    kept = keys % np.uint64(count) == number
                found = found.pick(kept)
                if len(found.rows):
                    cells = {"slice": names.take(part.texts[found.rows]), "order": order[kept]}
                    cells |= (
                        {"target": targets[kept]} if isinstance(self.target, PhraseList) else {}
                    )
                    describers = describers or [one(folder, words) for one in self.describers]
                    for describe in describers:
                        cells |= describe(part, found)
                    tables.append(pa.table(cells))
                if most is not None and sum(map(len, tables[1:])) > _TASK_USES:
                    tables = [self._lowest(tables, most)]
        return tables if most is None or not tables else [self._lowest(tables, most)]

    def _lowest(self, tables: list[pa.Table], most: int) -> pa.Table:
        table = pa.concat_tables(tables)
        groups = np.zeros(len(table), np.int64)
        for name in {"slice", "target"}.intersection(table.column_names):
            encoded = table[name].combine_chunks().dictionary_encode()
            groups = groups * len(encoded.dictionary) + encoded.indices.to_numpy().astype(np.int64)
        return table.filter(_first(groups, table["order"].to_numpy(), most))


def finder(target: Target | PhraseList, words: pa.Array) -> Finder:
    """A target is one, whatever it pools, and has the number 0."""
    if isinstance(target, PhraseList):
        return target.finder(words)
    matcher = Matcher(target, words)

    def find(part: StoredPassages) -> tuple[Matches, np.ndarray]:
        found = matcher.find(part.ids, part.offsets, part.run_ends)
        return found, np.zeros(len(found.rows), np.int64)

    return find


def _first(groups: np.ndarray, order: np.ndarray, most: int) -> np.ndarray:
    """Which rows are among the first of their group in this order."""
    rows, kept = np.lexsort((order, groups)), np.zeros(len(groups), bool)
    kept[rows] = np.arange(len(rows)) - np.searchsorted(groups[rows], groups[rows]) < most
    return kept
