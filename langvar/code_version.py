"""The version of a stage's code, for its digests: a hash of what the modules that it uses do.

A number kept by hand would be forgotten, and a rerun would then credit old results to new code.
The cache of compiled kernels goes by the same hash.
"""

import hashlib
import re
from contextlib import suppress
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path

from langvar import behaviour

_IMPORT = re.compile(r"^ *from (langvar[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
#: These decide where and when work is done, never what it gives. Settings enter digests by value.
_WITHOUT_EFFECT = re.compile(
    r"langvar\.(code_version|errors|filesystem|job|s3|version|runtime\..*|stages\.context"
    r"|store\.(folder|lock|summary|stored_run))"
)
_ROOT = Path(__file__).parents[1]


@cache
def code_version(module: str) -> str:
    """A hash of a module of langvar and of those that it imports, directly or not."""
    return _hash(" ".join(_version_of(name, _source(name)) for name in sorted(_used_by(module))))


@cache
def _version_of(module: str, source: str) -> str:
    """Parsing all modules would slow every start, so each hash is kept beside its bytecode."""
    cached = Path(cache_from_source(str(_file(module)))).with_suffix(".behaviour")
    key = _hash(_rules() + source)
    with suppress(OSError, ValueError):
        saved_key, version, end = cached.read_text().split(" ")
        if (saved_key, end) == (key, "end"):
            return version
    version = _hash(behaviour.behaviour(source))
    with suppress(OSError):  # The folder may be read-only, or the disk full.
        cached.parent.mkdir(exist_ok=True)
        cached.write_text(f"{key} {version} end")
    return version


@cache
def _rules() -> str:
    return Path(behaviour.__file__).read_text("utf-8")


def _hash(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=10).hexdigest()


def _used_by(module: str) -> set[str]:
    found, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in found and not _WITHOUT_EFFECT.fullmatch(name):
            found.add(name)
            waiting += _imports(name)
    return found


@cache
def _imports(module: str) -> list[str]:
    return [
        f"{package}.{name}" if _file(f"{package}.{name}") else package
        for package, names in _IMPORT.findall(_source(module))
        for name in re.findall(r"(\w+)(?: as \w+)?", re.sub("#.*", "", names))
    ]


def _source(module: str) -> str:
    file = _file(module)
    assert file is not None, module
    return file.read_text("utf-8")


@cache
def _file(module: str) -> Path | None:
    path = _ROOT.joinpath(*module.split("."))
    files = [path.with_suffix(".py"), path / "__init__.py"]
    # Where file names ignore letter case, the class `Folder` would pass for folder.py.
    return next((file for file in files if module.islower() and file.is_file()), None)
