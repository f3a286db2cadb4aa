"""Deleting stored work: debris and raw text as a run ends, and earlier work when asked to."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass

from rich.filesize import decimal

from langvar.stages.context import Context
from langvar.store import inputs
from langvar.store.catalog import read_catalog
from langvar.store.folder import Folder
from langvar.store.jobs import kept_jobs
from langvar.store.ledger import read_ledger
from langvar.store.lock import held
from langvar.store.outputs import MODELS
from langvar.store.summary import finished_summary, read_summary, remove_partial_files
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
    """Delete the stored work and the jobs that the finished result does not use."""
    if read_summary(folder) is None:
        finished_summary(folder)  # It refuses, before a lock is put among someone else's files.
    with held(folder, note) as lock:
        catalog, ledger = read_catalog(folder, finished_summary(folder)), read_ledger(folder)
        found = survey(folder, named_in(catalog).union(ledger.work if ledger else ()))
        if ledger is None:  # The catalog alone does not say which tokens and inputs are in use.
            for name in [name for name in found.unused if name.startswith((TOKENS, inputs.INPUTS))]:
                del found.unused[name]
        jobs = kept_jobs(folder)
        jobs.pop(ledger.job if ledger else "", None)
        files = found.debris | found.unused_files | jobs
        lock.check()
        remove_partial_files(folder)
        folder.remove_files(files)
    models = sum(name.startswith(MODELS) for name in found.unused)
    return Freed(sum(files.values()), models, len(jobs))
