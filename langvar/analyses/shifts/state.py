"""What a finished run keeps of its shifts, for later questions and for later runs."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct

from langvar.analyses.shifts import choice, slices
from langvar.analyses.shifts.choice import WordRule
from langvar.analyses.shifts.slices import CommonWords, read_centres
from langvar.analyses.shifts.text import CappedSlice
from langvar.errors import LangvarError
from langvar.measure.shift_means import FEWEST_FOLDS, Centres
from langvar.store.stored_run import StoredRun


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


def texts_of(run: StoredRun, names: Sequence[str]) -> list[CappedSlice]:
    stored, cap = {one.name: one for one in run.catalog.slices}, state_of(run).cap
    return [CappedSlice(stored[name], cap) for name in names]


def centres_of(run: StoredRun, names: Sequence[str]) -> Centres:
    state = state_of(run)
    assert state.centres_dir is not None
    number = {name: at for at, name in enumerate(state.names)}
    return read_centres(run.folder, state.centres_dir).of([number[name] for name in names])


def common_words(run: StoredRun) -> CommonWords:
    state = state_of(run)
    if state.common:
        return state.common
    spread = choice.spread_of_words(run.folder, texts_of(run, state.names))
    return slices.common_words(run.folder, space_dir(run), spread, len(state.names))
