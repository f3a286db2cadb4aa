"""A finished run, read lazily."""

from langvar.result.result import Result

__all__ = ["Result"]
