"""The tasks: each finds and counts the senses of some of the top words."""

from collections.abc import Sequence
from functools import partial

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from langvar.analyses.rankings import leading
from langvar.analyses.record import Outcome
from langvar.analyses.senses import reading
from langvar.analyses.senses.columns import TABLES
from langvar.analyses.senses.describing import SenseDescriber
from langvar.analyses.senses.induction import induced
from langvar.analyses.senses.kinds import kind_of
from langvar.analyses.shifts.columns import VARIABLES_TABLE
from langvar.hashing import digest
from langvar.measure.shares import shares_of
from langvar.read.slicing.variables import Timeline, timelines
from langvar.stages.context import Context
from langvar.store import work
from langvar.store.catalog import Catalog, Output
from langvar.store.folder import Folder
from langvar.store.outputs import WORK
from langvar.tokens.marks import CAPITAL
from langvar.tokens.settings import Tokenizer
from langvar.uses.corpus import in_this_task
from langvar.uses.phrase_list import PhraseList
from langvar.uses.scan import scan
from langvar.uses.space import read_space
from langvar.uses.state import ShiftState
from langvar.uses.surroundings import Surroundings
from langvar.uses.texts import TASK_BYTES, Text

#: Each task reads all the text twice, so there are few.
_TOP_WORDS, _TASKS = 24, 2


class _SenseWork(msgspec.Struct):
    """What the tasks share."""

    #: Those of the analyses that rank words and phrases.
    outputs: dict[str, Output]
    space_dir: str
    texts: list[Text]
    lines: dict[str, Timeline]
    tokenizer: Tokenizer
    shows_text: bool
    attempt_dir: str


def run(context: Context, catalog: Catalog, version: str) -> Outcome:
    ranked = {name: one for name, one in catalog.outputs.items() if name in ("shifts", "phrases")}
    state, shows_text = (
        msgspec.convert(ranked["shifts"].state, ShiftState),
        context.job.tokens.examples,
    )
    stored = {one.name: one for one in catalog.slices}
    texts = [Text.of(stored[name]).capped(state.cap) for name in state.names]

    def make(attempt_dir: str) -> Output:
        lines, tasks = (
            timelines(catalog.variables, state.names),
            range(_TASKS * bool(state.space_dir)),
        )
        shared = _SenseWork(
            ranked, state.space_dir or "", texts, lines, catalog.tokenizer, shows_text, attempt_dir
        )
        context.map("senses", partial(_write_part, shared), tasks, lambda _: TASK_BYTES)
        context.call("senses", partial(_join_parts, attempt_dir, tasks))
        return Output(attempt_dir, [table.name for table in TABLES])

    sources = [one.attempt_dir.rpartition("/")[0] for one in ranked.values()]
    name = digest(version, sources, shows_text)
    return Outcome(context.ensure("senses", WORK, name, Output, make).content)


def _top_words(outputs: dict[str, Output], folder: Folder) -> dict[str, Sequence[str]]:
    """The top words, and the phrases that the findings name, with their tokens."""

    def table(analysis: str, name: str) -> pd.DataFrame:
        return work.load_table(folder, outputs[analysis].attempt_dir, name).to_pandas()

    rankings = [table("shifts", "shifts")]
    if VARIABLES_TABLE.name in outputs["shifts"].tables:
        rankings = [own for _, own in table("shifts", VARIABLES_TABLE.name).groupby("variable")]
    words = (word for one in rankings for word in leading(one, _TOP_WORDS // len(rankings)).words)
    found: dict[str, Sequence[str]] = {word: [word] for word in words}
    if "phrases" in outputs:
        tokens = table("phrases", "found").set_index("word")["parts"]
        found |= {one: [*tokens[one]] for one in leading(table("phrases", "ranking")).words}
    return found


def _write_part(shared: _SenseWork, folder: Folder, number: int) -> None:
    words = list(_top_words(shared.outputs, folder).items())
    words = words[number * len(words) // _TASKS : (number + 1) * len(words) // _TASKS]
    rows = _tables(shared, folder, dict(words)) if words else []
    for place, table in enumerate(TABLES):
        _save(
            folder,
            shared.attempt_dir,
            f"{table.name}-{number}",
            place,
            [one[place] for one in rows],
        )


def _join_parts(attempt_dir: str, tasks: range, folder: Folder) -> None:
    for place, table in enumerate(TABLES):
        parts = (work.load_table(folder, attempt_dir, f"{table.name}-{number}") for number in tasks)
        _save(folder, attempt_dir, table.name, place, [part.to_pandas() for part in parts])


def _save(
    folder: Folder, attempt_dir: str, name: str, place: int, parts: list[pd.DataFrame]
) -> None:
    """With the columns of the table at this place in `TABLES`."""
    rows = pd.concat([part for part in parts if len(part)] or [pd.DataFrame(dtype=object)])
    rows = rows.reindex(columns=list(TABLES[place].columns)).astype({"word": object})
    work.save_table(folder, attempt_dir, name, pa.Table.from_pandas(rows, preserve_index=False))


def _tables(
    shared: _SenseWork, folder: Folder, words: dict[str, Sequence[str]]
) -> list[list[pd.DataFrame]]:
    """Each word's rows of each table."""
    texts, listed, run_tasks = shared.texts, PhraseList([*words.values()]), in_this_task(folder)
    most = reading.most_a_slice(len(texts))
    sample = reading.use_table(listed, shared.space_dir).sample(run_tasks, texts, most)
    space, found = read_space(folder, shared.space_dir), []
    describer = SenseDescriber(space, shared.tokenizer, shared.shows_text)
    for number, word in enumerate(words):
        own = sample.filter((pc.field("target") == number) & (pc.field("weight") > 0))
        uses = Surroundings.of(reading.balanced(own, reading.FITTED_USES))
        vectors = describer.features.whole(uses)
        inventory = describer.inventory(
            word, uses, vectors, induced(describer.features, uses, vectors)
        )
        found.append((inventory, uses, inventory.classifier.classes(vectors) + 1))
    classifiers = [inventory.classifier for inventory, _, _ in found]
    counts = reading.count_senses(run_tasks, listed, shared.space_dir, texts, classifiers)

    names, capitals, rows = [text.name for text in texts], _share_of_capitals(texts, folder), []
    is_testable = np.array([text.is_testable for text in texts])
    for word, (inventory, uses, senses), tally in zip(words, found, counts, strict=True):
        shares = shares_of(tally, is_testable)
        changes = inventory.change_table(names, shares, shared.lines)
        labels = inventory.label_table(tally).assign(kind=kind_of(uses, senses, changes, capitals))
        tables = labels, inventory.share_table(names, shares), changes
        rows.append([table.assign(word=word) for table in tables])
    return rows


def _share_of_capitals(texts: list[Text], folder: Folder) -> float:
    """In the start of the largest slice."""
    largest = max(texts, key=lambda text: text.tokens)
    _, parts = next(scan(folder, [largest], ["marks"]))
    return float((next(parts).marks == CAPITAL).mean())
