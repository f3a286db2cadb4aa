"""The tasks: finding the phrases, ranking them, and describing the top ones for the report."""

from functools import partial

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from langvar.analyses.phrases.columns import PHRASES_TABLE
from langvar.analyses.phrases.search import find_phrases, published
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
from langvar.uses import comparisons, vocabulary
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

    def make(attempt_dir: str) -> Output:
        for name, table in _tables(context, catalog, state, attempt_dir).items():
            work.save_table(context.folder, attempt_dir, name, table)
        return Output(attempt_dir, [PHRASES_TABLE.name])

    contents = [stored.content for stored in catalog.slices]
    name = digest(version, shifts.attempt_dir.rpartition("/")[0], contents)
    return Outcome(context.ensure("phrases", WORK, name, Output, make).content)


def _tables(
    context: Context, catalog: Catalog, state: ShiftState, attempt_dir: str
) -> dict[str, pa.Table]:
    whole, least = [Text.of(stored) for stored in catalog.slices], state.rule.least(state.tokens)
    found = find_phrases(context.quietly, catalog.tokenizer, whole, least)
    names = pd.Index([text.name for text in whole])
    numbers = names.get_indexer(state.names)
    texts = [whole[number].capped(state.cap) for number in numbers]
    read = [text.tokens / whole[number].tokens for text, number in zip(texts, numbers, strict=True)]
    spread = found._replace(counts=found.counts[:, numbers]).spread(np.array(read))
    spread, scores = vocabulary.ranked(spread, state.rule, state.tokens), [scoring.no_scores()]

    if state.space_dir and state.centres_dir and len(spread):
        centres = read_centres(context.folder, state.centres_dir)
        times = None if state.times is None else np.array(state.times)
        slices = comparisons.of_slices(state.names)
        task = partial(scoring.score_block, state.space_dir, texts, centres, slices, times, ())
        blocks, memory = scoring.blocks_of(spread)
        scores += context.map("phrases", task, blocks, lambda _: memory)
    ranked = scoring.ranking(scores, state.names, least)

    described = spread.filter(pc.is_in(spread["word"], _top(ranked.shifts)))
    lines = line_numbers(timelines(catalog.variables, state.names), state.names)
    describe = partial(_write_usage, state, texts, described, lines, attempt_dir)
    context.call("phrases", describe, TASK_BYTES + ENTRY_BYTES * _DESCRIBED_ENTRIES)

    rows = published(found, ranked.shifts.to_pandas())
    cells = found.counts.tocoo()
    by_slice = {
        "word": found.phrases["word"].take(cells.row),
        "slice": pa.array(names, pa.large_string()).take(cells.col),
        "count": cells.data.astype(np.int64),
    }
    return {
        PHRASES_TABLE.name: pa.Table.from_pandas(rows, preserve_index=False),
        "found": found.phrases,
        "by_slice": pa.table(by_slice),
        "ranking": ranked.shifts,
        "dates": ranked.shift_dates,
    }


def _top(ranking: pa.Table) -> pa.Array:
    """The first, and any others that the findings name."""
    rows = ranking.to_pandas()
    first = rows["word"][rows["slices"].cumsum() <= _DESCRIBED_ENTRIES][:_DESCRIBED]
    return pa.array([*first, *leading(rows).words], pa.large_string())


def _write_usage(
    state: ShiftState,
    texts: list[Text],
    phrases: pa.Table,
    lines: list[int] | None,
    attempt_dir: str,
    folder: Folder,
) -> None:
    table = usage.no_usage()
    if state.space_dir and state.centres_dir and len(phrases):
        space, centres = (
            read_space(folder, state.space_dir),
            read_centres(folder, state.centres_dir),
        )
        scan = PhraseScan(folder, space, texts, centres, phrases)
        table = usage.usage_table(scan, usage.NEIGHBOURS, lines)
    work.save_table(folder, attempt_dir, "usage", table)
