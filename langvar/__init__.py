"""Measure how language differs between slices of a corpus, and how much of that is noise.

The names in `__all__` are the public interface. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from langvar.errors import LangvarError
from langvar.version import __version__

if TYPE_CHECKING:
    from langvar.api import compare, open, run
    from langvar.measure.anchor import anchor_distance
    from langvar.result.result import Result

__all__ = ["LangvarError", "Result", "__version__", "anchor_distance", "compare", "open", "run"]

# These pull in NumPy and more, so they load on first use and `langvar --help` stays quick.
_MODULES = {
    "Result": "result.result",
    "anchor_distance": "measure.anchor",
    "compare": "api",
    "open": "api",
    "run": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'langvar' has no attribute {name!r}")
    return getattr(import_module(f"langvar.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
