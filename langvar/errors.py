"""The errors that a user can act on."""

import difflib
from collections.abc import Iterable, Sequence


class LangvarError(Exception):
    """A problem with the job, its inputs or its folder. The message says what to do."""


class UnreadableRun(LangvarError):
    """The stored run is damaged, or another has replaced it. No command may carry on past this."""


def suggest(given: str, known: Iterable[str], most: int = 1) -> str:
    """A sentence that offers the nearest known names, or nothing when none is near."""
    folded = {name.casefold(): name for name in known}
    near = difflib.get_close_matches(given.casefold(), folded, n=most)
    return f" Did you mean {' or '.join(repr(folded[name]) for name in near)}?" if near else ""


def listing(names: Sequence[str], most: int = 12) -> str:
    """Names for a message, cut short when there are many."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
