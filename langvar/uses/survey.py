"""Finding a selection's groups and their sizes, from the passages' documents and not their text."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow as pa

from langvar.errors import LangvarError, listing, suggest
from langvar.measure.shift_means import FEWEST_FOLDS
from langvar.runtime.worker import cancellable
from langvar.store.folder import Folder
from langvar.store.slices import StoredSlice, read_row_groups, read_vocabulary
from langvar.tokens import passages
from langvar.uses.corpus import Corpus
from langvar.uses.fields import OfSlice
from langvar.uses.scan import mentioning, selection_columns
from langvar.uses.selection import Account, Label, Selection
from langvar.uses.texts import TASK_BYTES, Text, shares_by_slice

#: More groups than this are surely a slip, such as --by on a field that holds ids.
_MOST_GROUPS = 20_000


@dataclass
class GroupSize:
    documents: int = 0
    tokens: int = 0
    #: The hashes of its units, or enough of them to show that it has several.
    units: set[int] = field(default_factory=set)
    #: The names of the stored slices that have some of it.
    slices: set[str] = field(default_factory=set)

    def add(self, other: "GroupSize") -> None:
        self.documents += other.documents
        self.tokens += other.tokens
        self.units = set(sorted(self.units | other.units)[:FEWEST_FOLDS])
        self.slices |= other.slices


def survey(corpus: Corpus, selection: Selection) -> dict[Label, GroupSize]:
    """Refuses a value that no document has, and says how many documents lack one."""
    slices, account = corpus.run.catalog.slices, Account()
    for condition in selection.where:
        if isinstance(own := condition.field, OfSlice):  # Other slices need not be read.
            account.note(condition, list(set(own.value_of.values())))
            slices = [one for one in slices if condition.holds(own.value_of[one.name]) is not False]
    groups: dict[Label, GroupSize] = {}
    shares = shares_by_slice(list(map(Text.of, slices)))
    for found, met in corpus.map("survey", partial(_survey, selection), shares, TASK_BYTES):
        account.add(met)
        for label, size in found.items():
            groups.setdefault(label, GroupSize()).add(size)
    _check_few(groups, selection)
    for condition in selection.where if slices else selection.where[:1]:
        if "=" in condition.sign and condition.sign[0] not in "<>":
            seen = sorted(account.seen[condition.given] - {""})
            for item in (
                one for one in condition.items if one not in account.matched[condition.given]
            ):
                raise LangvarError(
                    f"No document has the {condition.field.name} {item!r}.{suggest(item, seen)} "
                    f"The values are: {listing(seen) or 'none'}."
                )
    lacking = listing([f"{count:,} lack a {name}" for name, count in (+account.lacking).items()])
    lacking = lacking and f"Of the documents, {lacking} that tells where they belong"
    if not groups:
        given = [one.given for one in selection.where] + [f"'{one}'" for one in selection.mentions]
        raise LangvarError(
            f"No document is left{' by ' * bool(given)}{' and '.join(given)}. "
            + (
                f"{lacking}. Check the field, and the key of any table."
                if lacking
                else "Widen the selection."
            )
        )
    if lacking:
        logging.getLogger("langvar").warning("%s. They are left out.", lacking)
    return groups


def _check_few(groups: dict[Label, GroupSize], selection: Selection) -> None:
    if len(groups) > _MOST_GROUPS:
        by = ",".join(one.name for one in selection.by)
        raise LangvarError(
            f"--by {by} makes over {_MOST_GROUPS:,} groups. Choose some with --where, or give "
            "them wider labels with --join."
        )


def _survey(
    selection: Selection, folder: Folder, texts: list[Text]
) -> tuple[dict[Label, GroupSize], Account]:
    groups: dict[Label, GroupSize] = {}
    account = Account()
    for stored in (text.stored for text in texts):
        words = (
            read_vocabulary(folder, stored)["word"].combine_chunks() if selection.mentions else None
        )
        mentions = mentioning(folder, stored, words, selection.mentions)
        for table, sizes in _rows(folder, stored, selection_columns(selection)):
            codes, labels = selection.groups(table, stored, mentions(table), account)
            is_first, units = passages.column(table, "passage") == 0, passages.column(table, "unit")
            order = np.argsort(codes, kind="stable")
            by_code = np.split(order, np.searchsorted(codes[order], range(len(labels))))[1:]
            for label, rows in zip(labels, by_code, strict=True):
                own = set(np.unique(units[rows])[:FEWEST_FOLDS].tolist())
                size = GroupSize(
                    int(is_first[rows].sum()), int(sizes[rows].sum()), own, {stored.name}
                )
                groups.setdefault(label, GroupSize()).add(size)
            _check_few(groups, selection)
    return groups, account


def _rows(
    folder: Folder, stored: StoredSlice, columns: list[str]
) -> Iterator[tuple[pa.Table, np.ndarray]]:
    """With their tokens' number. Runs of format 3 have that only in the tokens."""
    names = list(dict.fromkeys(["key", "unit", "passage", "weight", "length", *columns]))
    tables = cancellable()(read_row_groups(folder, stored, stored.row_groups, names))
    with_tokens = read_row_groups(folder, stored, stored.row_groups)
    for table in tables:
        if "length" in table.column_names:
            yield table, passages.column(table, "length") * passages.column(table, "weight")
        else:
            yield table, passages.uses(next(with_tokens))
