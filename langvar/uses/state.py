"""What a finished run keeps of its shifts, for later questions and for later runs."""

from typing import NamedTuple

import msgspec
from msgspec import Struct

from langvar.errors import LangvarError
from langvar.measure.shift_means import FEWEST_FOLDS, Centres
from langvar.store import work
from langvar.store.folder import Folder
from langvar.store.stored_run import StoredRun
from langvar.uses.profiles import CommonWords, as_centres
from langvar.uses.vocabulary import WordRule


class SharedSpace(NamedTuple):
    digest: str
    attempt_dir: str
    common: CommonWords
    #: The tokens that it was trained on.
    sample_tokens: int


class ShiftState(Struct, frozen=True):
    """What later questions need. The folders are None if fewer than two slices could be used."""

    names: list[str]
    times: list[float] | None
    cap: int
    rule: WordRule
    #: The tokens that were read, and those that the shared space was trained on.
    tokens: int = 0
    sample_tokens: int = 0
    space_dir: str | None = None
    centres_dir: str | None = None
    #: None up to format 3.
    common: CommonWords | None = None
    #: Words that a hyphen often joins to others. They are ranked by their free uses alone.
    pieces: list[str] = []


def state_of(run: StoredRun) -> ShiftState:
    if "shifts" not in run.catalog.outputs:
        run.require(None, "shifts")
        if run.catalog.imported:
            raise LangvarError("Shifts need the text, and this run has only imported vectors.")
        run.require_analysis("shifts", "shifts")
    return msgspec.convert(run.catalog.outputs["shifts"].state, ShiftState)


def space_dir(run: StoredRun) -> str:
    """The shared space's folder, for a question that has no answer without it."""
    if (found := state_of(run).space_dir) is None:
        raise LangvarError(
            f"Shift compares slices that have {FEWEST_FOLDS} units or more, and this run has not "
            "two. Use wider slices, or a smaller --unit."
        )
    return found


def read_centres(folder: Folder, attempt_dir: str) -> Centres:
    return as_centres(work.load_table(folder, attempt_dir, "centres")["value"].to_numpy())
