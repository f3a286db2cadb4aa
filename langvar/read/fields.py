"""Choosing the fields that hold a record's text, title, variables and unit."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from langvar.errors import LangvarError, listing, suggest
from langvar.read.files import naming
from langvar.read.source import PATHS, PERIODS, TIME, Source, unit_fills_slice
from langvar.read.unusable import Unusable

TEXT = ("text", "body", "abstract", "content", "selftext")
NO_TEXT = "no field for the text, so taken for metadata; --text names that field"
#: Goes before the name of a joined column that the records have a field of their own for.
OF_TABLE = "join."
#: The usual names of the field that tells a record from all others.
ID = ("id", "id_str", "sent_id")
#: `--keep '*'` leaves out fields with these names, which hold a text or another form of it.
_OTHER_TEXTS = (*TEXT, "title", "full_text", "body_html", "selftext_html", "form", "lemma")
#: So many fields are tried as the unit, the least nested first.
_MOST_CANDIDATES = 48


class MissingField(Unusable):
    """A file lacks the field that `flag` names or would have found."""

    def __init__(
        self, message: str, flag: str = "", name: str | None = None, passed: str | None = None
    ) -> None:
        super().__init__(message, passed)
        self.flag, self.name = flag, name

    def reworded(self, message: str, passed: str | None = None) -> "MissingField":
        return MissingField(message, self.flag, self.name, passed or self.passed)

    def or_passed_over(self) -> "MissingField":
        """For a kind of file that a folder may hold beside the corpus."""
        lacks = f"no field {self.name!r}" if self.name else f"no field for {self.flag}"
        return self.reworded(str(self), self.passed or lacks)


@dataclass(frozen=True)
class ChosenVariable:
    #: Its name in the job.
    by: str
    #: None if the file's path gives its value.
    field: str | None
    #: Whether its levels are periods cut from a time.
    is_time: bool = False


@dataclass(frozen=True)
class Fields:
    """Names as the file spells them."""

    text: str
    title: str | None
    variables: tuple[ChosenVariable, ...]
    #: None if the unit is the document, the file or the folder.
    unit: str | None = None
    #: Fields that may turn out to be the unit, if the job names none.
    candidates: tuple[str, ...] = ()
    #: The fields that key=value folders add to the file's own, with their values.
    of_folders: Mapping[str, str] = field(default_factory=dict)
    #: The fields that a joined table adds, with its own names for them.
    of_table: Mapping[str, str] = field(default_factory=dict)
    #: The field that is looked up in that table. None if the path is.
    join_key: str | None = None
    #: None if the records have no id.
    id: str | None = None
    #: The field that dates the records, or else whether the file's path does.
    time: str | None = None
    dated_by_name: bool = False
    #: The fields to store with each document, and which of "file" and "folder" to store beside.
    kept: tuple[str, ...] = ()
    kept_paths: tuple[str, ...] = ()

    @property
    def keys(self) -> list[str]:
        """The fields whose values name the slices."""
        return [one.field for one in self.variables if one.field and not one.is_time]

    @property
    def used(self) -> list[str]:
        chosen = (self.text, self.title, *(one.field for one in self.variables), self.unit)
        return list(dict.fromkeys(name for name in chosen if name is not None))

    @property
    def described(self) -> list[str]:
        """The fields that are stored with each document."""
        return [*filter(None, [self.id, self.time]), *self.kept]

    @property
    def names(self) -> list[str]:
        """The fields that have to be read from the file."""
        return self.own([*self.used, *filter(None, [self.join_key])])

    def own(self, names: Sequence[str]) -> list[str]:
        """Without repeats, and without the fields that are added to the file's."""
        added = {*self.of_folders, *self.of_table}
        return [name for name in dict.fromkeys(names) if name not in added]


@lru_cache(maxsize=1 << 12)  # Each of many small files has the same few names.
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


def present(names: Sequence[str], known: Sequence[str], sampled: bool) -> list[str]:
    """Those of the fields that there are or may be, as the file spells them."""
    found = (find([name], known) or (name if sampled else None) for name in names)
    return [name for name in found if name]


def refuse_repeats(names: Iterable[str], header: Sequence[str], path: str) -> None:
    for name in names:
        if header.count(name) > 1:
            raise LangvarError(f"{path} has two columns named {name!r}. Rename one.")


def choose(
    known: Sequence[str],
    source: Source,
    path: str,
    texts: Sequence[str] = TEXT,
    default_unit: str | None = None,
    dated_by_name: bool = False,
) -> Fields:
    """The fields that the job asks for, among those `known` in the file at `path` or added to it.

    A file that is `dated_by_name` has the time of its path, unless a field gives one.
    """
    text = _need("--text", source.text, texts, known, path)
    of_folders = {k: v for k, v in naming.folder_fields(path).items() if not find([k], known)}
    join_key, of_table = _joined([*known, *of_folders], source, path)
    every = [*known, *of_folders, *of_table]
    title = find(["title"], known)
    if source.title:
        title = _need("--title", source.title, (), every, path)
    time = find([source.time], every) if source.time else find(TIME, known) or find(TIME, every)
    variables = _variables(source, every, time, path)
    # A job's --time may be meant for other inputs, but with a joined table it is meant for that.
    dated_by_name &= not (source.time and source.joined)
    if time is None and not (dated_by_name or source.time in PATHS):
        for variable in variables:
            if variable.field is None and variable.is_time:
                raise _missing_field("--time", source.time, every, path)
    chosen = Fields(text, title, variables, None, (), of_folders, of_table, join_key)
    # A table may have two columns of one name. That is refused only if the job names them.
    distinct = [name for name, count in Counter(every).items() if name.strip() and count == 1]
    chosen = replace(
        chosen,
        id=_need("--id", source.id, (), every, path)
        if source.id
        else find(ID, chosen.own(distinct)),
        time=time if time in distinct else None,
        dated_by_name=time is None and (dated_by_name or source.time in PATHS),
        kept=_kept(source, distinct, chosen, path),
        kept_paths=tuple(one for one in PATHS if one in source.keep and not find([one], every)),
    )
    if source.unit == "document":
        return chosen
    if source.unit is None:
        usual = find([default_unit], every) if default_unit else None
        chosen = chosen if usual in chosen.keys else replace(chosen, unit=usual)
        return replace(chosen, candidates=_candidates(distinct, [*chosen.used, time]))
    unit = find([source.unit], every)
    if unit is None and source.unit not in PATHS:
        raise _missing_field("--unit", source.unit, every, path)
    by_file = ChosenVariable("file", None) in variables
    if unit in chosen.keys or (unit is None and by_file):
        raise unit_fills_slice(source)
    return replace(chosen, unit=unit)


def _kept(source: Source, known: Sequence[str], chosen: Fields, path: str) -> tuple[str, ...]:
    kept = []
    for name in source.keep:
        if name == "*":
            free = (one for one in known if one not in (chosen.text, chosen.title, chosen.id))
            kept += [one for one in free if fold(one.rpartition(".")[2]) not in _OTHER_TEXTS]
        elif name not in PATHS or find([name], known):
            kept.append(_need("--keep", name, (), known, path))
    return tuple({fold(name): name for name in kept}.values())


def _candidates(known: Sequence[str], taken: Sequence[str | None]) -> tuple[str, ...]:
    """A time is no unit: it says when a text was written, not what was sampled."""
    free = [name for name in known if name not in taken and fold(name) not in TIME]
    return tuple(sorted(free, key=lambda name: name.count("."))[:_MOST_CANDIDATES])


def _joined(known: Sequence[str], source: Source, path: str) -> tuple[str | None, dict[str, str]]:
    """The field to look up in the job's table, and the fields that the table adds."""
    if source.joined is None:
        return None, {}
    key = find([source.joined.key], known)
    if key is None and fold(source.joined.key) not in PATHS:
        raise MissingField(
            f"The key of {source.join}, or else its first column, is {source.joined.key!r}, but "
            f"{path} has no such field.{suggest(source.joined.key, known)} Its fields are: "
            f"{_shown(known)}. Say which column holds one of them, or the files' names, with "
            "--set read.join_key=COLUMN=FIELD or COLUMN=file.",
            "--join",
            source.joined.key,
        )
    taken = set(map(fold, known))
    return key, {OF_TABLE * (fold(name) in taken) + name: name for name in source.joined.columns}


def _variables(
    source: Source, known: Sequence[str], time: str | None, path: str
) -> tuple[ChosenVariable, ...]:
    if "," not in source.by or find([source.by], known):
        return (_variable(source, known, time, path),)
    if len(source.variables) == 1:
        raise LangvarError(
            f"--by takes one variable, or two different ones as in --by party,year, and {path} "
            f"has no field {source.by!r}. Its fields are: {_shown(known)}."
        )
    first, second = (_variable(source.alone(name), known, time, path) for name in source.variables)
    if source.periodic and not any(source.alone(name).periodic for name in source.variables):
        raise LangvarError(
            f"slices.span and slices.edges cut time. Say which of {first.by} and {second.by} it "
            f"is, as in --time {second.by}."
        )
    if (first.is_time and second.is_time) or (first.field and first.field == second.field):
        raise LangvarError(f"--by {source.by} uses one field or time twice. Give one of the two.")
    return first, second


def _variable(source: Source, known: Sequence[str], time: str | None, path: str) -> ChosenVariable:
    """For a source of one variable. `time` is the field that holds the time."""
    by, own = source.by, find([source.by], known)
    # A field named year wins over the time, unless --time points elsewhere.
    elsewhere = source.time and time != own and (time is not None or source.time in PATHS)
    if source.periodic and (own is not None or by in ("time", *PERIODS)):
        return ChosenVariable(by, time if source.time else own or time, is_time=True)
    if by in PERIODS and (own is None or elsewhere):
        return ChosenVariable(by, time, is_time=True)
    if own is None and by not in PATHS:
        raise _missing_field("--by", by, known, path)
    return ChosenVariable(by, own)


def _need(
    flag: str, given: str | None, usual: Sequence[str], known: Sequence[str], path: str
) -> str:
    name = find([given] if given else usual, known)
    if name is None:
        raise _missing_field(flag, given, known, path)
    return name


def _missing_field(flag: str, given: str | None, known: Sequence[str], path: str) -> MissingField:
    problem = f"has no field {given!r}.{suggest(given, known)}" if given else None
    others = {
        "--by": ", or give year, decade, month, file or folder",
        "--unit": ", or give document, file or folder",
        "--time": ", or give file or folder if their names hold dates",
    }.get(flag, "")
    message = (
        f"{path} {problem or f'has no field with a usual name for the {flag[2:]}.'} "
        f"Its fields are: {_shown(known)}. Name one with {flag}{others}."
    )
    return MissingField(message, flag, given, NO_TEXT if flag == "--text" else None)


def _shown(known: Sequence[str]) -> str:
    return listing([name[:40] for name in known if name.strip()], 80) or "none"
