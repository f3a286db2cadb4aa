"""A run's jobs: `job.toml`, and in `jobs/` every job that was started there.

They give the run's folder, and any path inside it, relative to themselves. So each runs in the
folder that holds it, wherever that is copied or moved.
"""

import os
import re
from collections.abc import Mapping
from typing import Any

from langvar import job as jobs
from langvar.errors import LangvarError
from langvar.filesystem import absolute
from langvar.hashing import digest
from langvar.job import Job
from langvar.store.folder import Folder
from langvar.store.summary import JOB, read_job, read_summary

_JOBS = "jobs"
#: A number in the order of starting, and a digest of the text.
_KEPT = re.compile(r"(\d+)-([0-9a-f]{8})\.toml")
_HEADER = "# A job of the langvar run that holds this file. Relative paths start from here.\n"


def write_job(folder: Folder, job: Job) -> None:
    folder.write(JOB, (_HEADER + job.to_toml(out_as=".")).encode())


def keep_job(folder: Folder, job: Job) -> str:
    """Add the job to `jobs/` unless it is there. Gives its file's name in the run."""
    content = (_HEADER + job.to_toml(out_as="..")).encode()
    kept = _kept(folder)
    for name in kept:
        if kept[name][2] == _digest(content) and folder.read(name) == content:
            return name
    number = 1 + max((int(found[1]) for found in kept.values()), default=0)
    name = f"{_JOBS}/{number:03}-{_digest(content)}.toml"
    folder.write(name, content)
    return name


def kept_jobs(folder: Folder) -> dict[str, int]:
    """The size of each file in `jobs/` that is as langvar wrote it."""
    return {
        name: len(content)
        for name, found in _kept(folder).items()
        if found[2] == _digest(content := folder.read(name) or b"")
    }


def _kept(folder: Folder) -> dict[str, re.Match[str]]:
    names = folder.children(_JOBS)
    return {f"{_JOBS}/{name}": found for name in names if (found := _KEPT.fullmatch(name))}


def _digest(content: bytes) -> str:
    return digest(content)[:8]


def stored_job(folder: Folder, name: str) -> Job | None:
    """One of the run's jobs. None if its file is gone or is no longer a job."""
    try:
        return load_job(folder.url(name), {"out": folder.location})
    except LangvarError:
        return None


def load_job(file: str | os.PathLike[str] | None, overrides: Mapping[str, Any]) -> Job:
    """Validate a job, whether its file is the user's own or a run's."""
    given = {key: value for key, value in overrides.items() if value is not None}
    return jobs.load(file, ({} if file is None else _moved_paths(os.fspath(file))) | given)


def _moved_paths(file: str) -> dict[str, Any]:
    """In format 1, `job.toml` named its folder in full, as it was called at the time."""
    location, name = os.path.split(absolute(file))
    folder = Folder(location)
    try:
        if name != JOB or (folder.read(JOB) or b"").startswith(_HEADER.strip().encode()):
            return {}
        is_run, settings = read_summary(folder) is not None, read_job(folder)
    except (OSError, LangvarError):  # Loading or running the job explains what matters of this.
        return {}
    out = settings.get("out")
    if not is_run or not isinstance(out, str) or out != absolute(out):
        return {}
    return jobs.rebased(settings, out, location)
