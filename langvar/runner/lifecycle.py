"""Around a run's stages: claiming its folder, connecting, and marking it finished."""

import contextlib
import platform
import shlex
from collections.abc import Callable, Iterator
from importlib import metadata
from importlib.util import find_spec
from typing import Any

from msgspec import structs

from langvar.analyses import registry
from langvar.errors import LangvarError, require_gensim
from langvar.filesystem import reason
from langvar.job import Job, reaches
from langvar.read.wordlists import read_words
from langvar.runner import changes, pipeline, precompile, tidying
from langvar.runner.inputs import find_inputs
from langvar.runtime.cluster import connect
from langvar.runtime.preflight import needs_of
from langvar.runtime.progress import Progress
from langvar.stages import publish
from langvar.stages.context import Context, WordLists
from langvar.store import inputs, outputs
from langvar.store.folder import Folder
from langvar.store.jobs import keep_job, stored_job, write_job
from langvar.store.ledger import Ledger, read_ledger
from langvar.store.listings import InputListing
from langvar.store.lock import Lock, held
from langvar.store.summary import JOB, REPORT, Summary, check_usable, write_summary
from langvar.version import __version__

_LIBRARIES = ("dask", "distributed", "gensim", "numba", "numpy", "pyarrow", "scipy", "zarr")

#: Gives the page of a run whose tables are there, made on so many cores.
Report = Callable[[Summary, int], str]
#: Writes inputs from memory into the run's folder, and gives their locations.
StoreInputs = Callable[[Folder], list[str]]


def run(
    job: Job, progress: Progress, report: Report, client: Any, store: StoreInputs | None = None
) -> None:
    """Do what is missing of the job."""
    folder = Folder(job.out)
    for analysis in registry.of_job(job):  # A wrong name or setting fails before any work.
        if analysis.check:
            analysis.check(job)
    if job.train.engine == "gensim":
        require_gensim("train.engine=gensim", "use train.engine=simd")
    with _explained(folder), contextlib.ExitStack() as stack:
        check_usable(folder)
        lists = _read_lists(job)
        found = None if store else find_inputs(job, folder)  # A wrong input leaves no folder.
        lock = stack.enter_context(held(folder, progress.note))
        if store:
            job = stack.enter_context(_with_stored_inputs(job, store, lock))
        found = found or find_inputs(job, folder)
        cluster = stack.enter_context(connect(job.scheduler, job.cores, client, progress))
        unread = [] if found.is_stored else found.listing.groups
        cluster.admit(needs_of(folder, lock.name, unread, job.read.anonymous))
        lock.check()
        has_spare_core = cluster.client is None and cluster.threads > 1
        stack.enter_context(precompile.ahead(job, progress, has_spare_core))
        context = Context(job, folder, cluster, progress, lists, check_lock=lock.check)
        longer = _begin(context)
        for warning in found.warnings:
            context.warn(warning)
        _complete(context, found.listing, report, longer)


@contextlib.contextmanager
def _with_stored_inputs(job: Job, store: StoreInputs, lock: Lock) -> Iterator[Job]:
    """A run that stores no raw text takes its copy away even if it fails."""
    earlier = inputs.own_files(lock.folder)
    try:
        yield structs.replace(job, inputs=tuple(store(lock.folder)))
    except BaseException:
        if not job.tokens.examples:
            with contextlib.suppress(LangvarError):  # The copy is now another run's.
                lock.check()
                inputs.remove_texts(lock.folder, but=earlier)
        raise


def _begin(context: Context) -> Ledger | None:
    """Keep the earlier job, and enter this one.

    Gives the ledger of the folder's result, if that is of this job with a later `until`.
    """
    folder, job = context.folder, context.job
    summary = check_usable(folder) or Summary()
    is_finished = summary.status == "finished"
    ledger = read_ledger(folder) if is_finished else None
    last = stored_job(folder, JOB)  # The user may have edited it since it ran.
    earlier = (ledger and stored_job(folder, ledger.job)) or last
    changed = changes.changed(earlier, job) if earlier else {}
    if earlier and changed:
        context.progress.note(changes.describe(changed))
        kept = shlex.quote(folder.url(keep_job(folder, earlier)))
        context.progress.note(f"Earlier work is kept. To go back: langvar run {kept}")
    if not is_finished:
        write_summary(folder, Summary())
    for one in filter(None, (last, job)):
        keep_job(folder, one)
    if not is_finished:
        write_job(folder, job)
    ends_sooner = changed.keys() == {"until"} and reaches(summary.until, job.until)
    return ledger if ends_sooner else None


def _read_lists(job: Job) -> WordLists:
    given = job.compare.anchors, job.terms.words, job.terms.stop_words
    return WordLists(*(None if own is None else read_words(own, job.tokenizer) for own in given))


def _complete(
    context: Context, listing: InputListing, report: Report, longer: Ledger | None
) -> None:
    """Run the stages and finish. Damage withdraws a marker, so a second pass rebuilds it."""
    rebuilt: set[str] = set()
    while True:
        try:
            computed = pipeline.run(context, listing)
            if longer and context.used_dirs.issubset(longer.work):
                context.progress.note("The finished result goes further, so it stays as it is.")
                return
            with context.timed("publish"):
                publish.run(context, computed, registry.table_names())
            _finish(context, report)
            return
        except outputs.DamageError as error:
            if error.output in rebuilt:
                raise
            rebuilt.add(error.output)
            context.warn(f"{context.folder.url(error.output)} was damaged, and is made again.")
            context.summary.tasks.clear()
            context.used_dirs.clear()


def _finish(context: Context, report: Report) -> None:
    summary, until = context.summary, context.job.until
    summary.until = until
    summary.versions = {
        "langvar": __version__,
        "python": platform.python_version(),
        **{library: metadata.version(library) for library in filter(find_spec, _LIBRARIES)},
    }
    if until is None:
        with context.timed("report"):
            page = report(summary, context.cluster.threads)
        context.folder.write(REPORT, page.encode())
    tidying.after_run(context)
    context.check_lock()
    summary.status = "finished"
    write_summary(context.folder, summary)


@contextlib.contextmanager
def _explained(folder: Folder) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise LangvarError(
            "This process ran out of memory. Finished work is kept, so give it more, or choose "
            "fewer slices, and run the command again."
        ) from None
    except OSError as error:
        raise LangvarError(
            f"Cannot go on with the run in {folder.location}: {reason(error)}. Finished work "
            "is kept, so mend that and run the same command again."
        ) from error
