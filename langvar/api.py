"""Running a job and opening a run."""

import os
from typing import Any

from langvar import job as jobs
from langvar.filesystem import absolute
from langvar.job import Job
from langvar.result import Result
from langvar.stages.progress import Progress
from langvar.store.folder import Folder
from langvar.store.run import REPORT, Summary, finished_summary


def run(
    job: str | os.PathLike[str] | None = None, /, *, client: Any = None, **settings: Any
) -> Result:
    """Run a job, or what is missing of it, and open the result.

    Parameters
    ----------
    job
        A TOML job file. The keywords override it, or stand in for it.
    client
        A `distributed.Client` to run on, whatever the job's `scheduler` says.
    **settings
        Job keys, with tables as dicts::

            langvar.run(inputs="speeches/", by="decade", out="out", train={"epochs": 10})

    Raises
    ------
    LangvarError
        If the job, its inputs or its folder will not do. The message says what to change.
    """
    if job is not None and not os.fspath(job).lower().endswith(".toml"):
        job, settings = None, {"inputs": job, **settings}
    return execute(jobs.load(job, settings), Progress(), client)


def open(location: str | os.PathLike[str]) -> Result:
    """Open a finished run, from a path or an s3:// URL. Its tables are read when first used."""
    folder = Folder(absolute(os.fspath(location)))
    return Result(folder, finished_summary(folder))


def execute(job: Job, progress: Progress, client: Any = None) -> Result:
    from langvar.stages import lifecycle

    def report(summary: Summary) -> None:
        write_report(Result(Folder(job.out), summary))

    lifecycle.run(job, progress, report, client)
    return open(job.out)


def write_report(result: Result) -> str:
    """Write `report.html`, and give its location."""
    from langvar.report import render

    folder = Folder(result.location)
    folder.write(REPORT, render(result).encode())
    return folder.url(REPORT)
