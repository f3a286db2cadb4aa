"""A contextual model's vectors for some uses, computed as tasks and kept with the run."""

import errno
import os
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from langvar.code_version import code_version
from langvar.embed import DEFAULT_MODEL, transformer
from langvar.embed.transformer import Line, UseVectors
from langvar.hashing import digest
from langvar.questions.lines import SIDES
from langvar.store import work
from langvar.store.folder import Folder
from langvar.store.outputs import WORK, ensure
from langvar.uses.corpus import Corpus

#: True for the default model, or a name on the Hugging Face hub, or a folder.
Model = bool | str | os.PathLike[str]
_LINES_A_TASK, _TASK_BYTES = 64, 800_000_000
_READ_ONLY = errno.EROFS, errno.EACCES, errno.EPERM


def use_vectors(corpus: Corpus, model: Model, groups: Sequence[pd.DataFrame]) -> list[UseVectors]:
    """For each group of lines from an exact `Concordance`. A group's vectors are kept together."""
    from rich import progress as bars
    from rich.console import Console

    name = DEFAULT_MODEL if isinstance(model, bool) else os.fspath(model)
    if os.path.isdir(folder := os.path.expanduser(name)):
        name = os.path.abspath(folder)
    batches, owners = [], []
    for number, group in enumerate(groups):
        lines = list(group[list(SIDES)].itertuples(index=False, name=None))
        for start in range(0, len(lines), _LINES_A_TASK):
            batches.append(lines[start : start + _LINES_A_TASK])
            owners.append(number)
    with bars.Progress(*bars.Progress.get_default_columns(), console=Console(stderr=True)) as shown:
        bar = shown.add_task(f"Reading {sum(map(len, batches)):,} uses", total=len(batches))
        task, advance = partial(_ensure_vectors, name), partial(shown.advance, bar)
        try:
            done = corpus.map("model", task, batches, _TASK_BYTES, advance)
        except BaseException:
            shown.remove_task(bar)
            raise
    by_group: list[list[np.ndarray]] = [[] for _ in groups]
    for owner, vectors in zip(owners, done, strict=True):
        by_group[owner].append(vectors)
    return [UseVectors(*np.hstack(own)) for own in by_group]


def _ensure_vectors(name: str, folder: Folder, lines: list[Line]) -> np.ndarray:
    """The arrays of `UseVectors`, stacked. A run that cannot be written to keeps none."""
    files, made = transformer.model_files(name), []

    def make(attempt_dir: str) -> None:
        made.append(np.array(transformer.use_vectors(files, lines)))
        work.save_table(folder, attempt_dir, "vectors", pa.table({"value": made[0].ravel()}))

    try:
        key = digest(code_version(transformer.__name__), files.digest, lines)
        marker, _ = ensure(folder, WORK, key, type(None), make)
    except OSError as error:
        if not (made and (isinstance(error, PermissionError) or error.errno in _READ_ONLY)):
            raise
    if made:
        return made[0]
    values = work.load_table(folder, marker.attempt_dir, "vectors")["value"].to_numpy()
    return values.reshape(len(UseVectors._fields), len(lines), -1)
