"""Markers: how a task's output becomes visible, whole or not at all.

An output lives in `<kind>/<digest>/`, where the digest names all that it depends on. Each attempt
writes into a subfolder of its own, its *home*, and then the marker, which names that home and
its files' sizes. Readers follow markers, so they never see two attempts mixed.
"""

import contextlib
import functools
import re
import secrets
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

from langvar.errors import LangvarError
from langvar.store.folder import TEMPORARY, Folder
from langvar.store.run import remedy

CENSUS = "tokens/census"
PARTS = "tokens/parts"
SLICES = "tokens/slices"
CONTROLS = "tokens/controls"
MODELS = "embeddings.zarr"
WORK = "work"

_DIGEST = re.compile("[0-9a-f]{20}")

T = TypeVar("T")


class Marker(Struct, Generic[T]):
    digest: str
    home: str
    files: dict[str, int]
    #: What the task has to say about its output.
    content: T


class _Group(Struct, Generic[T]):
    """Inside a Zarr store, a marker is the attributes of a group."""

    attributes: Marker[T]
    zarr_format: int = 3
    node_type: str = "group"


def _marker_name(output: str) -> str:
    return f"{output}/zarr.json" if output.startswith(MODELS) else f"{output}/marker.json"


def read_marker(folder: Folder, output: str, content: Any) -> Marker[Any] | None:
    """The marker of `<kind>/<digest>`, with content of the given type, if there is a sound one."""
    stored = folder.read(_marker_name(output))
    try:
        if output.startswith(MODELS):
            return msgspec.json.decode(stored or b"", type=_Group[content]).attributes
        return msgspec.json.decode(stored or b"", type=Marker[content])
    except msgspec.DecodeError:
        return None


def ensure(
    folder: Folder, kind: str, digest: str, content: type[T], make: Callable[[str], T]
) -> tuple[Marker[T], bool]:
    """Find an output, or have `make` write it into a new home. Also says whether it was there."""
    output = f"{kind}/{digest}"
    earlier = read_marker(folder, output, content)
    if earlier and folder.sizes(earlier.home) == earlier.files:
        return earlier, True
    home = f"{output}/{secrets.token_hex(4)}"
    try:
        made = make(home)
    except Exception:
        with contextlib.suppress(OSError):
            folder.remove(home)
        raise
    # The first attempt to finish wins, since readers may have followed its marker already.
    rival = read_marker(folder, output, content)
    if rival and (earlier is None or rival.home != earlier.home):
        folder.remove(home)
        return rival, False
    marker = Marker(digest, home, folder.sizes(home), made)
    folder.write(
        _marker_name(output), msgspec.json.encode(_Group(marker) if kind == MODELS else marker)
    )
    return marker, False


class DamageError(LangvarError):
    """Stored data is missing or fails its checksum."""

    #: The `<kind>/<digest>` that has to be made again.
    output: str


def damaged(folder: Folder, output: str, sign: object) -> DamageError:
    error = DamageError(f"{folder.url(output)} is damaged or missing ({sign}). {remedy(folder)}")
    error.output = output
    return error


@contextlib.contextmanager
def checked(folder: Folder, home: str, *signs: type[Exception]) -> Iterator[None]:
    """Report `signs` of damage under `home`, and withdraw its marker, so that it is rebuilt."""
    signs += (FileNotFoundError,)
    try:
        yield
    except signs as error:
        output = home.rpartition("/")[0]
        with contextlib.suppress(OSError):
            marker = read_marker(folder, output, Any)
            if marker and marker.home == home:
                folder.remove(_marker_name(output))
        raise damaged(folder, output, error) from None


def sweep(folder: Folder, kinds: Iterable[str], homes: set[str]) -> None:
    """Delete the outputs and attempts of these kinds that the finished run does not use."""
    used = {home.rpartition("/")[0] for home in homes}

    @functools.cache
    def marked(output: str) -> str | None:
        marker = read_marker(folder, output, Any)
        return marker.home if marker else None

    for kind in kinds:
        unused: dict[str, str] = {}  # Each file, and what it goes with.
        for file in folder.sizes(kind):
            digest, *rest = file.split("/")
            output, name = f"{kind}/{digest}", f"{kind}/{file}"
            if not _DIGEST.fullmatch(digest):
                continue
            if output not in used:
                unused[name] = output
            elif len(rest) > 1 and (home := f"{output}/{rest[0]}") not in homes:
                if home != marked(output):
                    unused[name] = home
            elif file.endswith(TEMPORARY):
                unused[name] = name
        folder.remove_listed(set(unused.values()), unused)
