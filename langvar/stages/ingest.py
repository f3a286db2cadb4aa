"""From input groups to stored slices, with an account of every record."""

import fnmatch
from collections import Counter

from msgspec import structs

from langvar.errors import LangvarError, listing
from langvar.read.batch import DAY, ID, Tally
from langvar.read.files.groups import InputGroup
from langvar.read.slicing.lookalikes import slice_warnings
from langvar.read.slicing.slicer import arrange
from langvar.read.slicing.variables import variables_of
from langvar.stages import census, find_unit, join, partition, residue, tokenize
from langvar.stages.context import Context
from langvar.stages.ngrams import stage as ngrams
from langvar.stages.partition import Partitioned
from langvar.store.catalog import Catalog, Documents
from langvar.store.documents import DocumentFile
from langvar.store.parts import Columns
from langvar.store.summary import RecordCounts

_MOST_READER_WARNINGS = 20
_TEMPLATES_KEPT = 5
_NOTABLY_UNITLESS = 0.3
#: Near-duplicates get a warning when a family has so many documents, and they are this share.
_NOTABLE_FAMILY, _NOTABLE_SHARE = 5, 0.01


def run(context: Context, catalog: Catalog, input_groups: list[InputGroup]) -> list[str]:
    """Enter the slices and the documents in the catalog. Gives the digests of the parts."""
    job, source = context.job, join.shared_source(context, input_groups)
    if job.slices.top:
        with context.timed("count"):
            source = structs.replace(
                source, chosen=census.largest(context, input_groups, job.slices.top)
            )
    with context.timed("tokenize"):
        is_sampled = partition.is_sampled(job, input_groups[0].weighted)
        digests, index = (ngrams if is_sampled else tokenize).run(context, input_groups, source)
    tally = index.tally
    _pass_on_warnings(context, tally)
    join.report(context, source, tally)
    if not index.tokens:
        raise LangvarError(
            f"No text is left of the {tally.read:,} records read ({_reasons(tally) or 'none'}). "
            "Check --text, --by and --format, and the slices.include and slices.exclude lists."
        )
    for warning in slice_warnings(index.tokens, source):
        context.warn(warning)
    for pattern in job.slices.include:
        if pattern not in index.tokens and not fnmatch.filter(index.tokens, pattern):
            context.warn(f"slices.include names {pattern!r}, but no such slice has any text.")

    with context.timed("partition"):
        found_unit = find_unit.run(context, index)
        weighted, columns = input_groups[0].weighted, Columns(found_unit, tuple(sorted(tally.kept)))
        done = partition.run(context, digests, index, weighted, columns)
    slices = [one.stored for one in done]
    tally.drop("duplicate", sum(one.duplicates for one in done))
    tally.drop("near-duplicate", sum(one.near_duplicates for one in done))
    kept = tally.read - sum(tally.dropped.values())
    context.summary.records = RecordCounts(tally.read, kept, dict(sorted(tally.dropped.items())))
    context.progress.note(
        f"Kept {kept:,} of {tally.read:,} records: {sum(s.tokens for s in slices):,} tokens "
        f"in {len(slices):,} slice{'s' * (len(slices) != 1)}."
        + (f" Dropped: {_reasons(tally)}." if tally.dropped else "")
    )
    _report_templates(context, done)
    if weighted:
        context.summary.unit = tally.unit
    else:
        _name_unit(context, found_unit or tally.unit, done)
        duplicates = {
            "duplicate": {one.stored.name: one.duplicates for one in done},
            "near-duplicate": {one.stored.name: one.near_duplicates for one in done},
        }
        residue.report(context, tally, duplicates)
        files, named = _document_files(input_groups, digests, index), tally.named
        catalog.documents = Documents(
            files,
            list(tally.kept.values()),
            named.get(ID),
            named.get(DAY),
            tally.is_dated,
            job.seed,
        )
    by_name = {stored.name: stored for stored in slices}
    catalog.slices = [by_name[name] for name in arrange(by_name, job.source)[0]]
    catalog.variables = variables_of(job.source, [stored.name for stored in catalog.slices])
    catalog.cleaned = job.tokens.clean and not weighted
    return digests


def _document_files(
    input_groups: list[InputGroup], digests: list[str], index: tokenize.Index
) -> list[DocumentFile]:
    """The ranges of one input file come in their order."""
    found, lines_before = [], Counter[str]()
    for input_group, name in zip(input_groups, digests, strict=True):
        (files, lines), location = index.documents[name], input_group.locations[0]
        found += [structs.replace(one, lines_before=lines_before[location]) for one in files]
        lines_before[location] += lines
    return sorted(found, key=lambda file: file.first)


def _name_unit(context: Context, unit: str | None, done: list[Partitioned]) -> None:
    """Say where documents stand in for the unit, so that its name assures no one falsely."""
    share = sum(one.unitless_tokens for one in done) / sum(one.stored.tokens for one in done)
    context.summary.unit = unit if unit and share < 1 else "document"
    if unit and share == 1 and context.job.unit:
        raise LangvarError(
            f"The field {unit!r} is empty in every record. Give --unit another field, or document."
        )
    if unit and share >= _NOTABLY_UNITLESS:
        context.warn(
            f"{share:.0%} of the text has no {unit}. Each such document is taken to be independent."
        )
    if alone := [one.stored.name for one in done if one.ignores_unit and one.stored.documents > 1]:
        context.summary.counted_by_document = alone
        context.warn(f"One {unit} wrote all of {listing(alone)}, so documents are the units there.")


def _report_templates(context: Context, done: list[Partitioned]) -> None:
    families = sorted((one.template for one in done if one.template), key=lambda t: -t.documents)
    context.summary.templates = families[:_TEMPLATES_KEPT]

    def share(one: Partitioned) -> float:
        return one.near_duplicate_tokens / (one.near_duplicate_tokens + one.stored.tokens)

    notable = [
        one
        for one in done
        if one.template
        and one.template.documents >= _NOTABLE_FAMILY
        and share(one) >= _NOTABLE_SHARE
    ]
    notable.sort(key=lambda one: -one.near_duplicate_tokens)
    if notable and (template := notable[0].template):
        shares = listing([f"{share(one):.0%} of {one.stored.name}" for one in notable], 5)
        example = f': "{template.example} ..."' if template.example else ""
        context.note(
            f"Templates or near-duplicates made up {shares}. One document of each family was "
            f"kept. The largest in {template.slice} had {template.documents:,}{example}. "
            "To keep them all, give --set tokens.duplicates=drop-exact."
        )


def _pass_on_warnings(context: Context, tally: Tally) -> None:
    for warning in tally.warnings[:_MOST_READER_WARNINGS]:
        context.warn(warning)
    if (more := len(tally.warnings) - _MOST_READER_WARNINGS) > 0:
        context.warn(f"{more:,} more warnings about the inputs are in tokens/parts/*/marker.json.")


def _reasons(tally: Tally) -> str:
    commonest = sorted(tally.dropped.items(), key=lambda item: -item[1])
    return listing([f"{count:,} {reason}" for reason, count in commonest])
