"""The error of a file that holds nothing for the job, though others beside it may."""

from langvar.errors import LangvarError


class Unusable(LangvarError):
    """The run stops with this message only if no other file can be read."""

    def __init__(self, message: str, passed: str | None = None) -> None:
        super().__init__(message)
        #: Why the file is passed over if others can be read. None if it should stop the run.
        self.passed = passed


def because(path: str, why: str, remedy: str) -> Unusable:
    """Gives the remedy in the warning as well as in the error."""
    advice = remedy[0].lower() + remedy[1:].rstrip(".")
    return Unusable(f"Cannot read {path}: {why}. {remedy}", f"{why}; {advice}")


def locked(path: str) -> Unusable:
    return because(path, "it has a password", "Save a copy without one.")
