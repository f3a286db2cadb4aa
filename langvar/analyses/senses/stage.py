"""The tasks: a sample of the top words' uses, their senses, and the counts of those."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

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
from langvar.analyses.senses.inventory import Inventory
from langvar.analyses.senses.kinds import kind_of
from langvar.analyses.shifts.columns import VARIABLES_TABLE
from langvar.hashing import digest
from langvar.measure.shares import shares_of
from langvar.read.slicing.variables import timelines
from langvar.stages.context import Context
from langvar.store import work
from langvar.store.catalog import Catalog, Output
from langvar.store.folder import Folder
from langvar.store.outputs import WORK
from langvar.tokens.marks import CAPITAL
from langvar.tokens.settings import Tokenizer
from langvar.uses.phrase_list import PhraseList
from langvar.uses.scan import scan
from langvar.uses.space import read_space
from langvar.uses.state import ShiftState
from langvar.uses.surroundings import Surroundings
from langvar.uses.texts import TASK_BYTES, Text

_WORDS_A_TASK = 6


class _Found(NamedTuple):
    inventory: Inventory
    #: The sample that it was found in, and each of those uses' sense.
    uses: Surroundings
    senses: np.ndarray


def run(context: Context, catalog: Catalog, version: str) -> Outcome:
    ranked = {name: one for name, one in catalog.outputs.items() if name in ("shifts", "phrases")}
    state = msgspec.convert(ranked["shifts"].state, ShiftState)
    stored = {one.name: one for one in catalog.slices}
    texts = [Text.of(stored[name]).capped(state.cap) for name in state.names]

    def make(attempt_dir: str) -> Output:
        words = context.call("senses", partial(_top_words, ranked))
        rows = _tables(context, catalog, state, texts, words) if words else []
        for number, table in enumerate(TABLES):
            own = [one[number] for one in rows if len(one[number])] or [pd.DataFrame()]
            frame = pd.concat(own).reindex(columns=list(table.columns))
            made = pa.Table.from_pandas(frame, preserve_index=False)
            work.save_table(context.folder, attempt_dir, table.name, made)
        return Output(attempt_dir, [table.name for table in TABLES])

    sources = [one.attempt_dir.rpartition("/")[0] for one in ranked.values()]
    name = digest(version, sources, context.job.tokens.examples)
    return Outcome(context.ensure("senses", WORK, name, Output, make).content)


def _top_words(outputs: dict[str, Output], folder: Folder) -> dict[str, Sequence[str]]:
    """The words and the phrases that the findings name, with their tokens."""

    def table(analysis: str, name: str) -> pd.DataFrame:
        return work.load_table(folder, outputs[analysis].attempt_dir, name).to_pandas()

    rankings = [table("shifts", "shifts")]
    if VARIABLES_TABLE.name in outputs["shifts"].tables:
        rankings = [own for _, own in table("shifts", VARIABLES_TABLE.name).groupby("variable")]
    found: dict[str, Sequence[str]] = {
        word: [word] for ranking in rankings for word in leading(ranking).words
    }
    if "phrases" in outputs:
        tokens = table("phrases", "found").set_index("word")["parts"]
        found |= {one: [*tokens[one]] for one in leading(table("phrases", "ranking")).words}
    return found


def _tables(
    context: Context,
    catalog: Catalog,
    state: ShiftState,
    texts: list[Text],
    words: dict[str, Sequence[str]],
) -> list[list[pd.DataFrame]]:
    """Each word's rows of each table."""
    assert state.space_dir
    listed, most = PhraseList([*words.values()]), reading.most_a_slice(len(texts))
    sample = reading.use_table(listed, state.space_dir).sample(context.quietly, texts, most)
    sample = sample.filter(pc.field("weight") > 0)
    samples = [
        (word, reading.balanced(sample.filter(pc.field("target") == at), reading.FITTED_USES))
        for at, word in enumerate(words)
    ]
    batches = [samples[at : at + _WORDS_A_TASK] for at in range(0, len(words), _WORDS_A_TASK)]
    task = partial(_find, state.space_dir, catalog.tokenizer, context.job.tokens.examples)
    found = [
        one for own in context.map("senses", task, batches, lambda _: TASK_BYTES) for one in own
    ]
    classifiers = [one.inventory.classifier for one in found]
    counts = reading.count_senses(context.quietly, listed, state.space_dir, texts, classifiers)
    capitals = context.call("senses", partial(_share_of_capitals, texts))

    lines, rows = timelines(catalog.variables, state.names), []
    is_testable = np.array([text.is_testable for text in texts])
    for word, (inventory, uses, senses), own in zip(words, found, counts, strict=True):
        shares = shares_of(own, is_testable)
        changes = inventory.change_table(state.names, shares, lines)
        labels = inventory.label_table(own).assign(kind=kind_of(uses, senses, changes, capitals))
        tables = labels, inventory.share_table(state.names, shares), changes
        rows.append([table.assign(word=word) for table in tables])
    return rows


def _find(
    space_dir: str,
    tokenizer: Tokenizer,
    shows_text: bool,
    folder: Folder,
    samples: Sequence[tuple[str, pa.Table]],
) -> list[_Found]:
    describer, found = SenseDescriber(read_space(folder, space_dir), tokenizer, shows_text), []
    for word, sample in samples:
        uses = Surroundings.of(sample)
        vectors = describer.features.whole(uses)
        classifier = induced(describer.features, uses, vectors)
        inventory = describer.inventory(word, uses, vectors, classifier)
        found.append(_Found(inventory, uses, inventory.classifier.classes(vectors) + 1))
    return found


def _share_of_capitals(texts: list[Text], folder: Folder) -> float:
    """In the start of the largest slice."""
    largest = max(texts, key=lambda text: text.tokens)
    _, parts = next(scan(folder, [largest], ["marks"]))
    return float((next(parts).marks == CAPITAL).mean())
