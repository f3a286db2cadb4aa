"""Saying how a job differs from the one that last ran in its folder."""

import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from langvar.errors import listing
from langvar.job import Job

#: Where a job runs has no bearing on what it stores.
_INCIDENTAL = ("out", "scheduler", "cores")


def describe(earlier: Mapping[str, Any], job: Job) -> str | None:
    """A sentence that names the changed settings, if there are any."""
    before, now = dict(_flat(earlier)), dict(_flat(tomllib.loads(job.to_toml())))
    changes = [
        f"{key} ({_shown(before.get(key))} to {_shown(now.get(key))})"
        for key in {**now, **before}
        if before and key not in _INCIDENTAL and before.get(key) != now.get(key)
    ]
    if not changes:
        return None
    return f"Changed since the last run: {listing(changes)}. Only what depends on that is redone."


def _flat(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"[{listing([str(item) for item in value], 3)}]"
    return "unset" if value is None else msgspec.json.encode(value).decode()
