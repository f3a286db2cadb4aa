"""The version of a stage's code, for its digests: a hash of every source file that it uses.

A number kept by hand would be forgotten, and a rerun would then credit old results to new code.
The cache of compiled kernels goes by the same hash.
"""

import hashlib
import re
from functools import cache
from pathlib import Path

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
    hashed = hashlib.blake2b(digest_size=10)
    for name in sorted(_used_by(module)):
        hashed.update(_source(name).encode())
    return hashed.hexdigest()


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
