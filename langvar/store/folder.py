"""A run's folder, on disk or on S3."""

import contextlib
import os
import secrets
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from langvar.filesystem import locate

TEMPORARY = ".langvar-partial"
#: Readers want a few row groups of a file, and s3fs would fetch 50 MB with each.
_READ_AHEAD = 4 << 20
_UPLOAD_PART = 16 << 20
#: As many as botocore keeps connections.
_DELETES_AT_ONCE = 10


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

    def open(self, name: str) -> IO[bytes]:
        system, path = self._at(name)
        return system.open(path, "rb", block_size=_READ_AHEAD)

    def read(self, name: str) -> bytes | None:
        system, path = self._at(name)
        try:
            return system.cat_file(path)
        except (FileNotFoundError, NotADirectoryError):
            return None

    def read_range(self, name: str, start: int, stop: int) -> bytes:
        """Some of a file's bytes, in one request."""
        system, path = self._at(name)
        return system.cat_file(path, start=start, end=stop)

    @contextlib.contextmanager
    def replacing(self, name: str) -> Iterator[IO[bytes]]:
        """A stream that replaces a file in one step when it is complete, or else never."""
        system, path = self._at(name)
        if not self.is_local:
            upload = system.open(path, "wb", block_size=_UPLOAD_PART)
            try:
                yield upload
                upload.close()
            except BaseException:
                upload.closed = True  # Closing would publish what is there so far.
                with contextlib.suppress(OSError):
                    upload.discard()
                raise
            return
        partial = f"{path}.{secrets.token_hex(4)}{TEMPORARY}"
        try:
            with system.open(partial, "wb") as stream:
                yield stream
            os.replace(partial, path)
        finally:
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                os.remove(partial)

    def write(self, name: str, content: bytes) -> None:
        """Replace a file in one step: a reader sees the old content or the new."""
        with self.replacing(name) as stream:
            stream.write(content)

    def sizes(self, name: str) -> dict[str, int]:
        """Every file under a subfolder, by its path from there."""
        system, path = self._at(name)
        found = system.find(path, detail=True)
        return {file[len(path) + 1 :]: int(info["size"]) for file, info in found.items()}

    def sizes_in(self, *names: str) -> dict[str, int]:
        """Every file under some subfolders, by its path in the run."""
        return {f"{name}/{file}": size for name in names for file, size in self.sizes(name).items()}

    def children(self, name: str = "") -> list[str]:
        system, path = self._at(name)
        try:
            entries = system.ls(path, detail=False)
        except FileNotFoundError:
            return []
        # A folder that was made in an S3 console is a key, which is listed as its own child.
        paths = {entry.rstrip("/") for entry in entries} - {path}
        return sorted(child.rpartition("/")[2] for child in paths)

    def remove(self, name: str) -> None:
        """Delete a file or a subfolder, if it is there."""
        system, path = self._at(name)
        with contextlib.suppress(FileNotFoundError):
            if self.is_local:
                system.rm([path], recursive=True)
            else:
                _delete_objects(system, system.find(path))

    def remove_files(self, names: Collection[str]) -> None:
        """Delete many files, and the subfolders that this leaves empty."""
        system, path = self._at("")
        if not self.is_local:
            _delete_objects(system, [f"{path}/{name}" for name in names])
            return
        for name in names:
            Path(path, name).unlink(missing_ok=True)
        for subfolder in sorted({up for name in names for up in Path(name).parents[:-1]})[::-1]:
            with contextlib.suppress(OSError):  # It is not empty.
                Path(path, subfolder).rmdir()


def _delete_objects(system: Any, paths: list[str]) -> None:
    """One request each. s3fs's `rm` takes some characters for wildcards, and sends a request for
    many keys that some stores refuse without a Content-MD5.
    """
    with ThreadPoolExecutor(_DELETES_AT_ONCE) as pool:
        list(pool.map(system.rm_file, paths))
