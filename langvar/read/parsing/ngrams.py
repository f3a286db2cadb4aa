"""What the n-gram formats share: checking lines, and making each year a unit."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from msgspec import structs

from langvar import columns
from langvar.errors import LangvarError
from langvar.read import fields, units
from langvar.read.batch import UNIT, Batch
from langvar.read.files.member import Member
from langvar.read.records import Records, select
from langvar.read.state import ReadState


def records(member: Member, state: ReadState, period: str) -> Records:
    """Refuses other units, and slices finer than the period that the counts are given by."""
    source = state.source
    if source.unit not in (None, "document", period):
        raise LangvarError(
            f"{member.path} holds n-grams, whose counts are summed over all writers, so there "
            f"is no {source.unit} to take as a unit. Leave out --unit: it is the {period}."
        )
    if source.keep or source.id:
        raise LangvarError(
            f"{member.path} holds n-grams, which have no documents. Leave out --keep and --id."
        )
    choices = "decade" if period == "decade" else "year or decade"
    refusal = LangvarError(
        f"{member.path} holds n-grams counted by {period}, with no other field. "
        f"Give --by {choices}, or slices.span or slices.edges in whole {period}s."
    )
    try:
        untitled = structs.replace(source, text=None, title=None, unit="document")
        chosen = fields.choose(["text"], untitled, member.path, dated_by_name=True)
    except fields.MissingField as error:
        raise (error if source.joined else refusal) from None
    for periods in (state.slicer.levels(v.by).periods for v in chosen.variables if v.is_time):
        if not (periods.whole_decades() if period == "decade" else periods.needs == "year"):
            raise refusal
    state.tally.unit = period
    return Records(member, chosen, state)


def warn_of_single_words(state: ReadState) -> None:
    state.tally.warn(
        "1-grams have no context, so they give word counts (--until tokens) but cannot train "
        "vectors. Use longer n-grams, ideally 5-grams."
    )


def matching(text: pa.Array, pattern: str) -> np.ndarray:
    import pyarrow.compute as pc

    return columns.integers(pc.match_substring_regex(text, pattern)) > 0


def valid_lines(member: Member, state: ReadState, pattern: str, shape: str) -> Iterator[pa.Array]:
    """Blocks of the lines that match `pattern`, without their ends. `shape` says it in words."""
    import pyarrow.compute as pc

    for number, block in member.blocks():
        ends = np.flatnonzero(np.frombuffer(block, np.uint8) == 10) + 1
        lines = pc.ascii_rtrim_whitespace(columns.from_bytes(block, np.append(0, ends)))
        good = matching(lines, f"^{pattern}$")
        if len(bad := np.flatnonzero(~good & (columns.sizes(lines) > 0))):
            place = member.place(number + int(bad[0]))
            state.bad(place, f"it is not {shape}.", len(bad), among=int(good.sum()))
        if good.any():
            yield lines if good.all() else columns.take(lines, np.flatnonzero(good))


def batch(
    records: Records,
    state: ReadState,
    grams: pa.Array,
    rows: np.ndarray,
    years: np.ndarray,
    counts: np.ndarray,
) -> Batch:
    """A row for each n-gram in each year. `rows` index `grams`."""
    present = np.flatnonzero(np.bincount(years))
    of_year = np.zeros(years.max() + 1, np.int32)
    of_year[present] = records.slices(
        {"text": columns.blanks(len(present))}, len(present), present * 10_000
    )
    state.skip("no count", int(np.count_nonzero(counts == 0)))
    rows, years, counts = (values[counts > 0] for values in (rows, years, counts))
    records.added.count_unmatched({"text": rows})
    metadata = {UNIT: units.of_years(years)}
    return select(state, of_year[years], columns.take(grams, rows), None, counts, metadata)
