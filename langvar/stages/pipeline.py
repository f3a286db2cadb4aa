"""A whole run, stage by stage."""

import contextlib
import fnmatch
import platform
from collections.abc import Callable, Iterator
from importlib import metadata
from typing import Any

import pyarrow as pa
from msgspec import structs

from langvar.corpus.batch import Tally
from langvar.corpus.pieces import Piece, discover
from langvar.corpus.slicing import arrange
from langvar.errors import LangvarError, listing
from langvar.job import Job
from langvar.stages import anchors, census, compare, deal, partition, publish, tokenize, train
from langvar.stages.cluster import connect
from langvar.stages.context import Context
from langvar.stages.design import design
from langvar.stages.progress import Progress
from langvar.store import outputs
from langvar.store.catalog import Catalog
from langvar.store.folder import Folder
from langvar.store.inputs import is_stored_input
from langvar.store.run import JOB, Records, Summary, check_usable, write_summary
from langvar.store.slices import StoredSlice
from langvar.version import __version__

_LIBRARIES = ("dask", "distributed", "gensim", "numba", "numpy", "pyarrow", "scipy", "zarr")
_MOST_READER_WARNINGS = 20


def run(job: Job, progress: Progress, report: Callable[[Summary], None], client: Any) -> None:
    """Do what is missing of the job. `report` writes the page, once the tables are there."""
    folder = Folder(job.out)
    with _explained(folder):
        earlier = check_usable(folder)
        is_own = all(is_stored_input(folder, location) for location in job.inputs)
        pieces, warnings = discover(job.inputs, job.source, skip="" if is_own else job.out)
        given_anchors = anchors.given_words(job)
        with connect(job.scheduler, job.cores, client) as cluster:
            context = Context(job, folder, cluster, progress)
            for warning in warnings:
                context.warn(warning)
            if earlier is None or earlier.status != "finished":
                write_summary(folder, Summary())
                folder.write(JOB, job.to_toml().encode())
            _stages(context, pieces, given_anchors)
        _finish(context, report)


def _stages(context: Context, pieces: list[Piece], given_anchors: list[str] | None) -> None:
    until = context.job.until
    slices = _make_slices(context, pieces)
    catalog, matrices = Catalog(), None
    extra: dict[str, pa.Table] = {}
    if until != "tokens":
        catalog = _make_models(context, slices)
    if until not in ("tokens", "vectors"):
        with context.timed("compare"):
            found = anchors.run(context, catalog, given_anchors)
            catalog.anchors = found.home
            matrices = compare.run(context, catalog, found)
    with context.timed("publish"):
        publish.run(context, slices, catalog, matrices, extra)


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
    return Catalog(trained=trained, controls=controls, times=times)


def _finish(context: Context, report: Callable[[Summary], None]) -> None:
    summary, until = context.summary, context.job.until
    summary.until = until
    summary.versions = {
        "langvar": __version__,
        "python": platform.python_version(),
        **{library: metadata.version(library) for library in _LIBRARIES},
    }
    if until is None:
        with context.timed("report"):
            report(summary)
    summary.status = "finished"
    write_summary(context.folder, summary)

    # A stage that did not run keeps its outputs: a later, longer run may still use them.
    kinds = [outputs.PARTS, outputs.SLICES]
    if context.job.slices.top:
        kinds.append(outputs.CENSUS)
    if until != "tokens":
        kinds += [outputs.CONTROLS, outputs.MODELS]
    if until is None:
        kinds.append(outputs.WORK)
    outputs.sweep(context.folder, kinds, context.homes)


@contextlib.contextmanager
def _explained(folder: Folder) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LangvarError(
            f"Cannot go on with the run in {folder.location}: {error}. Finished work is kept, "
            "so mend that and run the same command again."
        ) from error
