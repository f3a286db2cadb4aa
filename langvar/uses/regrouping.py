"""A run's text in other groups than its slices: those of a view, or two pooled sides."""

import logging
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from msgspec import structs

from langvar.errors import LangvarError, listing
from langvar.measure.shift_means import FEWEST_FOLDS, Centres
from langvar.read import join_table, units
from langvar.read.slicing.slicer import name_of
from langvar.read.slicing.variables import Variable, variable_of
from langvar.read.source import Source
from langvar.store.folder import Folder
from langvar.store.stored_run import no_such_slice
from langvar.uses import comparisons, profiles
from langvar.uses.conditions import parse_condition
from langvar.uses.corpus import Corpus
from langvar.uses.selection import Label, Selection
from langvar.uses.state import space_dir
from langvar.uses.survey import survey
from langvar.uses.texts import TASK_BYTES, Piece, Text, extents, shares_by_text

#: A side of a comparison: a name, a list of names, or `REST`.
Side = str | int | Sequence[str | int]
REST = "rest"
#: A centre is far surer than any one word's mean, so a sample is enough for it. The groups share
#: these tokens, and each has at least the second number.
_CENTRE_TOKENS, _LEAST_CENTRE_TOKENS = 4_000_000, 100_000
_MOST_COMPARED = 1000


class Regrouped(Corpus):
    is_regrouped = True

    def __init__(self, origin: Corpus, names: Sequence[str], texts: dict[Label, Text]) -> None:
        """`names` are the variables'."""
        super().__init__(origin.run, origin.client)
        self.fields, self.selection = origin.fields, origin.selection
        self.by = [
            variable_of(Source(by=name), {name_of(label): label[side] for label in texts})
            for side, name in enumerate(names)
        ]
        # One unit leaves nothing to estimate noise from.
        single = sum(text.tokens for text in texts.values() if len(text.some_units) == 1)
        by_document = 2 * single > sum(text.tokens for text in texts.values())
        if by_document := by_document and self.unit != "document" and not self.run.has_ngrams:
            message = "Most of this text is in groups of one %s, so documents are its units."
            logging.getLogger("langvar").warning(message, self.unit)
            self.unit = "document"
        ranks = [{level: at for at, level in enumerate(one.levels)} for one in self.by]
        labels = sorted(texts, key=lambda label: list(map(dict.get, ranks, label)))
        named = (
            structs.replace(texts[one], name=name_of(one), by_document=by_document)
            for one in labels
        )
        self.texts = {text.name: _with_years(text, self.run.catalog.variables) for text in named}
        self._centres: dict[str, np.ndarray] = {}

    @cached_property
    def compared(self) -> list[str]:
        names = [name for name, text in self.texts.items() if _has_enough_units(text)]
        if len(names) < 2:
            raise LangvarError(
                f"Shift compares groups that have {FEWEST_FOLDS} units or more (by {self.unit}), "
                f"and there is {f'only {names[0]}' if names else 'none'}. Use wider groups."
            )
        largest = set(sorted(names, key=lambda name: -self.texts[name].tokens)[:_MOST_COMPARED])
        if left_out := [name for name in self.texts if name not in largest]:
            logging.getLogger("langvar").warning(
                "Shift covers up to %s groups of %s units or more (by %s), so it leaves out %s.",
                *(f"{_MOST_COMPARED:,}", FEWEST_FOLDS, self.unit, listing(left_out, 5)),
            )
        return [name for name in names if name in largest]

    @cached_property
    def common(self) -> profiles.CommonWords:
        """Whole groups are compared on as many words as a run with these groups would take."""
        common, wanted = Corpus(self.run).common, profiles.compared_words(len(self.texts))
        is_borrowed = self.run.job.get("shifts", {}).get("space")
        return structs.replace(
            common, compared=min(common.compared, wanted) if is_borrowed else wanted
        )

    def centres(self, names: Sequence[str]) -> Centres:
        cap = max(_CENTRE_TOKENS // len(self.compared), _LEAST_CENTRE_TOKENS)
        texts = [self.texts[name].capped(cap) for name in names if name not in self._centres]
        if texts:
            common = structs.replace(self.common, compared=0)
            task = partial(_centres, space_dir(self.run), common)
            done = self.map("centres", task, shares_by_text(texts, len(common.words)), TASK_BYTES)
            self._centres.update(zip((one.name for one in texts), np.vstack(done), strict=True))
        return profiles.as_centres(np.array([self._centres[name] for name in names]))

    def slice_name(self, given: object, names: list[str]) -> str:
        if (name := str(given)) in names:
            return name
        if name in self.texts:
            raise LangvarError(f"{name} has too few units or too little text for this.")
        raise no_such_slice(name, names)


def _has_enough_units(text: Text) -> bool:
    count = text.documents if text.by_document else len(text.some_units)
    return text.selection is None or count >= FEWEST_FOLDS


def _centres(
    space: str, common: profiles.CommonWords, folder: Folder, texts: list[Text]
) -> np.ndarray:
    return profiles.describe(space, common, folder, texts)[0]


def _with_years(text: Text, variables: Sequence[Variable]) -> Text:
    """Slices of one year of n-grams have no units. In a group of enough, each becomes one."""
    alone = [stored.name for stored, _ in text.pieces if not stored.is_testable]
    for time in (one for one in variables if alone and one.times):
        periods = np.array([time.periods[time.level_of[name]] for name in alone])
        if (np.diff(periods) == 1).all() and len(np.unique(periods[:, 0])) >= FEWEST_FOLDS:
            unit_of = dict(zip(alone, units.of_years(periods[:, 0]).tolist(), strict=True))
            return structs.replace(text, is_testable=True, unit_of=unit_of)
    return structs.replace(text, is_testable=not alone, unit_of={})


def viewed(
    corpus: Corpus, by: str | Iterable[str] | None, where: Any, mentions: Any, join: Any
) -> Regrouped:
    """As `Result.view` describes it. The conditions add to any that the corpus has."""
    from langvar.uses.target import parse  # The tokenizer is slow to import.

    corpus.require_text("a view")
    run, old, corpus = corpus.run, corpus.selection, corpus.on(corpus.client)
    fields = corpus.fields = (
        corpus.fields if join is None else corpus.fields.joining(partial(join_table.whole, join))
    )
    names = [name.strip() for item in _listed(by) for name in item.split(",") if name.strip()]
    if len(set(names)) != len(names) or len(names) > 2:
        raise LangvarError(
            "--by takes one variable, or two different ones as in --by party,year. To hold more "
            "things constant, use --regress."
        )
    conditions = (*old.where, *(parse_condition(one, fields) for one in _listed(where)))
    targets = (*old.mentions, *([] if mentions is None else [parse(run, mentions)]))
    selection = Selection(tuple(fields[name] for name in names) or old.by, conditions, targets)
    corpus.selection, sizes = selection, survey(corpus, selection)
    pieces = {stored.name: Piece(stored, stored.usable) for stored in run.catalog.slices}
    place = {name: number for number, name in enumerate(pieces)}
    texts = {}
    for label, size in sizes.items():
        own = tuple(pieces[name] for name in sorted(size.slices, key=place.__getitem__))
        found = selection, (label,), size.documents, frozenset(size.units)
        texts[label] = Text("", own, size.tokens, True, *found)
    return Regrouped(corpus, [one.name for one in selection.by], texts)


def _listed(given: Any) -> list[str]:
    return [] if given is None else [given] if isinstance(given, str) else list(map(str, given))


def pooled(
    corpus: Corpus, a: Side | None, b: Side | None, control_for: str | None = None
) -> tuple[Corpus, Any, Any]:
    """A corpus in which each side is one slice or level, and their names in it.

    That is the same corpus unless a side is a list or the rest.
    """
    if a is None or b is None:
        return corpus, a, b
    sides = [members(corpus, side) for side in (a, b)]
    if all(len(side) == 1 for side in sides):
        return corpus, sides[0][0], sides[1][0]
    named = [name for side in sides for name in side]
    if not all(sides) and not named:
        raise LangvarError("Name at least one side: the other may then be the rest.")
    if len(set(named)) < len(named):
        twice = next(name for name in named if named.count(name) > 1)
        raise LangvarError(f"{twice} is named twice. Put it on one side.")
    variables = [variable_of(Source(by=corpus.by[0].name), {name: name for name in corpus.texts})]
    if comparisons.are_levels(corpus, *named):
        variables = list(comparisons.variable_with(corpus, named, control_for))
    else:
        for name in named:
            corpus.slice_name(name, list(corpus.texts))
    names = [" + ".join(side) or REST for side in sides]
    side_of = dict.fromkeys(variables[0].levels if not all(sides) else (), REST)
    side_of |= {member: name for name, side in zip(names, sides, strict=True) for member in side}
    if set(names) - set(side_of.values()):
        raise LangvarError(f"Nothing is left beside {listing(named)} to be the rest.")
    groups: dict[Label, list[Text]] = {}
    for text in corpus.texts.values():
        level, *others = (one.level_of[text.name] for one in variables)
        if level in side_of:
            groups.setdefault((side_of[level], *others), []).append(text)
    texts = {label: joined(own) for label, own in groups.items()}
    return Regrouped(corpus, [one.name for one in variables], texts), names[0], names[1]


def members(corpus: Corpus, side: Side) -> list[str]:
    """None for the rest. A name that there is wins over a list with commas, and over `REST`."""
    known = (corpus.texts, *(one.levels for one in corpus.variables))
    if isinstance(side, str) and not any(side in names for names in known):
        return [] if side == REST else [name.strip() for name in side.split(",")]
    if not (names := _listed(side) if isinstance(side, Iterable) else [str(side)]):
        raise LangvarError(f"A side is an empty list. Give it names, or give {REST!r}.")
    return names


def as_one(corpus: Corpus) -> Regrouped:
    return Regrouped(corpus, ["all"], {("all",): joined(list(corpus.texts.values()))})


def joined(texts: list[Text]) -> Text:
    return structs.replace(
        texts[0],
        pieces=tuple(extents(texts)),
        tokens=sum(text.tokens for text in texts),
        labels=tuple(label for text in texts for label in text.labels),
        documents=sum(text.documents for text in texts),
        some_units=frozenset().union(*(text.some_units for text in texts)),
    )
