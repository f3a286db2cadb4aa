"""A folder as the reader of one finished run sees it, while reruns may replace that run.

The catalog names the stored outputs, which never change, and the tables are copies of those. So
two results are the same if their catalogs are.
"""

from dataclasses import dataclass
from typing import IO

from langvar.errors import UnreadableRun
from langvar.hashing import digest
from langvar.store.folder import Folder
from langvar.store.summary import CATALOG, SUMMARY, read_summary


@dataclass(frozen=True)
class PinnedFolder(Folder):
    """A file that is missing because the run was replaced is reported so, and not as damage."""

    catalog_digest: str

    @classmethod
    def at(cls, location: str) -> "PinnedFolder":
        return cls(location, _catalog_digest(Folder(location)))

    def check_unchanged(self) -> None:
        """Call this after a read. If it passes, what was read belongs to the pinned run."""
        folder = Folder(self.location)
        # In this order, since a rerun marks the summary first and writes the catalog last.
        summary = read_summary(folder)
        is_finished = summary is not None and summary.status == "finished"
        if not is_finished or _catalog_digest(folder) != self.catalog_digest:
            when = "" if is_finished else " when the folder holds a finished run"
            raise UnreadableRun(
                f"The run in {self.location} has changed since it was opened. Open it again{when}: "
                "call langvar.open, or repeat the command, such as langvar serve."
            )

    def open(self, name: str) -> IO[bytes]:
        try:
            return super().open(name)
        except FileNotFoundError:
            self.check_unchanged()
            raise

    def read(self, name: str) -> bytes | None:
        # A worker that lacks the summary does not see the folder, and has its own message for that.
        if (content := super().read(name)) is None and name != SUMMARY:
            self.check_unchanged()
        return content


def _catalog_digest(folder: Folder) -> str:
    return digest(folder.read(CATALOG) or b"")
