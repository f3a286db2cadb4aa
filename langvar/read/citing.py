"""What is stored with each document, so that it can be cited and regrouped after the run."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from langvar import columns
from langvar.read.added import LINES, AddedFields, Table, as_text, length
from langvar.read.batch import DAY, FILE, ID, KEPT, LINE
from langvar.read.fields import Fields, fold
from langvar.read.files.member import Member
from langvar.read.slicing import dating, times
from langvar.read.state import ReadState


class Citing:
    """For the records of one member."""

    def __init__(
        self, member: Member, fields: Fields, added: AddedFields, state: ReadState
    ) -> None:
        self._member, self._fields, self._added, self._source = member, fields, added, state.source
        self._clock = times.clock_of(member, state.source.options, precise=True)
        self._tally = state.tally
        state.tally.named |= {
            key: name for key, name in [(ID, fields.id), (DAY, fields.time)] if name
        }

    def metadata(self, table: Table) -> dict[str, Any]:
        fields, member, count = self._fields, self._member, length(table)
        paths = {"file": member.short_path, "folder": "/".join(member.folders)}
        # A table without `LINES` is a whole file. Its name is then its id, and is always kept.
        names = {*fields.kept_paths, *["file"] * (LINES not in table)}
        kept = {name: columns.repeated(paths[name], count) for name in sorted(names)}
        kept |= {name: as_text(self._added.column(table, name)) for name in fields.kept}
        self._tally.kept |= {fold(name): name for name in kept}
        found = {KEPT + fold(name): values for name, values in kept.items()}
        found[DAY] = self._days(table).clip(0).astype(np.int32)
        self._tally.is_dated |= bool(found[DAY].any())
        if fields.id is not None:
            found[ID] = as_text(self._added.column(table, fields.id))
        if ID not in found or not columns.sizes(found[ID]).all():
            sheet = member.sheet and f"#{member.sheet}"
            found[FILE] = columns.repeated(member.short_path + sheet, count)
            found[LINE] = np.asarray(table.get(LINES, [0] * count), np.int64)
        return found

    def _days(self, table: Table) -> np.ndarray:
        """As much of each date as is certain. A time that the slices do not use stops no run."""
        if self._fields.time is None:
            day, is_doubtful = dating.of_member(self._member, self._source.time, "year")
            return np.full(length(table), day * (self._fields.dated_by_name and not is_doubtful))
        values = self._added.column(table, self._fields.time)
        with suppress(times.MixedOrders):
            if times.AMBIGUOUS not in (days := self._clock.days(values)):
                return days
        self._clock = replace(self._clock, precise=False)
        return self._clock.days(values)
