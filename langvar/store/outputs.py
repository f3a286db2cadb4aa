"""Markers: how a task's output becomes visible, whole or not at all.

An output lives in `<kind>/<digest>/`, where the digest names all that it depends on. Each attempt
writes into a subfolder of its own, its *home*, and then the marker, which names that home and
its files' sizes. Readers follow markers, so they never see two attempts mixed.
"""

import contextlib
import secrets
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

from langvar.errors import LangvarError
from langvar.store.folder import Folder

CENSUS = "tokens/census"
PARTS = "tokens/parts"
SLICES = "tokens/slices"
CONTROLS = "tokens/controls"
MODELS = "embeddings.zarr"
WORK = "work"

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
    marker = read_marker(folder, output, content)
    if marker and folder.sizes(marker.home) == marker.files:
        return marker, True
    home = f"{output}/{secrets.token_hex(4)}"
    try:
        made = make(home)
    except Exception:
        with contextlib.suppress(OSError):
            folder.remove(home)
        raise
    marker = Marker(digest, home, folder.sizes(home), made)
    folder.write(
        _marker_name(output), msgspec.json.encode(_Group(marker) if kind == MODELS else marker)
    )
    return marker, False


class DamageError(LangvarError):
    """Stored data is missing or fails its checksum."""


@contextlib.contextmanager
def checked(folder: Folder, home: str, *signs: type[Exception]) -> Iterator[None]:
    """Report `signs` of damage under `home`, and withdraw its marker, so a rerun rebuilds it."""
    signs += (FileNotFoundError,)
    try:
        yield
    except signs as error:
        with contextlib.suppress(OSError):
            folder.remove(_marker_name(home.rpartition("/")[0]))
        raise DamageError(
            f"{folder.url(home)} is damaged or missing ({error}). "
            f"Rebuild it with: langvar run {folder.url('job.toml')}"
        ) from None


def sweep(folder: Folder, kinds: Iterable[str], homes: set[str]) -> None:
    """Delete the outputs and attempts of these kinds that the finished run does not use."""
    used = {home.rpartition("/")[0] for home in homes}
    for kind in kinds:
        attempts: dict[str, set[str]] = {}
        for file in folder.sizes(kind):
            digest, _, rest = file.partition("/")
            if len(digest) == 20:
                found = attempts.setdefault(f"{kind}/{digest}", set())
                if "/" in rest:
                    found.add(f"{kind}/{digest}/{rest.partition('/')[0]}")
        for output, found in attempts.items():
            if output not in used:
                folder.remove(output)
            elif found - homes:
                marker = read_marker(folder, output, Any)
                for home in found - homes - {marker.home if marker else ""}:
                    folder.remove(home)
