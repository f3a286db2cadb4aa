"""Local paths and URLs as fsspec file systems, with the settings that keep reads current."""

import os
from typing import Any

import fsspec

from langvar.errors import LangvarError


def absolute(location: str) -> str:
    """A location that means the same on every worker, whatever its working folder."""
    if "://" in location:
        return location.rstrip("/")
    return os.path.abspath(os.path.expanduser(location))


def s3_options(anonymous: bool = False) -> dict[str, Any]:
    # A cached listing would hide what other workers wrote.
    return {"anon": anonymous, "use_listings_cache": False}


def locate(location: str, anonymous: bool = False) -> tuple[Any, str]:
    """The file system that holds `location`, and the path within it."""
    scheme, found, path = absolute(location).partition("://")
    if not found:
        return fsspec.filesystem("file", auto_mkdir=True), scheme
    if scheme == "s3":
        return fsspec.filesystem("s3", **s3_options(anonymous)), path
    raise LangvarError(f"Cannot open a {scheme}:// address. Give a local path or an s3:// URL.")
