"""How a run says what it is doing."""

import contextlib
import logging
from collections.abc import Callable, Iterator

_log = logging.getLogger("langvar")


class Progress:
    """Writes to the `langvar` logger. The command line shows bars instead."""

    @contextlib.contextmanager
    def stage(self, name: str, tasks: int) -> Iterator[Callable[[], None]]:
        """Gives what to call as each task ends. Two stages may be under way at once."""
        _log.info("%s: %d tasks", name, tasks)
        yield lambda: None

    def note(self, message: str) -> None:
        _log.info("%s", message)

    def warn(self, message: str) -> None:
        _log.warning("%s", message)
