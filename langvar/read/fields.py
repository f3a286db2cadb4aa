"""Choosing the fields that hold a record's text, title, time, slice and unit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from langvar.errors import LangvarError, listing, suggest
from langvar.read.source import Source, unit_fills_slice

TEXT = ("text", "body", "abstract", "content", "selftext")
TIME = ("date", "created_utc", "created_at", "timestamp", "datetime", "created", "year", "time")
#: Names of fields that look like a unit, after `fold`.
_LIKE_A_UNIT = re.compile(
    r"(.*\.)?(authors?|speaker|user|writer|submitter|poster|sender|reviewer|participant|respondent"
    r"|country|thread|conversation|screen)([_.]?(id|id_str|name|code|screen_name|username))?"
)


@dataclass(frozen=True)
class Fields:
    """Names as the file spells them. With neither `key` nor `time`, the slice is the file's."""

    text: str
    title: str | None
    key: str | None
    time: str | None
    #: None if the unit is the document, the file or the folder.
    unit: str | None = None
    #: Fields that look like a unit, if there is none.
    candidates: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        chosen = (self.text, self.title, self.key, self.time, self.unit)
        return list(dict.fromkeys(name for name in chosen if name is not None))


def fold(name: str) -> str:
    """A field's name without its letter case and spacing."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def find(wanted: Sequence[str], known: Sequence[str]) -> str | None:
    """The first of `wanted` that there is, spelled exactly so or else loosely."""
    folded = {fold(name): name for name in reversed(known)}
    for name in wanted:
        if name in known:
            return name
        if fold(name) in folded:
            return folded[fold(name)]
    return None


def choose(
    known: Sequence[str],
    source: Source,
    path: str,
    texts: Sequence[str] = TEXT,
    default_unit: str | None = None,
) -> Fields:
    """The fields that the job asks for, among those `known` in the file at `path`."""
    chosen = _without_unit(known, source, path, texts)
    if source.unit == "document":
        return chosen
    if source.unit is None and default_unit is None:
        similar = (name for name in known if _LIKE_A_UNIT.fullmatch(fold(name)))
        return replace(chosen, candidates=tuple(sorted(set(similar) - set(chosen.names))))
    unit = find([source.unit or default_unit or ""], known)
    if source.unit is None:
        return chosen if unit == chosen.key else replace(chosen, unit=unit)
    if unit is None and source.unit not in ("file", "folder"):
        raise _missing_field("--unit", source.unit, known, path)
    if unit is None and chosen.key is None:
        check_path_unit(source)
    elif unit is not None and unit == chosen.key:
        raise unit_fills_slice(source)
    return replace(chosen, unit=unit)


def check_path_unit(source: Source) -> None:
    """Refuse folders as the units of files, where neither is the name of a field."""
    if (source.by, source.unit) == ("file", "folder"):
        raise unit_fills_slice(source)


def _without_unit(known: Sequence[str], source: Source, path: str, texts: Sequence[str]) -> Fields:
    def need(flag: str, given: str | None, usual: Sequence[str]) -> str:
        name = find([given] if given else usual, known)
        if name is None:
            raise _missing_field(flag, given, known, path)
        return name

    text = need("--text", source.text, texts)
    title = need("--title", source.title, ()) if source.title else find(["title"], known)
    own = find([source.by], known)
    if own is not None and not source.periodic:
        return Fields(text, title, key=own, time=None)
    if source.by in ("file", "folder"):
        return Fields(text, title, key=None, time=None)
    derived = source.by in ("year", "decade", "month") or (source.periodic and source.by == "time")
    if not derived and (own is None or not source.periodic):
        raise _missing_field("--by", source.by, known, path)
    return Fields(text, title, key=None, time=need("--time", source.time or own, TIME))


def _missing_field(flag: str, given: str | None, known: Sequence[str], path: str) -> LangvarError:
    shown = [name[:40] for name in known if name.strip()]
    problem = f"has no field {given!r}.{suggest(given, known)}" if given else None
    others = {
        "--by": ", or give year, decade, month, file or folder",
        "--unit": ", or give document, file or folder",
    }.get(flag, "")
    return LangvarError(
        f"{path} {problem or f'has no field with a usual name for the {flag[2:]}.'} "
        f"Its fields are: {listing(shown, 80) or 'none'}. Name one with {flag}{others}."
    )
