"""Deleting stored work: debris and raw text as a run ends, and earlier work when asked to."""

import contextlib
import errno
import shlex
from collections.abc import Callable
from dataclasses import dataclass

from rich.filesize import decimal

from langvar.stages.context import Context
from langvar.store import inputs
from langvar.store.catalog import read_catalog
from langvar.store.folder import Folder
from langvar.store.jobs import kept_jobs, stored_job
from langvar.store.ledger import Ledger, read_ledger
from langvar.store.lock import held
from langvar.store.outputs import MODELS
from langvar.store.summary import JOB, finished_summary, read_summary, remove_partial_files
from langvar.store.survey import TOKENS, has_examples, named_in, survey


@dataclass(frozen=True)
class Freed:
    size: int
    models: int
    jobs: int


def after_run(context: Context) -> None:
    """Earlier jobs keep their work, so that each can bring its result back."""
    folder = context.folder
    context.check_lock()
    remove_partial_files(folder)
    if not context.job.tokens.examples:
        inputs.remove_texts(folder)
    found = survey(folder, context.used_dirs)
    unwanted = found.debris
    if not context.job.tokens.examples:
        for output in [name for name, files in found.unused.items() if has_examples(files)]:
            unwanted |= found.unused.pop(output)
    folder.remove_files(unwanted)
    if size := sum(found.unused_files.values()):
        context.progress.note(
            f"Work that this result does not use takes {decimal(size)}. "
            f"To delete it: langvar clean {shlex.quote(folder.location)}"
        )


def clean(folder: Folder, note: Callable[[str], None]) -> Freed:
    """Delete the stored work and the jobs that the folder's result does not use."""
    if read_summary(folder) is None:
        finished_summary(folder)  # It refuses, before a lock is put among someone else's files.
    if freed := _clean_under_lock(folder, note):
        return freed
    # No run holds the folder, and none can take it while there is no room for a lock.
    files, freed = _unused(folder)
    remove_partial_files(folder)
    for name in sorted(files, key=files.__getitem__, reverse=True):
        folder.remove_files([name])
        if _clean_under_lock(folder, note):
            break
    return freed


def _clean_under_lock(folder: Folder, note: Callable[[str], None]) -> Freed | None:
    """None if the disk is too full for the lock."""
    with contextlib.ExitStack() as stack:
        try:
            lock = stack.enter_context(held(folder, note))
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                return None
            raise
        files, freed = _unused(folder)
        lock.check()
        remove_partial_files(folder)
        folder.remove_files(files)
        return freed


def _unused(folder: Folder) -> tuple[dict[str, int], Freed]:
    """The files to delete with their sizes, and what they come to."""
    ledger = read_ledger(folder)
    found = survey(folder, _used_work(folder, ledger))
    if ledger is None:  # The catalog alone does not say which tokens and inputs are in use.
        for name in [name for name in found.unused if name.startswith((TOKENS, inputs.INPUTS))]:
            del found.unused[name]
    jobs = kept_jobs(folder)
    jobs.pop(ledger.job if ledger else "", None)
    files = found.debris | found.unused_files | jobs
    models = sum(name.startswith(MODELS) for name in found.unused)
    return files, Freed(sum(files.values()), models, len(jobs))


def _used_work(folder: Folder, ledger: Ledger | None) -> set[str]:
    """Of the finished result, or of a job that stopped while it published, as on a full disk."""
    summary = read_summary(folder)
    if ledger and summary and summary.status == "unfinished":
        job = stored_job(folder, JOB)
        if job is not None and job == stored_job(folder, ledger.job):
            return set(ledger.work)
    catalog = read_catalog(folder, finished_summary(folder))
    return named_in(catalog).union(ledger.work if ledger else ())
