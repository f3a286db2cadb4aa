"""Saying how a job differs from the one that last ran in its folder."""

import tomllib
from collections.abc import Mapping
from typing import Any

import msgspec

from langvar.errors import listing
from langvar.job import KEYS, Job

#: Where a job runs has no bearing on what it stores.
_INCIDENTAL = ("out", "scheduler", "cores")


def changed(earlier: Job, job: Job) -> dict[str, tuple[Any, Any]]:
    """The old and the new value of each setting that differs."""
    before, now = (tomllib.loads(one.to_toml(out_as=".")) for one in (earlier, job))
    values = {key: (_value(before, key), _value(now, key)) for key in KEYS}
    return {key: two for key, two in values.items() if two[0] != two[1] and key not in _INCIDENTAL}


def describe(changes: Mapping[str, tuple[Any, Any]]) -> str:
    named = [f"{key} ({_shown(old)} to {_shown(new)})" for key, (old, new) in changes.items()]
    return f"Changed since the last run: {listing(named)}. Only what depends on that is redone."


def _value(settings: Any, key: str) -> Any:
    for name in key.split("."):
        settings = settings.get(name) if isinstance(settings, Mapping) else None
    return settings


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"[{listing([str(item) for item in value], 3)}]"
    return "unset" if value is None else msgspec.json.encode(value).decode()
