"""The validated, frozen description of a run: its keys, the presets, and job files."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, get_args

import msgspec
import tomli_w
from msgspec import Meta, Struct

from langvar.design.budget import Sizing
from langvar.embed.kinds import Models
from langvar.embed.settings import Positive, Training
from langvar.errors import LangvarError, listing, suggest
from langvar.filesystem import absolute, locate
from langvar.read.source import ReadOptions, Source, check
from langvar.tokens import languages
from langvar.tokens.settings import Tokenizer

Until = Literal["tokens", "vectors", "distances"]


def reaches(until: str | None, point: Until | None) -> bool:
    """Whether a run that stops at `until` gets as far as `point`. None is the very end."""
    order = [*get_args(Until), None]
    return order.index(until) >= order.index(point)


class _Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Tokenizing(_Section, frozen=True, kw_only=True):
    tokenizer: Literal["words", "whitespace"] = "words"
    #: "drop" also drops near-duplicates, and "drop-exact" does not.
    duplicates: Literal["drop", "drop-exact", "keep"] = "drop"
    examples: bool = True
    #: Whether link addresses, markup and other residue are removed.
    clean: bool = True


class Slicing(_Section, frozen=True, kw_only=True):
    span: int | str | None = None
    edges: tuple[int | str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    top: Positive | None = None
    tokens: Annotated[int, Meta(ge=100)] | None = None
    min_tokens: Annotated[int, Meta(ge=0)] | None = None
    weights: Literal["count", "log", "none"] = "count"


class Comparing(_Section, frozen=True, kw_only=True):
    #: A file with a word a line, or the words themselves.
    anchors: str | tuple[str, ...] | None = None
    procrustes: Literal["svd", "gradient"] = "svd"


class WordScoring(_Section, frozen=True, kw_only=True):
    min_count: Positive = 20


class Shifting(_Section, frozen=True, kw_only=True):
    #: The most that are read from one slice.
    tokens: Annotated[int, Meta(ge=100)] = 20_000_000
    #: The most slices, the largest first.
    slices: Annotated[int, Meta(ge=2)] = 1000
    #: A word's uses in all slices. None follows the size of the text.
    min_count: Positive | None = None
    #: Whether numerals and lone letters are ranked too.
    numerals: bool = False
    #: Another run, whose shared space and common words this one uses.
    space: str | None = None


class Terms(_Section, frozen=True, kw_only=True):
    count: Positive = 200
    #: Like `compare.anchors`, these two are files or lists.
    words: str | tuple[str, ...] | None = None
    stop_words: str | tuple[str, ...] | None = None
    neighbours: Positive = 10_000


class Job(_Section, frozen=True, kw_only=True):
    inputs: tuple[str, ...]
    out: str
    by: str
    text: str | None = None
    title: str | None = None
    time: str | None = None
    unit: str | None = None
    id: str | None = None
    keep: tuple[str, ...] = ()
    join: str | None = None
    language: str | None = None
    format: str | None = None
    preset: str | None = None
    #: None is all that the job's models allow, or for a preset those of its paper.
    analyses: tuple[str, ...] | None = None
    controls: bool = True
    seed: Annotated[int, Meta(ge=0)] = 1
    until: Until | None = None
    scheduler: str = "threads"
    cores: Positive | None = None
    read: ReadOptions = ReadOptions()
    tokens: Tokenizing = Tokenizing()
    slices: Slicing = Slicing()
    train: Training = Training()
    compare: Comparing = Comparing()
    words: WordScoring = WordScoring()
    shifts: Shifting = Shifting()
    terms: Terms = Terms()

    @property
    def source(self) -> Source:
        return Source(
            by=self.by,
            text=self.text,
            title=self.title,
            time=self.time,
            unit=self.unit,
            id=self.id,
            keep=self.keep,
            join=self.join,
            clean=self.tokens.clean,
            format=self.format,
            options=self.read,
            span=self.slices.span,
            edges=self.slices.edges,
            include=self.slices.include,
            exclude=self.slices.exclude,
        )

    @property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.tokens.tokenizer, self.language)

    @property
    def imports_vectors(self) -> bool:
        return self.format == VECTORS

    @property
    def models(self) -> Models:
        """What this job can give its analyses."""
        gives = self.train.kind.gives
        return gives if self.imports_vectors else gives | Models.TOKENS

    def reaches(self, until: Until | None) -> bool:
        return reaches(self.until, until)

    @property
    def sizing(self) -> Sizing:
        return Sizing(
            by=self.by,
            controls=self.controls,
            is_joint=self.train.kind.is_joint,
            compares=self.until != "vectors",
            tokens=self.slices.tokens,
            min_tokens=self.slices.min_tokens,
            epochs=self.train.epochs,
            seed=self.seed,
        )

    def to_toml(self, out_as: str | None = None) -> str:
        """A job file that repeats this run. TOML has no null, so unset keys are left out.

        `out_as` stands for the run's folder in every path that lies there.
        """
        flat = dict(_flatten(msgspec.to_builtins(self)))
        flat |= rebased(flat, self.out, out_as or self.out)
        return tomli_w.dumps(_nest({key: flat[key] for key in flat if flat[key] is not None}))


def _paper(vector_size: int, min_count: int, negative: int, epochs: int) -> dict[str, Any]:
    return {
        "controls": False,
        "tokens.duplicates": "keep",
        "train.vector_size": vector_size,
        "train.window": 5,
        "train.min_count": min_count,
        "train.negative": negative,
        "train.epochs": epochs,
    }


PRESETS = {
    "arxiv": _paper(50, 3, 3, 5),
    "reddit": _paper(50, 3, 3, 5),
    "google-books": _paper(300, 100, 4, 15),
    "coha": _paper(100, 10, 4, 15),
    "fields": _paper(100, 5, 5, 5) | {"train.model": "localized", "train.window": 24},
}

#: The `format` of a job whose inputs are vectors, and the other keys that such a job has.
VECTORS = "vectors"
COMPARING = {"format": VECTORS, "by": "file", "controls": False, "tokens.tokenizer": "whitespace"}

_MISSING = {
    "inputs": "No input was given. Name files, folders or globs: langvar run INPUT... --by FIELD.",
    "by": "Say how to slice the corpus: --by FIELD, or --by year, decade, month, file or folder.",
    "out": "Say where to store the run: --out DIR.",
}
_PATHS = (
    "inputs",
    "out",
    "join",
    "shifts.space",
    "compare.anchors",
    "terms.words",
    "terms.stop_words",
)


def _keys(table: type[Struct], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for field in msgspec.structs.fields(table):
        if isinstance(field.default, Struct):
            yield from _keys(type(field.default), f"{field.name}.")
        else:
            yield prefix + field.name, field.type


#: The type of every key, by its dotted name.
KEYS = dict(_keys(Job))


def load(file: str | os.PathLike[str] | None, overrides: Mapping[str, Any]) -> Job:
    """Validate a job: the preset, then the file, then `overrides` (nested or dotted keys)."""
    given = _read(os.fspath(file)) if file is not None else {}
    given |= _checked(overrides, "")
    preset = given.get("preset")
    if preset is not None and preset not in PRESETS:
        raise LangvarError(f"There is no preset {preset!r}. Choose from {listing([*PRESETS])}.")
    if given.get("slices.span") or given.get("slices.edges"):
        given.setdefault("by", "time")
    for key, remedy in _MISSING.items():
        if not given.get(key):
            raise LangvarError(remedy)
    if "language" in given:
        given["language"] = languages.code(given["language"])
    job = msgspec.convert(_nest(PRESETS.get(preset or "", {}) | given), Job)
    if not job.imports_vectors:
        check(job.source)
    elif job.controls or job.until or job.unit or job.train != Training():
        raise LangvarError(
            "Imported vectors are only compared: controls, until, unit and train.* need the text. "
            "Leave them out, or give the text to langvar run."
        )
    if job.train.kind.has_offsets and job.train.engine == "gensim":
        raise LangvarError("gensim cannot train the geodist model. Use train.engine=simd.")
    check_scheduler(job.scheduler)
    return job


def check_scheduler(scheduler: str) -> None:
    if scheduler not in ("threads", "processes") and not re.search(r":\d+$|\.json$", scheduler):
        raise LangvarError(
            f"{scheduler!r} is not a scheduler. Give threads, processes, "
            "an address such as tcp://host:8786, or a scheduler file."
        )


def parse_setting(setting: str) -> tuple[str, Any]:
    """Read `KEY=VALUE`. The value is TOML, but needs no quotes, and a list needs no brackets.

    >>> parse_setting("slices.include=1990,007"), parse_setting("train.epochs=9")
    (('slices.include', ['1990', '007']), ('train.epochs', 9))
    """
    key, found, text = (part.strip() for part in setting.partition("="))
    if not found:
        raise LangvarError(f"--set takes KEY=VALUE, such as train.epochs=10, not {setting!r}.")
    if _fits([], key) and not _fits("", key) and not text.startswith("["):
        return key, [item.strip() for item in text.split(",") if item.strip()]
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return key, {"True": True, "False": False}.get(text, text)
    return key, text if _fits(text, key) and not _fits(value, key) else value


def _fits(value: Any, key: str) -> bool:
    try:
        msgspec.convert(value, KEYS.get(key, Any))
    except msgspec.ValidationError:
        return False
    return True


def _read(file: str) -> dict[str, Any]:
    try:
        system, path = locate(file)
        text = system.cat_file(path).decode("utf-8-sig")
        return _checked(tomllib.loads(text), os.path.dirname(file))
    except OSError as error:
        raise LangvarError(f"Cannot read the job file {file}: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise LangvarError(f"{file} is not valid TOML: {error}. Correct it there.") from None
    except LangvarError as error:
        raise LangvarError(f"{file}: {error}") from None


def _checked(settings: Mapping[str, Any], folder: str) -> dict[str, Any]:
    """Settings by dotted key, each of its key's type, with paths taken from `folder`."""
    checked = {}
    for key, value in _flatten(settings):
        if key not in KEYS:
            tails = [known for known in KEYS if known.endswith("." + key.rpartition(".")[2])]
            hint = f" Did you mean {tails[0]!r}?" if tails else suggest(key, KEYS)
            raise LangvarError(f"{key!r} is not a job key.{hint or ' docs/job.md lists them.'}")
        if value is None:
            continue
        try:
            value = msgspec.convert(_plain(value, key), KEYS[key])
        except msgspec.ValidationError as error:
            choices = getattr(msgspec.inspect.type_info(KEYS[key]), "types", None)
            options = getattr((choices or [msgspec.inspect.type_info(KEYS[key])])[0], "values", ())
            need = f"Choose from {listing(options)}" if options else str(error).split(", got")[0]
            raise LangvarError(f"{key} cannot be {value!r}. {need}.") from None
        if key == "inputs":
            value = [_path(item, folder) for item in value]
        elif key == "keep":
            value = [name.strip() for item in value for name in item.split(",") if name.strip()]
        elif key in _PATHS and isinstance(value, str) and value:
            value = _path(value, folder)
        checked[key] = value
    return checked


def _plain(value: Any, key: str) -> Any:
    """The natural ways to write a value: a Path, a date, 1e6, a year as a name, a list of one."""
    if isinstance(value, list | tuple | set | range):
        items = [_plain(item, "") for item in value]
        if key == "slices.edges":
            return [int(item) if str(item).isdecimal() else item for item in items]
        return [str(item) if type(item) is int else item for item in items]
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    elif hasattr(value, "isoformat"):
        value = value.isoformat()
    elif isinstance(value, float) and value.is_integer():
        value = int(value)
    if key and not _fits(value, key) and _fits([str(value)], key):
        return [str(value)]
    return value


def rebased(settings: Mapping[str, Any], old: str, new: str) -> dict[str, Any]:
    """The paths among `settings`, by dotted key, with `new` in place of the folder `old`.

    >>> rebased({"inputs": ["/run/a", "/runs"], "out": "/run", "by": "/run"}, "/run", ".")
    {'inputs': ['./a', '/runs'], 'out': '.'}
    """

    def moved(path: Any) -> Any:
        is_inside = isinstance(path, str) and f"{path}/".startswith(f"{old}/")
        return new + path.removeprefix(old) if is_inside else path

    return {
        key: list(map(moved, value)) if isinstance(value, list | tuple) else moved(value)
        for key, value in _flatten(settings)
        if key in _PATHS
    }


def _path(location: str, folder: str) -> str:
    if re.match(r"\w+://[^/]*@|\w+://[^/]*:.*@", location):
        raise LangvarError(
            "A URL of this job holds credentials, which would be stored with the run. "
            "Remove them, and set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY instead."
        )
    if "://" in location:
        return absolute(location)
    scheme, found, rest = os.path.join(folder, os.path.expanduser(location)).rpartition("://")
    return absolute(scheme + found + os.path.normpath(rest))


def _flatten(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _nest(flat: Mapping[str, Any]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for key, value in flat.items():
        table, _, name = key.rpartition(".")
        (nested.setdefault(table, {}) if table else nested)[name] = value
    return nested
