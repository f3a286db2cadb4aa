"""Checking that workers have this langvar, and reach the run's inputs and folder."""

import asyncio
import os
import pkgutil
import secrets
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from langvar.errors import LangvarError, listing
from langvar.filesystem import locate, reason
from langvar.read.files.groups import InputGroup
from langvar.runtime.worker import dask_worker
from langvar.store.folder import TEMPORARY, Folder
from langvar.version import __version__

Item = TypeVar("Item")
T = TypeVar("T")

_MOST_INPUTS = 10
#: Looked up by a function of the standard library, which a process without langvar has too.
_VERSION = "langvar.version:__version__"
_REMEDY = "Mend or remove those workers, and run the same command again."

#: The runs whose needs this process has been found to meet, by their claims.
_met: set[str] = set()


@dataclass(frozen=True)
class Needs:
    """What a run asks of every worker."""

    version: str
    folder: Folder
    #: The run's claim on the folder. A worker with a disk of its own does not see it.
    claim: str
    inputs: tuple[str, ...]
    anonymous: bool


def needs_of(folder: Folder, claim: str, pieces: Sequence[InputGroup], anonymous: bool) -> Needs:
    """One input of each folder stands for the others there."""
    firsts = (piece.parts[0].location for piece in pieces)
    files = list({os.path.dirname(file): file for file in firsts}.values())
    spread = files[:: len(files) // _MOST_INPUTS + 1]
    return Needs(__version__, folder, claim, tuple(spread), anonymous)


def check(client: Any, needs: Needs, labels: Mapping[str, str]) -> None:
    """Refuse a cluster that is not fit for the run, and say which worker lacks what."""
    versions = _ask(client, pkgutil.resolve_name, _VERSION)
    lacks = {address: _version_lack(found, needs) for address, found in versions.items()}
    if same := [address for address, lack in lacks.items() if lack is None]:
        lacks |= _ask(client, _inspect, needs, same)
    workers = defaultdict(list)
    for address, lack in lacks.items():
        if lack:
            workers[str(lack)].append(labels.get(address, address))
    if workers:
        found = [f"Worker {listing(sorted(names), 3)} {lack}." for lack, names in workers.items()]
        raise LangvarError("\n".join([*found, _REMEDY]))


def label(address: str, name: object) -> str:
    return address if name == address else f"{name} ({address})"


def vetted(needs: Needs, function: Callable[[Item], T], item: Item) -> T:
    """Call `function`, first checking a worker that joined after the run began."""
    if lack := _lack(needs):
        worker = dask_worker()
        raise LangvarError(f"Worker {label(worker.address, worker.name)} {lack}.\n{_REMEDY}")
    return function(item)


def _ask(
    client: Any, function: Any, argument: Any, workers: list[str] | None = None
) -> dict[str, Any]:
    """Each worker's answer or error. One that leaves meanwhile lacks nothing."""
    answers = client.run(function, argument, workers=workers, on_error="return")
    return {worker: answer for worker, answer in answers.items() if not isinstance(answer, OSError)}


def _version_lack(found: object, needs: Needs) -> str | None:
    if found == needs.version:
        return None
    has = f"langvar {found}" if isinstance(found, str) else f"no langvar ({found})"
    return f"has {has}, and this run needs version {needs.version}"


async def _inspect(needs: Needs) -> str | None:
    return await asyncio.to_thread(_lack, needs)  # The event loop has heartbeats to send.


def _lack(needs: Needs) -> str | None:
    if needs.claim in _met:
        return None
    lack = _version_lack(__version__, needs) or _input_lack(needs) or _folder_lack(needs)
    if lack is None:
        _met.add(needs.claim)
    return lack


def _input_lack(needs: Needs) -> str | None:
    for location in needs.inputs:
        system, path = locate(location, needs.anonymous)
        try:
            system.cat_file(path, start=0, end=1)
        except OSError as error:
            return f"cannot read the input {location}: {error.strerror or error}"
    return None


def _folder_lack(needs: Needs) -> str | None:
    folder, probe = needs.folder, f".{secrets.token_hex(8)}{TEMPORARY}"
    try:
        if folder.read(needs.claim) is None:
            return (
                f"does not see the run in {folder.location}; "
                "--out must be on S3, or on a disk that every worker has at that path"
            )
        folder.write(probe, b"probe")
        folder.remove(probe)
    except OSError as error:
        return f"cannot use {folder.location}: {reason(error)}"
    return None
