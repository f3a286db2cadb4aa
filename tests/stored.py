"""The inside of a finished run, for tests that look behind its results."""

from langvar.store.stored_run import StoredRun


def inside(result):
    return StoredRun.at(result.location)
