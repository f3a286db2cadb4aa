"""A whole run, stage by stage."""

import fnmatch
from dataclasses import dataclass

from msgspec import structs

from langvar.corpus.batch import Tally
from langvar.corpus.pieces import Piece
from langvar.corpus.slicing import arrange
from langvar.corpus.wordlists import read_words
from langvar.errors import LangvarError, listing
from langvar.job import Job
from langvar.stages import (
    anchors,
    census,
    compare,
    deal,
    partition,
    publish,
    tokenize,
    train,
    words,
)
from langvar.stages.context import Context
from langvar.stages.design import design
from langvar.store.catalog import Catalog
from langvar.store.run import Records
from langvar.store.slices import StoredSlice

_MOST_READER_WARNINGS = 20


@dataclass(frozen=True)
class Lists:
    """The user's word lists. They are read before any work, so that a bad one fails early."""

    anchors: list[str] | None


def read_lists(job: Job) -> Lists:
    given = job.compare.anchors
    return Lists(None if given is None else read_words(given, job.tokens.tokenizer))


def run(context: Context, pieces: list[Piece], lists: Lists) -> None:
    until = context.job.until
    slices = _make_slices(context, pieces)
    catalog, matrices = Catalog(), None
    ranked = None
    if until != "tokens":
        catalog = _make_models(context, slices)
    if until not in ("tokens", "vectors"):
        with context.timed("compare"):
            found = anchors.run(context, catalog, lists.anchors)
            catalog.anchors = found.home
            matrices = compare.run(context, catalog, found)
        if until is None:
            with context.timed("words"):
                catalog.null, ranked = words.run(context, catalog, found.digest)
    with context.timed("publish"):
        publish.run(context, slices, catalog, matrices, ranked)


def _make_slices(context: Context, pieces: list[Piece]) -> list[StoredSlice]:
    job, source = context.job, context.job.source
    if job.slices.top:
        with context.timed("count"):
            source = structs.replace(source, chosen=census.largest(context, pieces, job.slices.top))
    with context.timed("tokenize"):
        digests, index = tokenize.run(context, pieces, source)
    tally = index.tally
    _pass_on_warnings(context, tally)
    if not index.tokens:
        raise LangvarError(
            f"No text is left of the {tally.read:,} records read ({_reasons(tally) or 'none'}). "
            "Check --text, --by and --format, and the slices.include and slices.exclude lists."
        )
    for pattern in job.slices.include:
        if pattern not in index.tokens and not fnmatch.filter(index.tokens, pattern):
            context.warn(f"slices.include names {pattern!r}, but no such slice has any text.")

    with context.timed("partition"):
        slices, duplicates = partition.run(context, digests, index, pieces[0].weighted)
    tally.drop("duplicate", duplicates)
    kept = tally.read - sum(tally.dropped.values())
    context.summary.records = Records(tally.read, kept, dict(sorted(tally.dropped.items())))
    context.progress.note(
        f"Kept {kept:,} of {tally.read:,} records: {sum(s.tokens for s in slices):,} tokens "
        f"in {len(slices):,} slices." + (f" Dropped: {_reasons(tally)}." if tally.dropped else "")
    )
    by_name = {stored.name: stored for stored in slices}
    return [by_name[name] for name in arrange(by_name, job.source)[0]]


def _pass_on_warnings(context: Context, tally: Tally) -> None:
    for warning in tally.warnings[:_MOST_READER_WARNINGS]:
        context.warn(warning)
    if (more := len(tally.warnings) - _MOST_READER_WARNINGS) > 0:
        context.warn(f"{more:,} more warnings about the inputs are in tokens/parts/*/marker.json.")


def _reasons(tally: Tally) -> str:
    commonest = sorted(tally.dropped.items(), key=lambda item: -item[1])
    return listing([f"{count:,} {reason}" for reason, count in commonest])


def _make_models(context: Context, slices: list[StoredSlice]) -> Catalog:
    job, summary = context.job, context.summary
    plan = design(job, {stored.name: stored.usable for stored in slices}, slices[0].weighted)
    summary.set_aside, summary.epochs = plan.set_aside, plan.epochs
    summary.budget, summary.budget_set_by = plan.budget, plan.budget_set_by
    for warning in plan.warnings:
        context.warn(warning)
    for note in plan.notes:
        context.progress.note(note)

    by_name = {stored.name: stored for stored in slices}
    names, times = arrange(plan.tokens, job.source)
    compared = [by_name[name] for name in names]
    pools = []
    if plan.deals:
        with context.timed("controls"):
            pools = deal.run(context, compared, plan)
    with context.timed("train"):
        trained, controls = train.run(context, compared, pools, plan)
    return Catalog(
        trained=trained,
        controls=controls,
        times=times,
        tokenizer=job.tokens.tokenizer,
        min_count=job.words.min_count,
    )
