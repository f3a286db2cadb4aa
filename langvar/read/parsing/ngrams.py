"""What the n-gram formats share: checking the job, and making each year a unit."""

import numpy as np
import pyarrow as pa
from msgspec import structs

from langvar import columns
from langvar.errors import LangvarError
from langvar.read import fields, units
from langvar.read.batch import UNIT, Batch
from langvar.read.files.member import Member
from langvar.read.records import Records, drop
from langvar.read.slicing.slicer import COUNTED, REASONS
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


def batch(
    records: Records,
    state: ReadState,
    grams: pa.Array,
    rows: np.ndarray,
    years: np.ndarray,
    counts: np.ndarray,
) -> Batch:
    """A record for each n-gram in each year. `rows` index `grams`, and ascend."""
    present = np.flatnonzero(np.bincount(years))
    of_year = np.zeros(present[-1] + 1, np.int32)
    of_year[present] = records.slices(
        {"text": columns.blanks(len(present))}, len(present), present * 10_000
    )
    codes, uncounted = of_year[years], counts == 0
    codes[uncounted] = COUNTED
    state.skip("no count", int(np.count_nonzero(uncounted)))
    records.added.count_unmatched({"text": rows[~uncounted] if uncounted.any() else rows})
    if not (sizes := columns.sizes(grams)).all():
        drop(state, codes, sizes[rows] == 0, "no text")
    if codes.min() < 0:
        for code, reason in REASONS.items():
            state.skip(reason, int(np.count_nonzero(codes == code)))
        kept = np.flatnonzero(codes >= 0)
        codes, rows, years, counts = codes[kept], rows[kept], years[kept], counts[kept]
    state.tally.read += len(codes)
    metadata = {UNIT: units.of_years(np.arange(len(of_year)))[years]}
    return Batch(state.slicer.names, codes, grams, None, counts, metadata, grams=rows)
