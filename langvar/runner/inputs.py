"""Finding a job's inputs, naming those that have gone, and doing without them."""

import contextlib
import shlex
from collections.abc import Iterable
from dataclasses import dataclass

from langvar.errors import LangvarError, listing
from langvar.job import Job
from langvar.read import join_table
from langvar.read.discovery import discover
from langvar.read.files import naming
from langvar.read.files.listing import File, expand
from langvar.stages import import_vectors
from langvar.store.folder import Folder
from langvar.store.inputs import stored_input
from langvar.store.jobs import stored_job
from langvar.store.listings import InputListing, read_listing
from langvar.store.summary import JOB


@dataclass(frozen=True)
class FoundInputs:
    listing: InputListing
    #: Whether an earlier job has read just these files, and in the same way.
    is_stored: bool
    warnings: list[str]


def find_inputs(job: Job, folder: Folder) -> FoundInputs:
    stored = read_listing(folder, job)
    try:
        found = _discover(job, folder)
    except LangvarError as error:
        if stored and (gone := _gone_alone(job, folder, stored)):
            warning = f"Inputs are missing: {listing(gone, 5)}. Using what was stored of them."
            return FoundInputs(stored, True, [warning, *stored.warnings])
        if not stored and _last_listing(folder) and not _files(job, folder, job.inputs):
            raise LangvarError(
                f"{error}\nOnly a job that reads and slices the same inputs as before can do "
                f"without them, such as: langvar run {shlex.quote(folder.url(JOB))}"
            ) from None
        raise
    warnings = list(found.warnings)
    if gone := _gone_since(stored or _last_listing(folder), found, job, folder):
        warnings.append(
            f"Inputs of the last run are missing, so this result is without them: "
            f"{listing(gone, 5)}. If that is a slip, put them back and run the job again."
        )
    # A joined table is not in the listing, and may have changed.
    return FoundInputs(found, found == stored and not job.join, warnings)


def _discover(job: Job, folder: Folder) -> InputListing:
    if job.imports_vectors:
        return InputListing(import_vectors.find(job, _skipped(job, folder)), [])
    return InputListing(*discover(job.inputs, job.source, _skipped(job, folder)))


def _skipped(job: Job, folder: Folder) -> str:
    """The run's own files are no input, unless they are all of it."""
    return "" if all(stored_input(folder, location) for location in job.inputs) else job.out


def _last_listing(folder: Folder) -> InputListing | None:
    last = stored_job(folder, JOB)
    return read_listing(folder, last) if last else None


def _files(job: Job, folder: Folder, inputs: Iterable[str]) -> dict[str, File]:
    """Whatever is to be found of `inputs`, by location."""
    files, skipped = [], _skipped(job, folder)
    for given in inputs:
        with contextlib.suppress(LangvarError):
            files += expand([given], skipped, job.read.anonymous)
    return {file.location: file for file in files}


def _gone_alone(job: Job, folder: Folder, stored: InputListing) -> list[str]:
    """The files that have gone. None, if another is new or has changed as well."""
    files, stamps = _files(job, folder, job.inputs), stored.stamps
    joined = {file.location for file in join_table.files(job.source)}
    for location, file in files.items():
        is_input = location in stamps or (file.size and not naming.unwanted(location))
        if is_input and location not in joined and stamps.get(location) != file.stamp:
            return []
    return sorted(stamps.keys() - files.keys())


def _gone_since(
    earlier: InputListing | None, found: InputListing, job: Job, folder: Folder
) -> list[str]:
    """The files that have gone from a corpus. Of another corpus, none is missed."""
    before, now = set(earlier.stamps if earlier else ()), set(found.stamps)
    if before.isdisjoint(now):
        return []
    return sorted(before - now - _files(job, folder, before - now).keys())
