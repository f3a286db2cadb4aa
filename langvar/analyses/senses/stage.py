"""The tasks: a scan that samples the top words, finding their senses, and a scan to count them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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
from langvar.analyses.senses.inventory import Inventory
from langvar.analyses.senses.kinds import Capitals, capitals_of, kind_of
from langvar.analyses.shifts.columns import VARIABLES_TABLE
from langvar.hashing import digest
from langvar.measure.clusters import Classifier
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
from langvar.uses.texts import TASK_BYTES, Text, shares_by_slice

_TOP_WORDS, _RANKINGS = 24, ["shifts", "phrases"]
#: The most tasks that scan, and the words whose senses one task finds.
_SCANNING_TASKS, _WORDS_A_TASK = 64, 9


def run(context: Context, catalog: Catalog, version: str) -> Outcome:
    ranked = {name: catalog.outputs[name] for name in _RANKINGS if name in catalog.outputs}
    state = msgspec.convert(ranked["shifts"].state, ShiftState)
    stored = {one.name: one for one in catalog.slices}
    texts = [Text.of(stored[name]).capped(state.cap) for name in state.names]
    shows_text = context.job.tokens.examples

    def make(attempt_dir: str) -> Output:
        words = context.call("senses", partial(_top_words, ranked)) if state.space_dir else {}
        if not (words and state.space_dir):
            _save(context.folder, attempt_dir, [])
        else:
            steps = _SenseSteps(
                words, state.space_dir, texts, catalog.tokenizer, shows_text, attempt_dir
            )
            shares, lines = list(enumerate(steps.shares)), timelines(catalog.variables, state.names)
            has_uses = context.quietly("senses", steps.sample, shares, TASK_BYTES)
            find = partial(steps.find, np.flatnonzero(has_uses).tolist())
            context.map("senses", find, steps.blocks, lambda _: TASK_BYTES)
            context.quietly("senses", steps.count, shares, TASK_BYTES)
            context.call("senses", partial(steps.publish, lines), TASK_BYTES)
            work.clear_passing(context.folder, attempt_dir)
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


@dataclass(frozen=True)
class _SenseSteps:
    """`sample`, `find`, `count` and `publish` are tasks, which leave their work for the next."""

    words: dict[str, Sequence[str]]
    space_dir: str
    texts: list[Text]
    tokenizer: Tokenizer
    shows_text: bool
    attempt_dir: str

    @property
    def shares(self) -> list[list[Text]]:
        return shares_by_slice(self.texts, _SCANNING_TASKS)

    @property
    def blocks(self) -> list[range]:
        numbers = range(len(self.words))
        return [numbers[start : start + _WORDS_A_TASK] for start in numbers[::_WORDS_A_TASK]]

    @property
    def _listed(self) -> PhraseList:
        return PhraseList([*self.words.values()])

    def sample(self, folder: Folder, share: tuple[int, list[Text]]) -> bool:
        """Gives whether these slices have any use."""
        table = reading.use_table(self._listed, self.space_dir)
        uses = table.sample(in_this_task(folder), share[1], reading.most_a_slice(len(self.texts)))
        if len(uses):
            work.leave_table(folder, self.attempt_dir, f"uses-{share[0]}", uses)
        return bool(len(uses))

    def find(self, samples: list[int], folder: Folder, numbers: range) -> None:
        """The senses of some of the words."""
        is_wanted = pc.field("target").isin(numbers) & (pc.field("weight") > 0)
        sample = pa.concat_tables(
            work.take_table(folder, self.attempt_dir, f"uses-{one}").filter(is_wanted)
            for one in samples
        )
        space, words = read_space(folder, self.space_dir), list(self.words)
        describer = SenseDescriber(space, self.tokenizer, self.shows_text)
        for number in numbers:
            own = sample.filter(pc.field("target") == number)
            uses = Surroundings.of(reading.balanced(own, reading.FITTED_USES))
            vectors = describer.features.whole(uses)
            classifier = induced(describer.features, uses, vectors)
            inventory = describer.inventory(words[number], uses, vectors, classifier)
            senses = inventory.classifier.classes(vectors)
            arrays = inventory.classifier._asdict() | {
                "labels": work.pack_texts(list(inventory.labels)),
                "capitals": capitals_of(uses, senses, len(inventory.labels)),
            }
            work.leave_arrays(folder, self.attempt_dir, f"senses-{number}", arrays)

    def count(self, folder: Folder, share: tuple[int, list[Text]]) -> None:
        classifiers = [inventory.classifier for inventory, _ in self._found(folder)]
        counts = reading.count_share(self._listed, self.space_dir, classifiers, folder, share[1])
        work.leave_arrays(folder, self.attempt_dir, f"counts-{share[0]}", {"counts": counts})

    def publish(self, lines: dict[str, Timeline], folder: Folder) -> None:
        texts, scanned, found = self.texts, self.shares, list(self._found(folder))
        done = (
            work.take_arrays(folder, self.attempt_dir, f"counts-{number}")["counts"]
            for number in range(len(scanned))
        )
        counts = reading.gathered(texts, scanned, done, [one.classifier for one, _ in found])
        in_all_text = _share_of_capitals(texts, folder)
        names, rows = [text.name for text in texts], []
        is_testable = np.array([text.is_testable for text in texts])
        for word, (inventory, capitals), tally in zip(self.words, found, counts, strict=True):
            shares = shares_of(tally, is_testable)
            changes = inventory.change_table(names, shares, lines)
            labels = inventory.label_table(tally).assign(
                kind=kind_of(capitals, changes, in_all_text)
            )
            tables = labels, inventory.share_table(names, shares), changes
            rows.append([table.assign(word=word) for table in tables])
        _save(folder, self.attempt_dir, rows)

    def _found(self, folder: Folder) -> Iterator[tuple[Inventory, Capitals]]:
        for number in range(len(self.words)):
            arrays = work.take_arrays(folder, self.attempt_dir, f"senses-{number}")
            labels, capitals = work.unpack_texts(arrays.pop("labels")), arrays.pop("capitals")
            senses = list(range(1, len(labels) + 1))
            yield Inventory(Classifier(**arrays), senses, labels), Capitals(*capitals)


def _save(folder: Folder, attempt_dir: str, rows: list[list[pd.DataFrame]]) -> None:
    """From each word's rows of each table."""
    for place, table in enumerate(TABLES):
        parts = [own[place] for own in rows if len(own[place])] or [pd.DataFrame(dtype=object)]
        whole = pd.concat(parts).reindex(columns=list(table.columns)).astype({"word": object})
        work.save_table(
            folder, attempt_dir, table.name, pa.Table.from_pandas(whole, preserve_index=False)
        )


def _share_of_capitals(texts: list[Text], folder: Folder) -> float:
    """In the start of the largest slice."""
    largest = max(texts, key=lambda text: text.tokens)
    _, parts = next(scan(folder, [largest], ["marks"]))
    return float((next(parts).marks == CAPITAL).mean())
