"""The errors that a user can act on."""

import difflib
import importlib.util
from collections.abc import Iterable, Sequence


class LangvarError(Exception):
    """A problem with the job, its inputs or its folder. The message says what to do."""


class UnreadableRun(LangvarError):
    """The stored run is damaged, or another has replaced it. No command may carry on past this."""


def require_gensim(user: str, instead: str) -> None:
    if importlib.util.find_spec("gensim") is None:
        raise LangvarError(
            f"{user} needs gensim, which is installed with langvar only on Python 3.11 to 3.13. "
            f"Install gensim 4.4 or later, or {instead}."
        )


def suggest(given: str, known: Iterable[str], most: int = 1) -> str:
    """A sentence that offers the nearest known names, or nothing when none is near."""
    folded = {name.casefold(): name for name in known}
    near = difflib.get_close_matches(given.casefold(), folded, n=most)
    return f" Did you mean {' or '.join(repr(folded[name]) for name in near)}?" if near else ""


def listing(names: Sequence[str], most: int = 12) -> str:
    """Names for a message, cut short when there are many."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
