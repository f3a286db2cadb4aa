"""Markers: how a task's output becomes visible, whole or not at all.

An output lives in `<kind>/<digest>/`, where the digest names all that it depends on. Each attempt
writes into a subfolder of its own, and then the marker, which names that subfolder and its
files' sizes. Readers follow markers, so they never see two attempts mixed.
"""

import contextlib
import secrets
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

from langvar.errors import UnreadableRun
from langvar.store.folder import Folder
from langvar.store.summary import remedy

CENSUS = "tokens/census"
PARTS = "tokens/parts"
SHUFFLE = "tokens/shuffle"
SLICES = "tokens/slices"
CONTROLS = "tokens/controls"
MODELS = "embeddings.zarr"
WORK = "work"

T = TypeVar("T")


class Marker(Struct, Generic[T]):
    digest: str
    attempt_dir: str
    files: dict[str, int]
    #: What the task has to say about its output.
    content: T


class _ZarrGroup(Struct, Generic[T]):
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
            return msgspec.json.decode(stored or b"", type=_ZarrGroup[content]).attributes
        return msgspec.json.decode(stored or b"", type=Marker[content])
    except msgspec.DecodeError:
        return None


def ensure(
    folder: Folder, kind: str, digest: str, content: type[T], make: Callable[[str], T]
) -> tuple[Marker[T], bool]:
    """Find an output, or have `make` write it into a new folder. Also says if it was there."""
    output = f"{kind}/{digest}"
    earlier = read_marker(folder, output, content)
    # A file browser may have left a file of its own there.
    if earlier and earlier.files.items() <= folder.sizes(earlier.attempt_dir).items():
        return earlier, True
    attempt_dir = f"{output}/{secrets.token_hex(4)}"
    try:
        made = make(attempt_dir)
    except Exception:
        with contextlib.suppress(OSError):
            folder.remove(attempt_dir)
        raise
    # The first attempt to finish wins, since readers may have followed its marker already.
    rival = read_marker(folder, output, content)
    if rival and (earlier is None or rival.attempt_dir != earlier.attempt_dir):
        folder.remove(attempt_dir)
        return rival, False
    marker = Marker(digest, attempt_dir, folder.sizes(attempt_dir), made)
    folder.write(
        _marker_name(output), msgspec.json.encode(_ZarrGroup(marker) if kind == MODELS else marker)
    )
    return marker, False


class DamageError(UnreadableRun):
    """Stored data is missing or fails its checksum."""

    #: The `<kind>/<digest>` that has to be made again.
    output: str


def damaged(folder: Folder, output: str, sign: object) -> DamageError:
    error = DamageError(f"{folder.url(output)} is damaged or missing ({sign}). {remedy(folder)}")
    error.output = output
    return error


@contextlib.contextmanager
def checked(folder: Folder, attempt_dir: str, *signs: type[Exception]) -> Iterator[None]:
    """Report `signs` of damage in an output, and withdraw its marker, so that it is rebuilt."""
    signs += (FileNotFoundError,)
    try:
        yield
    except signs as error:
        output = attempt_dir.rpartition("/")[0]
        with contextlib.suppress(OSError):
            marker = read_marker(folder, output, Any)
            if marker and marker.attempt_dir == attempt_dir:
                folder.remove(_marker_name(output))
        raise damaged(folder, output, error) from None


def discard(folder: Folder, attempt_dirs: Iterable[str]) -> None:
    """Delete outputs that only led to another, which is now stored."""
    outputs = {attempt_dir.rpartition("/")[0] for attempt_dir in attempt_dirs}
    files = folder.sizes_in(*{output.rpartition("/")[0] for output in outputs})
    starts = tuple(f"{output}/" for output in outputs)
    folder.remove_files([file for file in files if file.startswith(starts)])
