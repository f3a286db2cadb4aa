"""Files of n-grams to a stored sample, whose size follows the budget and the vocabulary.

Rates are guessed from a few files. One reading then counts every word and keeps the records that
those rates draw. The counts give the exact rates: a slice that got too little is made up by a
second reading, and the rest are trimmed. What was stored for each file is then deleted.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise
from typing import Any

from msgspec import Struct, structs

from langvar.code_version import code_version
from langvar.design.budget import stored_budget
from langvar.errors import listing
from langvar.hashing import digest, seed_of
from langvar.read.batch import Tally
from langvar.read.files.groups import InputGroup
from langvar.read.source import Source
from langvar.stages import partition, shuffle, tokenize
from langvar.stages.context import Context
from langvar.stages.ngrams import counts, merging, rates, scanning
from langvar.stages.ngrams.scanning import Sampling, Scan
from langvar.stages.tokenize import Index, Reading
from langvar.store import outputs, parquet
from langvar.store.folder import Folder
from langvar.store.outputs import PARTS, ensure, read_marker
from langvar.store.parts import Columns
from langvar.tokens import distinct, thinning

#: Every task stores counts of its own until they are summed, so many files share one.
MOST_TASKS = 1000


class _StoredSample(Struct):
    """The marker of the whole. It serves any budget up to its own."""

    #: None if nothing was left out.
    budget: int | None
    tally: Tally
    #: The outputs that hold its n-grams, and by slice the folder of its word counts.
    digests: list[str]
    counts: dict[str, str]
    distinct: dict[str, int]


def run(
    context: Context, input_groups: list[InputGroup], source: Source
) -> tuple[list[str], Index]:
    """As `tokenize.run`."""
    folder, job = context.folder, context.job
    sampling = Sampling(code_version(__name__), source, job.tokenizer, stored_budget(job.sizing))
    name = digest(replace(sampling, budget=0), input_groups)
    marker = read_marker(folder, f"{PARTS}/{name}", _StoredSample)
    if marker and (attempt_dirs := _intact(context, marker.content, sampling.budget)):
        context.keep("tokenize", [(one, True) for one in attempt_dirs])
    else:
        made, passing = _make(context, input_groups, sampling)
        context.check_lock()
        folder.remove(f"{PARTS}/{name}")
        marker, _ = ensure(folder, PARTS, name, _StoredSample, lambda _: made)
        outputs.discard(folder, passing)
        context.used_dirs.difference_update(passing)
    context.used_dirs.add(marker.attempt_dir)
    sample = marker.content
    index = tokenize.index_of(context, sample.digests)
    index.tally, index.counts, index.distinct = sample.tally, sample.counts, sample.distinct
    index.origins = Counter(dict.fromkeys(index.sizes, seed_of(name)))
    return sample.digests, index


def _intact(context: Context, sample: _StoredSample, budget: int) -> list[str]:
    """The folders of a sample, if it is large enough and all there."""
    if sample.budget is not None and sample.budget < budget:
        return []
    names = [f"{PARTS}/{name}" for name in sample.digests]
    names += sorted({own.rpartition("/")[0] for own in sample.counts.values()})
    found = context.map("index", _find, names, quiet=True)
    return found if all(found) and set(sample.counts.values()) <= set(found) else []


def _find(folder: Folder, output: str) -> str:
    marker = read_marker(folder, output, Any)
    is_whole = marker and marker.files.items() <= folder.sizes(marker.attempt_dir).items()
    return marker.attempt_dir if marker and is_whole else ""


def bundled(input_groups: Sequence[InputGroup]) -> list[InputGroup]:
    """Neighbours joined, so that there are at most MOST_TASKS."""
    count = min(len(input_groups), MOST_TASKS)
    cuts = [len(input_groups) * number // count for number in range(count + 1)]
    return [
        structs.replace(
            own[0],
            file_ranges=tuple(chain.from_iterable(one.file_ranges for one in own)),
            window=max(one.window for one in own),
        )
        for own in (input_groups[start:stop] for start, stop in pairwise(cuts))
    ]


def _make(
    context: Context, input_groups: list[InputGroup], sampling: Sampling
) -> tuple[_StoredSample, list[str]]:
    """Also gives the folders that only led to it."""
    work = tokenize.readings(bundled(input_groups), tokenize.local_cores(context))
    guessed = rates.guess(context, input_groups, sampling.source, sampling.budget)
    task = partial(scanning.scan, sampling, guessed)
    scans = context.map("tokenize", task, work, lambda one: one.memory, as_bag=True)
    context.keep("tokenize", [(one.attempt_dir, one.reused) for one in scans])
    index = tokenize.index_of(context, [one.digest for one in scans])
    exact = {name: thinning.rate(sampling.budget, size.uses) for name, size in index.sizes.items()}

    by_year = {name for name, size in index.sizes.items() if partition.has_years(size)}
    folders, records = [one.attempt_dir for one in scans], sum(one.records for one in scans)
    counted = context.call("distinct", partial(_distinct, folders, records, by_year), 100_000_000)
    more = _make_up(context, sampling, exact, zip(work, scans, strict=True))
    index.add(tokenize.index_of(context, [one.digest for one in more]))
    name = digest(sampling, input_groups)
    digests, shuffled = _merge(context, index, name)
    tables = [(one.attempt_dir, number) for one in scans for number in range(one.tables)]
    bands = counts.run(context, tables, index.sizes, name)
    summed = {slice_name: band.attempt_dir for band in bands for slice_name in band.content}
    budget = sampling.budget if min(exact.values(), default=1) < 1 else None
    passing = [*folders, *(one.attempt_dir for one in more), *shuffled]
    return _StoredSample(budget, index.tally, digests, summed, counted), passing


def _distinct(
    attempt_dirs: list[str], records: int, by_year: set[str], folder: Folder
) -> dict[str, int]:
    tables = (parquet.read_groups(folder, one, scanning.LOWEST_KEYS) for one in attempt_dirs)
    return distinct.count(chain.from_iterable(tables), records, by_year)


def _make_up(
    context: Context,
    sampling: Sampling,
    exact: scanning.Rates,
    done: Iterable[tuple[Reading, Scan]],
) -> list[Scan]:
    """Read again the files that were sampled at under some slice's exact rate."""
    short, again = set[str](), []
    for work, scan in done:
        if own := [name for name, rate in scan.rates.items() if rate < exact.get(name, 0)]:
            short.update(own)
            again.append((work, scan))
    if not again:
        return []
    context.progress.note(
        f"Too little was kept of {listing(sorted(short))}, which the starts of the files made "
        "look larger. Reading the files again to make that up."
    )
    task = partial(scanning.make_up, sampling, {name: exact[name] for name in short})
    scans = context.map("make up", task, again, lambda one: one[0].memory, as_bag=True)
    context.keep("make up", [(one.attempt_dir, one.reused) for one in scans])
    return scans


def _merge(context: Context, index: Index, name: str) -> tuple[list[str], list[str]]:
    """Gives the digests of the outputs, and the folders of any shuffle."""
    if not (groups := partition.slice_groups(context.job, index.sizes, weighted=True)):
        return [], []
    sources = [one for one in index.parts.values() if one.count]
    own, shuffled = shuffle.run(context, sources, [group.span for group in groups], Columns())
    for group, own_sources in zip(groups, own, strict=True):
        group.digest, group.sources = digest(name, group.names), own_sources
    context.keep("merge", context.map("merge", merging.merge, groups, merging.memory, as_bag=True))
    return [group.digest for group in groups], shuffled
