"""Looking over the slices' units before anything rests on them."""

from functools import partial

import numpy as np

from langvar.design.experiment import UnitSizes
from langvar.errors import LangvarError, listing
from langvar.measure.overlap import shared_by_pair, shared_with_any
from langvar.measure.shift_means import FEWEST_FOLDS
from langvar.stages.context import Context
from langvar.store.folder import Folder
from langvar.store.slices import StoredSlice, read_unit_profiles

FEWEST = 20
#: A unit with this share of its slice gets a warning, and so do slices that share this much text.
_DOMINANT, _SHARED_TEXT = 0.2, 0.05
#: Units count as writing in several slices when such units have this share of any slice.
_SHARED_UNITS = 0.02
_PAIRS_NAMED = 3

#: Two slices by number, and the share of the first one's text that the second has too.
_Overlap = tuple[int, int, float]


def run(context: Context, slices: list[StoredSlice]) -> UnitSizes:
    """Count the units, and warn of what would mislead."""
    unit = context.summary.unit
    if few := [stored.name for stored in slices if not stored.is_testable]:
        context.warn(
            f"N-grams overlap, so chance can be judged only from whole {unit}s, and that takes "
            f"{FEWEST_FOLDS} in a slice. So there is no p, q, chance or interval for "
            f"{listing(few, 5)}. Wider slices would have them."
        )
    if not (slices := [stored for stored in slices if stored.is_testable]):
        return UnitSizes({}, False)
    # The blocks of one long document are units too, but they should not pass for documents.
    context.summary.units = {
        stored.name: min(stored.units or 0, stored.documents) for stored in slices
    }
    counts = sorted(context.summary.units.values())
    each = f"{counts[0]:,}" + f" to {counts[-1]:,}" * (counts[-1] > counts[0])
    other = "" if context.job.unit or slices[0].weighted else " --unit names another."
    context.progress.note(f"The unit is {unit}: each slice has {each}.{other}")
    if context.job.controls and not slices[0].weighted:
        _check_counts(context, slices)
    bins, are_shared, overlaps, pairs = context.call("units", partial(_survey, slices))
    if overlaps:
        named = [
            f"{share:.0%} of {slices[a].name} is also in {slices[b].name}"
            for a, b, share in overlaps
        ]
        more = f", and so on for {pairs - len(named):,} more pairs" * (pairs > len(named))
        context.warn(
            f"Slices share their text: {', '.join(named)}{more}. That makes them look alike. "
            "Give each document to one slice."
        )
    return UnitSizes(dict(zip(context.summary.units, bins, strict=True)), are_shared)


def _check_counts(context: Context, slices: list[StoredSlice]) -> None:
    unit = context.summary.unit
    if single := [stored.name for stored in slices if stored.units == 1]:
        raise LangvarError(
            f"One {unit} has all the text of {listing(single)}, which leaves nothing to estimate "
            "noise from. Give a --unit that each slice has many of, give --unit document, or leave "
            "such slices out with slices.exclude."
        )
    sizes = context.summary.units
    if few := [f"{name} ({count})" for name, count in sizes.items() if count < FEWEST]:
        context.warn(
            f"Under {FEWEST} units (by {unit}) in {listing(few)}. So few cannot stand for others "
            "of their kind, and chance and q are rough. Use wider slices or more text."
        )
    shares = {s.name: (s.largest_unit or 0) / s.tokens for s in slices if sizes[s.name] >= FEWEST}
    if large := [f"{share:.0%} of {name}" for name, share in shares.items() if share >= _DOMINANT]:
        context.note(
            f"One {unit} has {listing(large)}. No unit may weigh that much, so less of that text "
            "counts."
        )


def _survey(
    slices: list[StoredSlice], folder: Folder
) -> tuple[list[np.ndarray], bool, list[_Overlap], int]:
    """Tokens by bin; whether units are shared; the pairs that share most text, and how many do."""
    profiles = list(read_unit_profiles(folder, slices))
    bins, units, unit_tokens, keys, key_tokens = (
        [profile[name] for profile in profiles]
        for name in ("bin_tokens", "units", "unit_tokens", "keys", "key_tokens")
    )
    are_shared = bool(shared_with_any(units, unit_tokens).max() >= _SHARED_UNITS)
    if shared_with_any(keys, key_tokens).max() == 0:
        return bins, are_shared, [], 0
    is_whole = [own.sum() == stored.usable for own, stored in zip(key_tokens, slices, strict=True)]
    shares = shared_by_pair(keys, key_tokens, is_whole)
    larger = (shares > shares.T) | np.triu(shares == shares.T)  # Each pair once.
    found = [
        (a, b, shares[a, b]) for a, b in np.argwhere(larger & (shares >= _SHARED_TEXT)).tolist()
    ]
    return bins, are_shared, sorted(found, key=lambda pair: -pair[2])[:_PAIRS_NAMED], len(found)
