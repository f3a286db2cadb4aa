"""The tasks: a shared space, then whole slices, then the words in blocks."""

from dataclasses import dataclass
from functools import partial

import msgspec
import numpy as np
import pyarrow as pa

from langvar.analyses.record import Outcome
from langvar.analyses.shifts import borrowing, scoring, slices, usage
from langvar.analyses.shifts.columns import VARIABLES_TABLE
from langvar.analyses.shifts.scoring import TASK_BYTES
from langvar.code_version import code_version
from langvar.errors import LangvarError, listing
from langvar.hashing import digest
from langvar.measure.shift_means import FEWEST_FOLDS
from langvar.read.slicing.slicer import arrange
from langvar.read.slicing.variables import both, timelines
from langvar.stages.context import Context
from langvar.store import work
from langvar.store.catalog import Catalog, Output
from langvar.store.folder import Folder
from langvar.store.outputs import WORK, discard, ensure
from langvar.store.slices import StoredSlice
from langvar.uses import profiles, space, vocabulary
from langvar.uses.comparisons import Comparison, of_each_variable
from langvar.uses.courses import line_numbers
from langvar.uses.profiles import CommonWords
from langvar.uses.state import SharedSpace, ShiftState, read_centres
from langvar.uses.sums import ENTRY_BYTES, WordScan
from langvar.uses.texts import Text
from langvar.uses.vocabulary import WordRule, positions

#: With more slices than this, no pair has its top words stored.
_MOST_SLICES_WITH_LEADERS = 150
#: So many points on the top words' courses are stored with intervals. Others get them when asked.
_COURSE_INTERVALS = 50_000


@dataclass(frozen=True)
class _Blocks:
    """What every block of words shares."""

    state: ShiftState
    texts: list[Text]
    spread_dir: str
    count: int
    digest: str
    #: In a run with two variables: each one's levels, within those of the other.
    variables: dict[str, Comparison]
    timelines: list[int] | None


def run(context: Context, catalog: Catalog, version: str) -> Outcome:
    job, settings = context.job, context.job.shifts
    texts = [Text.of(stored).capped(settings.tokens) for stored in _usable(context, catalog.slices)]
    names, times = arrange([text.name for text in texts], job.source)
    texts.sort(key=lambda text: names.index(text.name))
    least = settings.min_count
    rule = WordRule(least or job.words.min_count, least is None, settings.numerals)
    state = ShiftState(names, times, settings.tokens, rule)
    if len(texts) < 2 and not context.trains_models:
        raise LangvarError(
            f"Shift compares slices that have {FEWEST_FOLDS} units or more, and there is "
            f"{f'only {names[0]}' if names else 'none'}. Check --by and --unit, or add inputs."
        )
    if len(texts) < 2:
        empty = partial(_write_nothing, state, context.folder)
        tables = context.ensure("shifts", WORK, digest(version), Output, empty).content
    else:
        state, tables = _measure(context, catalog, texts, state, version)
    output = msgspec.structs.replace(tables, state=msgspec.to_builtins(state))
    return Outcome(output, mapped=_distances(context.folder, output, names), slices=names)


def _distances(folder: Folder, output: Output, names: list[str]) -> np.ndarray:
    """For the map. Slices that share no common word count as far apart."""
    pairs = work.load_table(folder, output.attempt_dir, "slice_shifts")
    a, b = (positions(pairs[side].combine_chunks(), pa.array(names, pa.string())) for side in "ab")
    distances = np.zeros((len(names), len(names)))
    distances[a, b] = distances[b, a] = np.nan_to_num(pairs["shift"].to_numpy(), nan=1)
    return distances


def _usable(context: Context, slices: list[StoredSlice]) -> list[StoredSlice]:
    """Says which slices are left out, and which are not read to their end."""
    settings = context.job.shifts
    enough = [one for one in slices if one.units is None or one.units >= FEWEST_FOLDS]
    if few := [one.name for one in slices if one.units is not None and one.units < FEWEST_FOLDS]:
        context.warn(
            f"Shift needs text from {FEWEST_FOLDS} units or more in a slice, so it leaves out "
            f"{listing(few)}. Use wider slices, or a smaller --unit."
        )
    largest = sorted(enough, key=lambda stored: -stored.tokens)[: settings.slices]
    if len(largest) < len(enough):
        context.warn(
            f"Shift covers the largest {len(largest):,} of {len(enough):,} slices, down to "
            f"{largest[-1].tokens:,} tokens. Raise shifts.slices to include more."
        )
    if cut := [
        one.name for one in largest if Text.of(one).capped(settings.tokens).tokens < one.usable
    ]:
        context.note(
            f"Shift reads a random {settings.tokens:,} tokens of {listing(cut)}. "
            "Raise shifts.tokens to read more."
        )
    return largest


def _measure(
    context: Context, catalog: Catalog, texts: list[Text], state: ShiftState, version: str
) -> tuple[ShiftState, Output]:
    sizes, identities = [text.tokens for text in texts], [text.identity for text in texts]

    def count_words(attempt_dir: str) -> int:
        return context.call("shifts", partial(_write_spread, texts, state.rule, attempt_dir))

    name = digest(code_version(__name__), identities, state.rule)
    spread = context.ensure("shifts", WORK, name, int, count_words)
    entries = spread.content

    space_name, space_dir, common, sample_tokens = (
        borrowing.borrow(context)
        if context.job.shifts.space
        else _own_space(context, texts, spread.attempt_dir)
    )
    name = digest(code_version(slices.__name__), space_name, common, identities, state.names)
    compare = partial(slices.compare, context, texts, space_dir, common)
    whole = context.ensure("slice shifts", WORK, name, slices.Compared, compare)
    alone = whole.content.alone
    if len(alone) == len(texts) and not context.trains_models:
        raise LangvarError(
            f"No word is used by {FEWEST_FOLDS} units or more in each of two slices, so there is "
            "no shift to measure. Check that the slices are in one language, or add text."
        )
    if alone:
        context.warn(
            f"No common word is used by {FEWEST_FOLDS} units both in {listing(alone)} and "
            "in another slice, so shift is empty there. Use wider slices, or add text."
        )
    state = msgspec.structs.replace(
        state,
        tokens=sum(sizes),
        sample_tokens=sample_tokens,
        common=common,
        pieces=whole.content.pieces,
        space_dir=space_dir,
        centres_dir=whole.attempt_dir,
    )
    count = scoring.block_count(entries)
    two = [one.among(state.names) for one in both(catalog.variables)]
    variables = of_each_variable(two, state.names)
    lines = line_numbers(timelines(catalog.variables, state.names), state.names)
    name = digest(version, name, state.rule, state.times, count, list(variables), lines)
    blocks = _Blocks(state, texts, spread.attempt_dir, count, name, variables, lines)
    memory = TASK_BYTES + ENTRY_BYTES * entries // count

    def rank(attempt_dir: str) -> Output:
        task = partial(_ensure_block, blocks)
        done = context.map("shifts", task, range(count), lambda _: memory)
        write = partial(_write_tables, blocks, done, attempt_dir)
        tables = context.call("shifts", write, TASK_BYTES)
        discard(context.folder, done)
        return Output(attempt_dir, tables)

    return state, context.ensure("shifts", WORK, name, Output, rank).content


def _own_space(context: Context, texts: list[Text], spread_dir: str) -> SharedSpace:
    training = partial(space.ensure_space, context.job.seed)
    ((name, space_dir, reused),) = context.map(
        "shared space", training, [texts], lambda _: space.MEMORY
    )
    context.keep("shared space", [(space_dir, reused)])
    common = context.call(
        "common words", partial(_choose_common, space_dir, spread_dir, len(texts))
    )
    return SharedSpace(name, space_dir, common, sum(space.sample_sizes([t.tokens for t in texts])))


def _choose_common(space_dir: str, spread_dir: str, count: int, folder: Folder) -> CommonWords:
    spread = work.load_table(folder, spread_dir, "spread")
    return profiles.common_words(folder, space_dir, spread, count)


def _write_spread(texts: list[Text], rule: WordRule, attempt_dir: str, folder: Folder) -> int:
    """Gives the entries of the words to rank."""
    spread = vocabulary.spread_of_words(folder, texts)
    words = vocabulary.ranked(spread, rule, sum(text.tokens for text in texts))
    work.save_table(folder, attempt_dir, "spread", spread)
    return int(words["slices"].to_numpy().sum())


def _least(blocks: _Blocks) -> np.ndarray:
    """For each two slices, the uses that a word needs to be ranked for that pair."""
    sizes = np.array([text.tokens for text in blocks.texts])
    return np.vectorize(blocks.state.rule.least)(sizes[:, None] + sizes)


def _scan(blocks: _Blocks, folder: Folder, number: int) -> WordScan:
    assert blocks.state.space_dir and blocks.state.centres_dir
    spread = work.load_table(folder, blocks.spread_dir, "spread")
    ranked = vocabulary.ranked(spread, blocks.state.rule, blocks.state.tokens)
    words = scoring.block(ranked, number, blocks.count)
    centres = read_centres(folder, blocks.state.centres_dir)
    shared = space.read_space(folder, blocks.state.space_dir)
    return WordScan(folder, shared, blocks.texts, centres, words, blocks.state.pieces)


def _ensure_block(blocks: _Blocks, folder: Folder, number: int) -> str:
    """A block outlasts an interrupted run, and is discarded once the tables are made."""
    state = blocks.state

    def make(attempt_dir: str) -> None:
        scan = _scan(blocks, folder, number)
        room = _COURSE_INTERVALS // blocks.count
        is_small = len(scan.slices) <= room or blocks.timelines is None
        used = usage.Usage(scan, blocks.timelines, is_small)
        leaders = scoring.PairLeaders(_least(blocks))
        has_leaders = 2 < len(state.names) <= _MOST_SLICES_WITH_LEADERS
        times = None if state.times is None else np.array(state.times)
        scores = scoring.score(scan, times, leaders if has_leaders else None, usage=used)
        if not is_small:
            first = scores.sort_by([("order", "descending")])
            first = first.filter(np.cumsum(first["slices"]) <= room)
            used.add_in_full(positions(first["word"].combine_chunks(), scan.words))
        work.save_table(folder, attempt_dir, "scores", scores)
        work.save_table(folder, attempt_dir, "leaders", leaders.table(scan))
        work.save_table(folder, attempt_dir, "usage", used.table(usage.NEIGHBOURS))
        for index, levels in enumerate(blocks.variables.values()):
            scores = scoring.score(scan, comparison=levels)
            work.save_table(folder, attempt_dir, f"scores-{index}", scores)

    return ensure(folder, WORK, digest(blocks.digest, number), type(None), make)[0].attempt_dir


def _write_tables(
    blocks: _Blocks, block_dirs: list[str], attempt_dir: str, folder: Folder
) -> list[str]:
    def of_blocks(name: str) -> list[pa.Table]:
        return [work.load_table(folder, block_dir, name) for block_dir in block_dirs]

    state = blocks.state
    assert state.centres_dir
    pairs = work.load_table(folder, state.centres_dir, "slice_shifts")
    tables = _publish(folder, attempt_dir, of_blocks("scores"), state, pairs)
    work.save_table(folder, attempt_dir, "leaders", scoring.join_leaders(of_blocks("leaders")))
    if blocks.variables:
        rankings, least = [], state.rule.least(state.tokens)
        for index, (variable, levels) in enumerate(blocks.variables.items()):
            words = scoring.ranking(of_blocks(f"scores-{index}"), levels.sides, least).shifts
            rankings.append(words.add_column(0, "variable", pa.repeat(variable, len(words))))
        work.save_table(folder, attempt_dir, VARIABLES_TABLE.name, pa.concat_tables(rankings))
        tables.append(VARIABLES_TABLE.name)
    used = (work.load_table(folder, block_dir, "usage") for block_dir in block_dirs)
    work.save_parts(folder, attempt_dir, "usage", used)
    return tables


def _write_nothing(state: ShiftState, folder: Folder, attempt_dir: str) -> Output:
    pairs = profiles.pairs_table([], np.empty((6, 0)))
    return Output(attempt_dir, _publish(folder, attempt_dir, [scoring.no_scores()], state, pairs))


def _publish(
    folder: Folder, attempt_dir: str, scores: list[pa.Table], state: ShiftState, pairs: pa.Table
) -> list[str]:
    ranked = scoring.ranking(scores, state.names, state.rule.least(state.tokens))
    tables = ranked._asdict() | {"slice_shifts": pairs}
    for name, table in tables.items():
        work.save_table(folder, attempt_dir, name, table)
    return list(tables)
