"""Sorting a run's stored work into what its result uses, what earlier jobs left, and debris.

Only a file with a name that langvar gives is counted, so a user's file is never deleted.
"""

import functools
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from langvar.store.catalog import Catalog
from langvar.store.checkpoints import CHECKPOINTS
from langvar.store.documents import WITH_TEXT
from langvar.store.folder import TEMPORARY, Folder
from langvar.store.inputs import INPUTS
from langvar.store.outputs import MODELS, WORK, read_marker

TOKENS = "tokens"
#: An output, or an input from memory.
_WORK = re.compile(
    rf"(?:{TOKENS}/\w+|{MODELS}|{WORK}|{CHECKPOINTS}|{INPUTS})/[0-9a-f]{{20}}(?:\.parquet)?"
)
_OWN_FILE = re.compile(
    rf"""(?P<work>{_WORK.pattern})
    (?: /(?:marker|zarr|listing)\.json | /\d+\.npz | /part\.\d+\.parquet
      | /(?P<attempt>[0-9a-f]{{8}})/.*(?:\.parquet|\.blocks|\.npz|\.json|/\d+)
      | (?<=\.parquet) )""",
    re.VERBOSE,
)


@dataclass
class Survey:
    """Files and their sizes."""

    #: By the output or input that they belong to.
    unused: dict[str, dict[str, int]] = field(default_factory=lambda: defaultdict(dict))
    #: What killed or overtaken tasks left. No job can use it.
    debris: dict[str, int] = field(default_factory=dict)

    @property
    def unused_files(self) -> dict[str, int]:
        return {name: size for files in self.unused.values() for name, size in files.items()}


def survey(folder: Folder, used: Collection[str]) -> Survey:
    """`used` names attempt folders, or whole outputs or inputs."""
    found = Survey()
    used_work = {name[0] for name in map(_WORK.match, used) if name}

    @functools.cache
    def marked(output: str) -> str | None:
        marker = read_marker(folder, output, Any)
        return marker.attempt_dir if marker else None

    def is_overtaken(attempt_dir: str) -> bool:
        return marked(attempt_dir.rpartition("/")[0]) not in (None, attempt_dir)

    for file, size in folder.sizes_in(TOKENS, MODELS, WORK, CHECKPOINTS, INPUTS).items():
        if file.endswith(TEMPORARY):
            found.debris[file] = size
        elif own := _OWN_FILE.fullmatch(file):
            work, attempt_dir = own["work"], f"{own['work']}/{own['attempt']}"
            if work not in used_work:
                found.unused[work][file] = size
            elif own["attempt"] and attempt_dir not in used and is_overtaken(attempt_dir):
                found.debris[file] = size
    return found


def named_in(catalog: Catalog) -> set[str]:
    """The attempt folders that a result reads. An analysis may keep some among its own values."""
    return set(re.findall(rf"{_WORK.pattern}/[0-9a-f]{{8}}", repr(catalog)))


def has_examples(files: Collection[str]) -> bool:
    """Whether an output holds raw text."""
    return any(name.rpartition("/")[2].startswith(("examples", WITH_TEXT)) for name in files)
