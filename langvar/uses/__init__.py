"""The one engine: a run's text in groups, scanned for uses, and their contexts summed by fold."""

from langvar.errors import LangvarError


class TooFewUses(LangvarError):
    """The target can be counted, but too few units use it for this question."""
