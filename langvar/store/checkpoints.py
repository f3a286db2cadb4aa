"""A long training's state, saved now and then so that a lost task resumes."""

import contextlib
import time
import zipfile
from collections.abc import Iterator

import numpy as np

from langvar.embed.text import NO_CHECKPOINTS, Checkpoints
from langvar.store.folder import Folder

CHECKPOINTS = "checkpoints"
SECONDS_BETWEEN = 300
#: Less training than this, in tokens over all epochs, is not worth a look for checkpoints.
LEAST_TOKENS = 20_000_000


class _Stored(Checkpoints):
    """Each checkpoint is a new .npz file. Its zip index and checksums show whether it is whole."""

    def __init__(self, folder: Folder, attempt_dir: str) -> None:
        self._folder, self._attempt_dir = folder, attempt_dir
        self._saved = time.monotonic()

    def restore(self, state: list[np.ndarray]) -> int:
        for name in reversed(self._folder.children(self._attempt_dir)):
            try:
                with self._folder.open(f"{self._attempt_dir}/{name}") as stream:
                    arrays = list(np.load(stream, allow_pickle=False).values())
            except (zipfile.BadZipFile, EOFError, ValueError, FileNotFoundError):
                continue
            if [array.shape for array in arrays] == [array.shape for array in state]:
                for target, array in zip(state, arrays, strict=True):
                    target[...] = array
                return int(name.partition(".")[0])
        return 0

    def offer(self, state: list[np.ndarray], done: int) -> None:
        if time.monotonic() - self._saved < SECONDS_BETWEEN:
            return
        older = [name for name in self._folder.children(self._attempt_dir) if name < f"{done:016}"]
        with self._folder.replacing(f"{self._attempt_dir}/{done:016}.npz") as file:
            np.savez(file, *state)
        for name in older:
            self._folder.remove(f"{self._attempt_dir}/{name}")
        self._saved = time.monotonic()


@contextlib.contextmanager
def keeping(folder: Folder, digest: str, tokens: int) -> Iterator[Checkpoints]:
    """Checkpoints for one model, removed once the block has ended well."""
    if tokens < LEAST_TOKENS:
        yield NO_CHECKPOINTS
        return
    attempt_dir = f"{CHECKPOINTS}/{digest}"
    yield _Stored(folder, attempt_dir)
    folder.remove(attempt_dir)
