"""Saying how a job differs from the one that last ran in its folder."""

import tomllib
from collections.abc import Mapping
from typing import Any

import msgspec

from langvar.errors import listing
from langvar.job import KEYS, Job

#: Where a job runs has no bearing on what it stores.
_INCIDENTAL = ("out", "scheduler", "cores")


def describe(earlier: Mapping[str, Any], job: Job) -> str | None:
    """A sentence that names the changed settings, if there are any."""
    if not earlier:
        return None
    now = tomllib.loads(job.to_toml())
    values = {key: (_value(earlier, key), _value(now, key)) for key in KEYS}
    changes = [
        f"{key} ({_shown(old)} to {_shown(new)})"
        for key, (old, new) in values.items()
        if old != new and key not in _INCIDENTAL
    ]
    if not changes:
        return None
    return f"Changed since the last run: {listing(changes)}. Only what depends on that is redone."


def _value(settings: Any, key: str) -> Any:
    for name in key.split("."):
        settings = settings.get(name) if isinstance(settings, Mapping) else None
    return settings


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"[{listing([str(item) for item in value], 3)}]"
    return "unset" if value is None else msgspec.json.encode(value).decode()
