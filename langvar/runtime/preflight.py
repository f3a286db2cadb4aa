"""Checking that workers have this Python and langvar, and reach the run's inputs and folder."""

import asyncio
import os
import pkgutil
import secrets
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from langvar.errors import LangvarError, listing
from langvar.filesystem import locate, reason
from langvar.read.files.groups import InputGroup
from langvar.runtime.worker import dask_worker, label
from langvar.store.folder import TEMPORARY, Folder
from langvar.store.summary import SUMMARY
from langvar.version import __version__

Item = TypeVar("Item")
T = TypeVar("T")

_MOST_INPUTS = 10
#: Looked up by a function of the standard library, which a process without langvar has too.
_VERSION, _PYTHON = "langvar.version:__version__", "sys:hexversion"
_REMEDY = "Mend or remove those workers, and run the same command again."

#: What this process has been found to meet.
_met: set["Needs"] = set()


@dataclass(frozen=True)
class Needs:
    """What a run asks of every worker."""

    version: str
    #: As `sys.hexversion` has it.
    python: int
    folder: Folder
    #: A file there, such as the run's claim. A worker with a disk of its own does not see it.
    witness: str
    writes: bool
    inputs: tuple[str, ...] = ()
    anonymous: bool = False


def needs_of(
    folder: Folder, claim: str, input_groups: Sequence[InputGroup], anonymous: bool
) -> Needs:
    """One input of each folder stands for the others there."""
    firsts = (input_group.file_ranges[0].location for input_group in input_groups)
    files = list({os.path.dirname(file): file for file in firsts}.values())
    spread = files[:: len(files) // _MOST_INPUTS + 1]
    return Needs(__version__, sys.hexversion, folder, claim, True, tuple(spread), anonymous)


def needs_to_read(folder: Folder) -> Needs:
    """For tasks that only read a finished run."""
    return Needs(__version__, sys.hexversion, folder, SUMMARY, writes=False)


def check(client: Any, needs: Needs, labels: Mapping[str, str]) -> None:
    """Refuse a cluster that is not fit for the run, and say which worker lacks what."""
    if problem := _python_problem(client.run_on_scheduler(pkgutil.resolve_name, _PYTHON), needs):
        raise LangvarError(f"The scheduler {problem}. Start it from the workers' environment.")
    pythons = _ask(client, pkgutil.resolve_name, _PYTHON, None)
    problems = {
        address: _python_problem(pythons[address], needs) or _version_problem(found, needs)
        for address, found in _ask(client, pkgutil.resolve_name, _VERSION, list(pythons)).items()
    }
    same = [address for address, problem in problems.items() if problem is None]
    problems |= _ask(client, _inspect, needs, same)
    workers = defaultdict(list)
    for address, problem in problems.items():
        if problem:
            workers[str(problem)].append(labels.get(address, address))
    if workers:
        found = [
            f"Worker {listing(sorted(names), 3)} {problem}." for problem, names in workers.items()
        ]
        raise LangvarError("\n".join([*found, _REMEDY]))


def call_if_fit(needs: Needs, function: Callable[[Item], T], item: Item) -> T:
    """Call `function`, first checking a worker that joined after the run began."""
    if problem := _problem(needs):
        worker = dask_worker()
        raise LangvarError(f"Worker {label(worker.address, worker.name)} {problem}.\n{_REMEDY}")
    return function(item)


def _ask(client: Any, function: Any, argument: Any, workers: list[str] | None) -> dict[str, Any]:
    """Each worker's answer or error, without the workers that leave meanwhile."""
    answers = client.run(function, argument, workers=workers, on_error="return")
    return {worker: answer for worker, answer in answers.items() if not isinstance(answer, OSError)}


def _python_problem(found: int, needs: Needs) -> str | None:
    """Releases such as 3.11.2 and 3.11.7 run the same bytecode."""
    has, wanted = (f"{version >> 24}.{version >> 16 & 255}" for version in (found, needs.python))
    return None if has == wanted else f"has Python {has}, and this run needs Python {wanted}"


def _version_problem(found: object, needs: Needs) -> str | None:
    if found == needs.version:
        return None
    has = f"langvar {found}" if isinstance(found, str) else f"no langvar ({found})"
    return f"has {has}, and this run needs version {needs.version}"


async def _inspect(needs: Needs) -> str | None:
    return await asyncio.to_thread(_problem, needs)  # The event loop has heartbeats to send.


def _problem(needs: Needs) -> str | None:
    if needs in _met:
        return None
    problem = (
        _python_problem(sys.hexversion, needs)
        or _version_problem(__version__, needs)
        or _input_problem(needs)
        or _folder_problem(needs)
    )
    if problem is None:
        _met.add(needs)
    return problem


def _input_problem(needs: Needs) -> str | None:
    for location in needs.inputs:
        system, path = locate(location, needs.anonymous)
        try:
            system.cat_file(path, start=0, end=1)
        except OSError as error:
            return f"cannot read the input {location}: {error.strerror or error}"
    return None


def _folder_problem(needs: Needs) -> str | None:
    folder, probe = needs.folder, f".{secrets.token_hex(8)}{TEMPORARY}"
    try:
        if folder.read(needs.witness) is None:
            return (
                f"does not see the run in {folder.location}; "
                "--out must be on S3, or on a disk that every worker has at that path"
            )
        if needs.writes:
            folder.write(probe, b"probe")
            folder.remove(probe)
    except OSError as error:
        return f"cannot use {folder.location}: {reason(error)}"
    return None
