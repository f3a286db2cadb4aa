"""Questions that the user chose, answered from a finished run's tokens with no training."""

from langvar.errors import LangvarError


class TooFewUses(LangvarError):
    """The target can be counted, but too few units use it for this question."""
