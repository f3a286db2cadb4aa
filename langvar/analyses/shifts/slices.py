"""The tasks for whole slices: some slices are scanned by one, and each two such are compared."""

from functools import partial
from itertools import accumulate

import numpy as np
import pyarrow as pa
from msgspec import Struct

from langvar.measure.shift_slices import Profiles
from langvar.stages.context import Context
from langvar.store import work
from langvar.store.folder import Folder
from langvar.uses import profiles
from langvar.uses.hyphen_pieces import HyphenPieces
from langvar.uses.profiles import CommonWords
from langvar.uses.texts import TASK_BYTES, Text, shares_by_text


class Compared(Struct):
    #: The slices that share no word with another.
    alone: list[str]
    #: The words that hyphens often join to others.
    pieces: list[str]


def compare(
    context: Context, texts: list[Text], space: str, common: CommonWords, attempt_dir: str
) -> Compared:
    """Store the centres and `slice_shifts`."""
    shares = shares_by_text(texts, len(common.words))
    starts = list(accumulate(map(len, shares[:-1]), initial=0))
    scan = partial(_describe, space, common, attempt_dir)
    pieces = context.map(
        "centres", scan, list(zip(starts, shares, strict=True)), lambda _: TASK_BYTES
    )
    rows = [starts[number:] for number in range(len(starts))]
    context.map("slice shifts", partial(_compare_row, attempt_dir), rows, lambda _: TASK_BYTES)
    finish = partial(_write, attempt_dir, starts, [text.name for text in texts])
    alone = context.call("slice shifts", finish, TASK_BYTES)
    work.clear_passing(context.folder, attempt_dir)
    return Compared(alone, sorted(set().union(*pieces)))


def _describe(
    space: str, common: CommonWords, attempt_dir: str, folder: Folder, share: tuple[int, list[Text]]
) -> set[str]:
    pieces = HyphenPieces()
    centres, own = profiles.describe(space, common, folder, share[1], pieces)
    work.leave_arrays(folder, attempt_dir, f"centres-{share[0]}", {"centres": centres})
    work.leave_arrays(folder, attempt_dir, f"profiles-{share[0]}", own._asdict())
    return pieces.found


def _compare_row(attempt_dir: str, folder: Folder, starts: list[int]) -> None:
    """The first of these shares against itself and each of the others."""

    def share(start: int) -> tuple[int, Profiles]:
        return start, Profiles(**work.take_arrays(folder, attempt_dir, f"profiles-{start}"))

    own = share(starts[0])
    found = [profiles.pairs_between(own, own if at == own[0] else share(at)) for at in starts]
    work.leave_arrays(folder, attempt_dir, f"pairs-{starts[0]}", {"pairs": np.hstack(found)})


def _write(attempt_dir: str, starts: list[int], names: list[str], folder: Folder) -> list[str]:
    def gathered(name: str) -> list[np.ndarray]:
        return [work.take_arrays(folder, attempt_dir, f"{name}-{start}")[name] for start in starts]

    centres, pairs = np.concatenate(gathered("centres")), np.hstack(gathered("pairs"))
    work.save_table(folder, attempt_dir, "centres", pa.table({"value": centres.ravel()}))
    work.save_table(folder, attempt_dir, "slice_shifts", profiles.pairs_table(names, pairs))
    measured = set(pairs[:2, ~np.isnan(pairs[2])].ravel().tolist())
    return [name for number, name in enumerate(names) if number not in measured]
