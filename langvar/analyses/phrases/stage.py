"""The tasks: finding the phrases, counting them, ranking them in blocks, and describing the top."""

from functools import partial

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from langvar.analyses.phrases.columns import PHRASES_TABLE
from langvar.analyses.phrases.search import established, published
from langvar.analyses.rankings import leading
from langvar.analyses.record import Outcome
from langvar.analyses.shifts import scoring, usage
from langvar.hashing import digest
from langvar.read.slicing.variables import timelines
from langvar.stages.context import Context
from langvar.store import work
from langvar.store.catalog import Catalog, Output
from langvar.store.folder import Folder
from langvar.store.outputs import WORK
from langvar.tokens.settings import Tokenizer
from langvar.uses import phrase_counts, phrase_search, vocabulary
from langvar.uses.courses import line_numbers
from langvar.uses.space import read_space
from langvar.uses.state import ShiftState, read_centres
from langvar.uses.sums import ENTRY_BYTES, PhraseScan
from langvar.uses.texts import TASK_BYTES, Text

#: The phrases that get courses and nearest words: at most so many, with so many entries in all.
_DESCRIBED, _DESCRIBED_ENTRIES = 300, 6000


def run(context: Context, catalog: Catalog, version: str) -> Outcome:
    shifts = catalog.outputs["shifts"]
    state = msgspec.convert(shifts.state, ShiftState)
    lines = line_numbers(timelines(catalog.variables, state.names), state.names)

    def make(attempt_dir: str) -> Output:
        steps = _PhraseSteps(state, [Text.of(stored) for stored in catalog.slices], attempt_dir)
        context.call("phrases", partial(steps.search, catalog.tokenizer), phrase_search.MEMORY)
        context.quietly("phrases", steps.count, range(len(steps.shares)), TASK_BYTES)
        entries = context.call("phrases", steps.choose, TASK_BYTES)
        count = scoring.block_count(entries) if entries and state.space_dir else 0
        memory = scoring.TASK_BYTES + ENTRY_BYTES * entries // max(count, 1)
        context.map("phrases", partial(steps.score, count), range(count), lambda _: memory)
        context.call("phrases", partial(steps.publish, count, lines), TASK_BYTES)
        work.clear_passing(context.folder, attempt_dir)
        return Output(attempt_dir, [PHRASES_TABLE.name])

    contents = [stored.content for stored in catalog.slices]
    name = digest(version, shifts.attempt_dir.rpartition("/")[0], contents)
    return Outcome(context.ensure("phrases", WORK, name, Output, make).content)


class _PhraseSteps:
    """Each public method is a task, which leaves its tables for the next."""

    def __init__(self, state: ShiftState, whole: list[Text], attempt_dir: str) -> None:
        self._state, self._whole, self._dir = state, whole, attempt_dir
        self._numbers = pd.Index([text.name for text in whole]).get_indexer(state.names)
        self._read = [whole[number].capped(state.cap) for number in self._numbers]
        self._least, self.shares = state.rule.least(state.tokens), phrase_counts.shares_of(whole)

    def search(self, tokenizer: Tokenizer, folder: Folder) -> None:
        self._save(folder, candidates=phrase_search.candidates(tokenizer, folder, self._whole))

    def count(self, folder: Folder, number: int) -> None:
        found = phrase_counts.count_share(
            self._load(folder, "candidates"), folder, self.shares[number]
        )
        work.leave_arrays(folder, self._dir, f"counts-{number}", found)

    def choose(self, folder: Folder) -> int:
        """Gives the entries of the phrases to rank."""
        done = (work.take_arrays(folder, self._dir, f"counts-{n}") for n in range(len(self.shares)))
        found = phrase_counts.gathered(self._load(folder, "candidates"), self._whole, done)
        found = established(found, self._whole, self._least)
        whole = np.array([self._whole[number].tokens for number in self._numbers])
        compared = found._replace(counts=found.counts[:, self._numbers])
        spread = compared.spread([text.tokens for text in self._read] / whole)
        spread = vocabulary.ranked(spread, self._state.rule, self._state.tokens)
        cells, names = found.counts.tocoo(), [text.name for text in self._whole]
        by_slice = {
            "word": found.phrases["word"].take(cells.row),
            "slice": pa.array(names, pa.large_string()).take(cells.col),
            "count": cells.data.astype(np.int64),
        }
        self._save(folder, found=found.with_totals(), spread=spread, by_slice=pa.table(by_slice))
        return int(spread["slices"].to_numpy().sum())

    def score(self, count: int, folder: Folder, number: int) -> None:
        scan = self._scan(folder, scoring.block(self._load(folder, "spread"), number, count))
        times = None if self._state.times is None else np.array(self._state.times)
        self._save(folder, **{f"scores-{number}": scoring.score(scan, times)})

    def publish(self, count: int, lines: list[int] | None, folder: Folder) -> None:
        scores = [self._load(folder, f"scores-{number}") for number in range(count)]
        ranked = scoring.ranking(scores or [scoring.no_scores()], self._state.names, self._least)
        rows, used = ranked.shifts.to_pandas(), usage.no_usage()
        if len(rows):
            first = rows["word"][rows["slices"].cumsum() <= _DESCRIBED_ENTRIES][:_DESCRIBED]
            top = self._load(folder, "spread").filter(
                pc.field("word").isin([*first, *leading(rows).words])
            )
            used = usage.usage_table(self._scan(folder, top), usage.NEIGHBOURS, lines)
        table = pa.Table.from_pandas(published(self._load(folder, "found"), rows))
        self._save(
            folder, phrases=table, ranking=ranked.shifts, dates=ranked.shift_dates, usage=used
        )

    def _scan(self, folder: Folder, phrases: pa.Table) -> PhraseScan:
        assert self._state.space_dir and self._state.centres_dir
        space = read_space(folder, self._state.space_dir)
        centres = read_centres(folder, self._state.centres_dir)
        return PhraseScan(folder, space, self._read, centres, phrases)

    def _load(self, folder: Folder, name: str) -> pa.Table:
        return work.load_table(folder, self._dir, name)

    def _save(self, folder: Folder, **tables: pa.Table) -> None:
        for name, table in tables.items():
            work.save_table(folder, self._dir, name, table)
