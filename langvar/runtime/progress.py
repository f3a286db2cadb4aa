"""How a run says what it is doing."""

import logging

_log = logging.getLogger("langvar")


class Progress:
    """Writes to the `langvar` logger. The command line shows bars instead."""

    def start(self, stage: str, tasks: int) -> None:
        _log.info("%s: %d tasks", stage, tasks)

    def advance(self) -> None:
        """One task of the current stage has ended."""

    def stop(self) -> None:
        """The current stage has ended, well or not."""

    def note(self, message: str) -> None:
        _log.info("%s", message)

    def warn(self, message: str) -> None:
        _log.warning("%s", message)
