"""One run at a time in a folder, on disk or on S3.

A run writes a claim under a name of its own, and holds the folder if that is then the only claim.
A claim is removed by the next run when its process is known to be dead, or when it has stood still
for a whole lease. No two clocks are compared.

On disk the holder rewrites its claim every few seconds. A bucket may keep every version of an
object, so there the holder does that only in answer to a query, a file that the next run leaves.
Queries would not do on disk: a full one takes none, and NFS may list one too late.
"""

import contextlib
import os
import random
import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec
import psutil
from msgspec import Struct

from langvar.errors import LangvarError
from langvar.store.folder import Folder

CLAIM = ".langvar-lock"
QUERY = f"{CLAIM}-query"
BEAT_SECONDS = 4.0
LEASE_SECONDS = 20.0


class _Claim(Struct):
    host: str
    #: Where `pid` means this process: containers and machines can share a host name.
    system: str
    pid: int
    started: float
    beats: int = 0


class Lock:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.name = f".{secrets.token_hex(8)}{CLAIM}"
        started = psutil.Process().create_time()
        self._claim = _Claim(socket.gethostname(), _system(), os.getpid(), started)
        self._lost = False

    def check(self) -> None:
        """Stop a run that has been taken for dead, as after a long sleep."""
        claims = _claims(self.folder)
        if self.name in claims and len(claims) > 1:
            time.sleep(1)  # A rival that came too late withdraws at once.
            claims = _claims(self.folder)
        if self._lost or claims != [self.name]:
            raise LangvarError(
                f"This run no longer holds {self.folder.location}: another run took it over, "
                "or it was deleted. Let that run finish, then run this command again."
            )

    def _write(self) -> None:
        self._claim.beats += 1
        self.folder.write(self.name, msgspec.json.encode(self._claim))

    def acquire(self, note: Callable[[str], None]) -> None:
        while True:
            for name in _claims(self.folder):
                _clear_if_dead(self.folder, name, note)
            self._write()
            if _claims(self.folder) == [self.name]:
                return
            self.folder.remove(self.name)
            time.sleep(random.uniform(0.1, 1))

    def renew_until(self, ended: threading.Event) -> None:
        while not ended.wait(BEAT_SECONDS) and not self._lost:
            with contextlib.suppress(OSError):  # The run itself reports a failing store.
                self._renew()
        with contextlib.suppress(OSError):
            self.folder.remove_files([self.name])

    def _renew(self) -> None:
        queries = [name for name in self.folder.children() if name.endswith(QUERY)]
        self._lost = self.folder.read(self.name) is None
        if not self._lost and (queries or self.folder.is_local):
            self._write()
            self.folder.remove_files(queries)


@contextlib.contextmanager
def held(folder: Folder, note: Callable[[str], None]) -> Iterator[Lock]:
    """Hold the folder, or refuse if a live run does."""
    lock, ended = Lock(folder), threading.Event()
    lock.acquire(note)
    keeper = threading.Thread(target=lock.renew_until, args=(ended,), daemon=True)
    keeper.start()
    try:
        yield lock
    finally:
        ended.set()
        keeper.join(LEASE_SECONDS)  # If the store is away, the claim lapses instead.


def _claims(folder: Folder) -> list[str]:
    return [name for name in folder.children() if name.endswith(CLAIM)]


def _clear_if_dead(folder: Folder, name: str, note: Callable[[str], None]) -> None:
    """Remove a dead run's claim, or refuse to go on beside a live one."""
    first = folder.read(name)
    try:
        claim = msgspec.json.decode(first or b"", type=_Claim)
    except msgspec.DecodeError:  # It has just been released, or the machine lost power.
        folder.remove(name)
        return
    holder = f"process {claim.pid} on {claim.host}"
    alive = _is_alive(claim)
    if alive is None:
        note(f"Waiting up to {LEASE_SECONDS:.0f} s to see whether {holder} still uses the folder.")
        alive = _is_renewed(folder, name, first)
    if alive:
        raise LangvarError(
            f"Another run is using {folder.location} ({holder}). "
            "Wait for it, stop it, or give --out another folder."
        )
    folder.remove(name)


def _is_renewed(folder: Folder, name: str, first: bytes | None) -> bool:
    """Ask a claim's holder for a sign of life, and wait a lease for it."""
    query = f".{secrets.token_hex(8)}{QUERY}"
    if not folder.is_local:
        folder.write(query, b"")
    try:
        deadline = time.monotonic() + LEASE_SECONDS
        while (now := folder.read(name)) == first and time.monotonic() < deadline:
            time.sleep(BEAT_SECONDS / 8)
    finally:
        folder.remove_files([query])
    return now not in (first, None)


def _is_alive(claim: _Claim) -> bool | None:
    """Whether the claim's run goes on, if this machine can tell."""
    if claim.system != _system() or claim.pid == os.getpid():
        return None
    try:
        process = psutil.Process(claim.pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return False
        return process.create_time() == claim.started or None
    except psutil.NoSuchProcess:
        return False
    except psutil.Error:
        return None


def _system() -> str:
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{boot} {os.readlink('/proc/self/ns/pid')}"
    except OSError:
        return f"{socket.gethostname()} {psutil.boot_time():.0f}"
