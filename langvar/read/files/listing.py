"""Expanding files, folders and globs, local or in S3, into a list of files."""

import glob
import os
import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import filterfalse
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from langvar.errors import LangvarError
from langvar.filesystem import absolute, locate, reason, with_slashes
from langvar.read.files import naming

_WILDCARD = re.compile(r"[*?\[]")


class File(Struct, frozen=True):
    location: str
    size: int
    #: Changes when the content does: the time of modification, or the ETag.
    stamp: str
    #: Whether the user named this very file, rather than a folder or a pattern.
    named: bool
    #: How many folders lie between it and the folder that was given, or the first wildcard.
    depth: int = 0


def expand(inputs: Sequence[str], skip: str, anonymous: bool) -> list[File]:
    """Every file once, sorted by location, without hidden ones and those under `skip`."""
    if not inputs:
        raise LangvarError("No input was given. Name files, folders, globs or s3:// URLs.")
    files: dict[str, File] = {}
    resolve = cache(_resolve)
    own = resolve(absolute(skip)) + "/" if skip else None
    for given in inputs:
        matches = {}
        for file in _find(given, anonymous):
            folder, name = os.path.split(file.location)
            key = f"{resolve(folder)}/{name}"
            if not (own and key.startswith(own)):
                matches[key] = file
        if not matches:
            raise LangvarError(
                f"No input found at {given}. Check the path. Hidden files and the run's own "
                "folder (--out) do not count."
            )
        files.update({key: file for key, file in matches.items() if file.named or key not in files})
    _refuse_delta_tables(files, anonymous)
    return sorted(files.values(), key=lambda file: file.location)


def _refuse_delta_tables(paths: Collection[str], anonymous: bool) -> None:
    """Only a table's log says which rows are live, and it may lie above what the user named."""
    folders = {posixpath.dirname(path) for path in paths if naming.suffix(path) == ".parquet"}
    above = {one[: end.start()] for one in folders for end in re.finditer("(?<=[^:/])(/|$)", one)}
    listed = {path.partition("/_delta_log/")[0] for path in paths}
    for folder in sorted(above):
        # In S3 each look is a request, and a table may have thousands of partitions.
        is_partition = "://" in folder and "=" in posixpath.basename(folder)
        if folder in listed or (not is_partition and _exists(f"{folder}/_delta_log", anonymous)):
            raise LangvarError(
                f"{folder} is a Delta table, whose files also hold rows that were deleted or "
                "changed. Save its present rows outside that folder, and give that file. With "
                "the Python package deltalake: "
                f"DeltaTable({folder!r}).to_pandas().to_parquet('rows.parquet')"
            )


def _exists(location: str, anonymous: bool) -> bool:
    filesystem, path = locate(location, anonymous)
    try:
        return filesystem.exists(path)
    except PermissionError:  # Access may be limited to the files that were named.
        return False


def _resolve(location: str) -> str:
    return location if "://" in location else with_slashes(os.path.realpath(location))


def _find(given: str, anonymous: bool) -> list[File]:
    location = absolute(given)
    try:
        files = list(_remote(location, anonymous) if "://" in location else _local(location))
    except OSError as error:
        remedy = "Check the path and its permissions."
        if "://" in location:
            remedy = "For a public bucket, give --set read.anonymous=true."
        raise LangvarError(f"Cannot list {given}: {reason(error)}. {remedy}") from error
    is_pattern = not all(file.location.startswith(location) for file in files)
    top = (_WILDCARD.split(location)[0] if is_pattern else f"{location}/").count("/")
    return [structs.replace(file, depth=max(file.location.count("/") - top, 0)) for file in files]


def _local(location: str) -> Iterator[File]:
    """Not through fsspec, which passes over linked folders and unreadable ones in silence."""
    named = os.path.exists(location)
    for path in (
        [location] if named else sorted(map(with_slashes, glob.glob(location, recursive=True)))
    ):
        if not named and naming.hidden(os.path.basename(path)):
            continue
        if os.path.isdir(path):
            yield from _walk(path)
        elif named and not os.path.isfile(path):
            raise LangvarError(f"{path} is a pipe or a device. Save its content to a file first.")
        else:
            yield _stat(path, named)


def _walk(top: str) -> Iterator[File]:
    for found, inner, names in os.walk(top, onerror=_fail, followlinks=True):
        folder = with_slashes(found)
        above = Path(folder).parents[: len(Path(folder).parents) - len(Path(top).parents)]
        if any(map(Path(folder).samefile, above)):
            inner.clear()  # A link back to a parent.
            continue
        inner[:] = sorted(filterfalse(naming.hidden, inner))
        for name in filterfalse(naming.hidden, names):
            yield _stat(posixpath.join(folder, name), named=False)


def _fail(error: OSError) -> None:
    raise error


def _stat(path: str, named: bool) -> File:
    status = os.stat(path)
    return File(path, status.st_size, str(status.st_mtime_ns), named)


def _remote(location: str, anonymous: bool) -> Iterator[File]:
    """One listing of the keys that start like the pattern, matched here."""
    from fsspec.utils import glob_translate

    filesystem, path = locate(location, anonymous)
    wildcard = _WILDCARD.search(path)
    root, _, prefix = path[: wildcard.start()].rpartition("/") if wildcard else (path, "", "")
    if not root:
        raise LangvarError(f"{location} has a wildcard in the bucket's name. Name the bucket.")
    pattern = re.compile(glob_translate(path))
    try:
        found: dict[str, Any] = filesystem.find(root, prefix=prefix, detail=True)
    except FileNotFoundError:
        return
    for key, info in found.items():
        if info["type"] != "file" or key.endswith("/") or naming.hidden(key[len(root) :]):
            continue
        parents = (key[: slash.start()] for slash in re.finditer("/|$", key))
        if key == path or not wildcard or any(map(pattern.match, parents)):
            stamp = str(info.get("ETag") or info.get("LastModified") or "")
            yield File(f"s3://{key}", info["size"], stamp, named=key == path)
