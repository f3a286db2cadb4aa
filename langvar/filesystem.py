"""Local paths and URLs as fsspec file systems. Whatever goes wrong in them is an OSError."""

import os
from typing import Any

import fsspec

from langvar.errors import LangvarError


def absolute(location: str) -> str:
    """A location that means the same on every worker, whatever its working folder."""
    if "://" in location:
        return location.rstrip("/")
    return with_slashes(os.path.abspath(os.path.expanduser(location)))


def with_slashes(path: str) -> str:
    """A local path in the one form that the rest of langvar knows, which Windows takes too."""
    return path.replace(os.sep, "/")


def locate(location: str, anonymous: bool = False) -> tuple[Any, str]:
    """The file system that holds `location`, and the path within it."""
    scheme, found, path = absolute(location).partition("://")
    if not found:
        return fsspec.filesystem("file", auto_mkdir=True), scheme
    if scheme == "s3":
        from langvar import s3  # Slow to import, and a local run never needs it.

        return s3.filesystem(anonymous), path
    raise LangvarError(f"Cannot open a {scheme}:// address. Give a local path or an s3:// URL.")


def reason(error: OSError) -> str:
    """What went wrong, for the middle of a message."""
    where = f": {error.filename}" if error.filename else ""
    return f"{error.strerror or error}{where}"
