"""The files that users read, and may add to or edit: telling langvar's from theirs."""

import secrets
from collections.abc import Collection, Iterable

from langvar.store.distances import DISTANCES
from langvar.store.folder import Folder
from langvar.store.ledger import read_ledger
from langvar.store.summary import REPORT

_TABLES = "tables"
COUNTS = f"{_TABLES}/counts.parquet"


def table_files(name: str) -> list[str]:
    return [f"{_TABLES}/{name}.parquet", f"{_TABLES}/{name}.csv"]


def present(folder: Folder) -> dict[str, int | None]:
    """Whoever wrote them, with their sizes. The report has none: `langvar report` changes it."""
    report = {REPORT: None} if REPORT in folder.children() else {}
    return {**folder.sizes_in(_TABLES, DISTANCES), **report}


def withdraw(folder: Folder, known_tables: Iterable[str]) -> set[str]:
    """Delete the earlier result's files. Gives those that stay, which a user wrote or changed."""
    files, ledger = present(folder), read_ledger(folder)
    own = ledger.published if ledger else dict.fromkeys(_likely_own(files, known_tables))
    if DISTANCES in own:  # Its files are not known one by one.
        own |= {name: None for name in files if name.startswith(DISTANCES)}
    unchanged = {name for name in files.keys() & own.keys() if own[name] in (None, files[name])}
    folder.remove_files(unchanged)
    return files.keys() - unchanged


def _likely_own(files: Collection[str], known_tables: Iterable[str]) -> list[str]:
    """Without a ledger, a table is langvar's if it is there in both forms."""
    pairs = [table_files(name) for name in known_tables]
    tables = [name for pair in pairs if all(name in files for name in pair) for name in pair]
    return [*tables, COUNTS, REPORT, DISTANCES]


def set_aside(folder: Folder, name: str) -> str:
    """Give a user's file another name beside it, and give that."""
    stem, _, ending = name.rpartition(".")
    new_name = f"{stem}.yours-{secrets.token_hex(4)}.{ending}"
    folder.write(new_name, folder.read(name) or b"")
    folder.remove(name)
    return new_name
