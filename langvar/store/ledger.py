"""`ledger.json`: what the published result is made of, so that nothing else is taken for it."""

import msgspec
from msgspec import Struct

from langvar.store.folder import Folder

_LEDGER = "ledger.json"


class Ledger(Struct):
    #: Its file in `jobs/`.
    job: str
    #: The stored work that it uses: attempt folders, its listing, and inputs from memory.
    work: list[str]
    #: The files that were published, and their sizes. None is any size.
    published: dict[str, int | None]


def write_ledger(folder: Folder, ledger: Ledger) -> None:
    folder.write(_LEDGER, msgspec.json.encode(ledger))


def read_ledger(folder: Folder) -> Ledger | None:
    """None before a first result, and in format 1."""
    try:
        return msgspec.json.decode(folder.read(_LEDGER) or b"", type=Ledger)
    except msgspec.DecodeError:
        return None
