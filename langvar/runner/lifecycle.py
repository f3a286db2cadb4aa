"""Around a run's stages: claiming its folder, connecting, and marking it finished."""

import contextlib
import platform
from collections.abc import Callable, Iterator
from importlib import metadata
from typing import Any

from langvar.analyses import registry
from langvar.errors import LangvarError
from langvar.filesystem import reason
from langvar.job import Job
from langvar.read.discovery import discover
from langvar.read.files.groups import InputGroup
from langvar.read.wordlists import read_words
from langvar.runner import changes, pipeline
from langvar.runtime.cluster import connect
from langvar.runtime.preflight import needs_of
from langvar.runtime.progress import Progress
from langvar.stages import import_vectors
from langvar.stages.context import Context, WordLists
from langvar.store import outputs
from langvar.store.checkpoints import CHECKPOINTS
from langvar.store.folder import Folder
from langvar.store.inputs import is_stored_input
from langvar.store.lock import held
from langvar.store.summary import (
    JOB,
    Summary,
    check_usable,
    read_job,
    remove_partial_files,
    write_summary,
)
from langvar.version import __version__

_LIBRARIES = ("dask", "distributed", "gensim", "numba", "numpy", "pyarrow", "scipy", "zarr")

#: Writes the page of a run whose tables are there, on so many cores.
Report = Callable[[Summary, int], None]


def run(job: Job, progress: Progress, report: Report, client: Any) -> None:
    """Do what is missing of the job."""
    folder = Folder(job.out)
    registry.of_job(job)  # A wrong name fails before any work.
    with _explained(folder):
        check_usable(folder)
        input_groups, warnings = _find_inputs(job, folder)
        lists = _read_lists(job)
        with (
            held(folder, progress.note) as lock,
            connect(job.scheduler, job.cores, client, progress) as cluster,
        ):
            earlier = check_usable(folder)
            cluster.admit(needs_of(folder, lock.name, input_groups, job.read.anonymous))
            if changed := changes.describe(read_job(folder), job):
                progress.note(changed)
            if earlier is None or earlier.status != "finished":
                write_summary(folder, Summary())
                folder.write(JOB, job.to_toml().encode())
            context = Context(job, folder, cluster, progress, lists, check_lock=lock.check)
            for warning in warnings:
                context.warn(warning)
            _complete(context, input_groups, report)


def _find_inputs(job: Job, folder: Folder) -> tuple[list[InputGroup], list[str]]:
    """The input groups, and warnings about files that were passed over."""
    is_own = all(is_stored_input(folder, location) for location in job.inputs)
    skip = "" if is_own else job.out
    if job.imports_vectors:
        return import_vectors.find(job, skip), []
    return discover(job.inputs, job.source, skip)


def _read_lists(job: Job) -> WordLists:
    given = job.compare.anchors, job.terms.words, job.terms.stop_words
    style = job.tokens.tokenizer
    return WordLists(*(None if own is None else read_words(own, style) for own in given))


def _complete(context: Context, input_groups: list[InputGroup], report: Report) -> None:
    """Run the stages and finish. Damage withdraws a marker, so a second pass rebuilds it."""
    rebuilt: set[str] = set()
    while True:
        try:
            pipeline.run(context, input_groups)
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
        **{library: metadata.version(library) for library in _LIBRARIES},
    }
    if until is None:
        with context.timed("report"):
            report(summary, context.cluster.threads)
    summary.status = "finished"
    write_summary(context.folder, summary)

    # A stage that did not run keeps its outputs: a later, longer run may still use them.
    kinds = [outputs.PARTS, outputs.SLICES]
    if context.job.slices.top:
        kinds.append(outputs.CENSUS)
    if registry.trains_models(context.job):
        kinds += [outputs.CONTROLS, outputs.MODELS, CHECKPOINTS]
    if until is None and context.job.analyses is None:
        kinds.append(outputs.WORK)
    context.check_lock()
    remove_partial_files(context.folder)
    outputs.sweep(context.folder, kinds, context.used_dirs)


@contextlib.contextmanager
def _explained(folder: Folder) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LangvarError(
            f"Cannot go on with the run in {folder.location}: {reason(error)}. Finished work "
            "is kept, so mend that and run the same command again."
        ) from error
