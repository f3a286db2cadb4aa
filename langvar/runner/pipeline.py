"""A whole run, stage by stage."""

import fnmatch
from dataclasses import dataclass

import pyarrow as pa
from msgspec import structs

from langvar.errors import LangvarError, listing
from langvar.job import Job
from langvar.read.batch import Tally
from langvar.read.files.groups import InputGroup
from langvar.read.slicing.slicer import arrange
from langvar.read.wordlists import read_words
from langvar.stages import (
    anchors,
    census,
    choose_terms,
    compare,
    controls,
    partition,
    publish,
    terms,
    tokenize,
    train,
    train_joint,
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
    terms: list[str] | None
    stop_words: list[str] | None


def read_lists(job: Job) -> Lists:
    given = job.compare.anchors, job.terms.words, job.terms.stop_words
    return Lists(*(None if own is None else read_words(own, job.tokens.tokenizer) for own in given))


def run(context: Context, pieces: list[InputGroup], lists: Lists) -> None:
    slices, parts = _make_slices(context, pieces)
    catalog, chosen = Catalog(), list[str]()
    if context.job.until != "tokens":
        catalog, chosen = _make_models(context, slices, parts, lists)
    measure_and_publish(context, slices, catalog, lists.anchors, chosen)


def measure_and_publish(
    context: Context,
    slices: list[StoredSlice],
    catalog: Catalog,
    given_anchors: list[str] | None,
    chosen_terms: list[str],
) -> None:
    """All that follows training, as far as the job's `until` goes."""
    until, found, matrices = context.job.until, None, None
    tables: dict[str, pa.Table] = {}
    if until not in ("tokens", "vectors"):
        with context.timed("compare"):
            if not catalog.training.is_joint:
                found = anchors.run(context, catalog, given_anchors)
                catalog.anchors = found.home
            matrices = compare.run(context, catalog, found)
        if chosen_terms:
            with context.timed("terms"):
                tables |= terms.run(context, catalog, chosen_terms)
    if until is None and found:
        with context.timed("words"):
            ranked = words.run(context, catalog, found.digest)
        catalog.null, catalog.highlights, tables["words"] = ranked
    with context.timed("publish"):
        publish.run(context, slices, catalog, matrices, tables)


def _make_slices(context: Context, pieces: list[InputGroup]) -> tuple[list[StoredSlice], list[str]]:
    """The slices in their order, and the digests of the parts that they came from."""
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
    return [by_name[name] for name in arrange(by_name, job.source)[0]], digests


def _pass_on_warnings(context: Context, tally: Tally) -> None:
    for warning in tally.warnings[:_MOST_READER_WARNINGS]:
        context.warn(warning)
    if (more := len(tally.warnings) - _MOST_READER_WARNINGS) > 0:
        context.warn(f"{more:,} more warnings about the inputs are in tokens/parts/*/marker.json.")


def _reasons(tally: Tally) -> str:
    commonest = sorted(tally.dropped.items(), key=lambda item: -item[1])
    return listing([f"{count:,} {reason}" for reason, count in commonest])


def _make_models(
    context: Context, slices: list[StoredSlice], parts: list[str], lists: Lists
) -> tuple[Catalog, list[str]]:
    """The trained models, and the terms if the job has any."""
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
    catalog = Catalog(
        times=times,
        tokenizer=job.tokens.tokenizer,
        min_count=job.words.min_count,
        training=structs.replace(job.train, epochs=plan.epochs),
    )
    chosen, pools = [], []
    if job.train.has_terms:
        chosen = choose_terms.run(context, compared, parts, lists.terms, lists.stop_words)
    if plan.deals:
        with context.timed("controls"):
            pools = controls.run(context, compared, plan)
    with context.timed("train"):
        if job.train.is_joint:
            catalog.trained, catalog.shuffled = train_joint.run(context, compared, chosen, plan)
        else:
            catalog.trained, catalog.controls = train.run(context, compared, pools, plan)
    return catalog, chosen
