"""The libraries that only some formats need, which the extra `formats` installs."""

from importlib import import_module
from typing import Any

from langvar.read import unusable


def library(name: str, path: str) -> Any:
    """The module that reads the file at `path`."""
    try:
        return import_module(name)
    except ImportError:
        remedy = """Run pip install ".[formats]" in langvar's folder, on each machine that reads."""
        raise unusable.because(path, f"the library {name} is not installed", remedy) from None
