"""A run's folder, on disk or on S3."""

import contextlib
import os
import secrets
from dataclasses import dataclass
from typing import IO, Any

from langvar.filesystem import locate

TEMPORARY = ".langvar-partial"


@dataclass(frozen=True)
class Folder:
    """Holds only a location, so it can be sent to any worker. Names are relative to it."""

    location: str

    @property
    def is_local(self) -> bool:
        return "://" not in self.location

    def url(self, name: str) -> str:
        return f"{self.location}/{name}"

    def _at(self, name: str) -> tuple[Any, str]:
        return locate(self.url(name))

    def open(self, name: str, mode: str = "rb") -> IO[bytes]:
        """A stream. A failed write leaves part of a file, so a marker must vouch for it."""
        system, path = self._at(name)
        return system.open(path, mode)

    def read(self, name: str) -> bytes | None:
        system, path = self._at(name)
        try:
            return system.cat_file(path)
        except (FileNotFoundError, NotADirectoryError):
            return None

    def write(self, name: str, content: bytes) -> None:
        """Replace a file in one step: a reader sees the old content or the new."""
        system, path = self._at(name)
        if not self.is_local:
            system.pipe_file(path, content)
            return
        partial = f"{path}.{secrets.token_hex(4)}{TEMPORARY}"
        try:
            system.pipe_file(partial, content)
            os.replace(partial, path)
        finally:
            with contextlib.suppress(FileNotFoundError):
                os.remove(partial)

    def sizes(self, name: str) -> dict[str, int]:
        """Every file under a subfolder, by its path from there."""
        system, path = self._at(name)
        found = system.find(path, detail=True)
        return {file[len(path) + 1 :]: int(info["size"]) for file, info in found.items()}

    def children(self, name: str = "") -> list[str]:
        system, path = self._at(name)
        try:
            entries = system.ls(path, detail=False)
        except FileNotFoundError:
            return []
        return sorted(entry.rstrip("/").rpartition("/")[2] for entry in entries)

    def remove(self, name: str) -> None:
        system, path = self._at(name)
        with contextlib.suppress(FileNotFoundError):
            if self.is_local:
                system.rm([path], recursive=True)
            elif files := system.find(path):
                system.rm(files)
