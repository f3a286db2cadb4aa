"""`shifts.space`: measuring in another run's shared space, so that their figures compare."""

from functools import partial

from langvar.errors import LangvarError
from langvar.hashing import digest
from langvar.job import Job
from langvar.stages.context import Context
from langvar.store import work
from langvar.store.folder import Folder
from langvar.store.outputs import WORK
from langvar.store.stored_run import StoredRun
from langvar.uses import state
from langvar.uses.corpus import Corpus
from langvar.uses.state import SharedSpace


def lender(job: Job) -> StoredRun:
    """The other run. Refuses one that will not do."""
    assert job.shifts.space is not None
    if job.shifts.space == job.out:
        raise LangvarError(
            "shifts.space names this job's own folder, whose result the job replaces. Give --out "
            "a new folder."
        )
    try:
        run = StoredRun.at(job.shifts.space)
        state.space_dir(run)
    except LangvarError as error:
        raise LangvarError(f"shifts.space needs a finished run with shifts. {error}") from None
    if run.catalog.tokenizer != job.tokenizer:
        raise LangvarError(
            f"The run in {job.shifts.space} split its text into words in another way, so its space "
            "does not fit. Give this job the same tokens.tokenizer and --language. If an earlier "
            "version of langvar made that run, run its job.toml again."
        )
    return run


def borrow(context: Context) -> SharedSpace:
    """The space is copied, so this run stays whole if the other is deleted."""
    run = lender(context.job)
    source = state.space_dir(run)
    name = digest("copy", source)
    copy = context.ensure(
        "shared space", WORK, name, type(None), partial(_copy, run.folder, source, context.folder)
    )
    return SharedSpace(
        name, copy.attempt_dir, Corpus(run).common, state.state_of(run).sample_tokens
    )


def _copy(other: Folder, source: str, folder: Folder, attempt_dir: str) -> None:
    for table in "rows", "means":
        work.save_table(folder, attempt_dir, table, work.load_table(other, source, table))
