"""Which slices are compared, on how much text, for how many epochs."""

import statistics
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import accumulate

from langvar.errors import LangvarError, listing

#: The default floor of `slices.min_tokens`, and the floor under any value given.
_DEFAULT_FLOOR, _FLOOR = 1000, 100
_NGRAM_BUDGET = 100_000_000
THIN_TOKENS = 100_000
_MOST_SLICES = 2000


@dataclass(frozen=True)
class Sizing:
    """The job's settings that decide a budget."""

    by: str
    controls: bool
    is_joint: bool
    #: False for a run that stops at the vectors.
    compares: bool
    tokens: int | None
    min_tokens: int | None
    epochs: int | None
    seed: int


@dataclass
class Budget:
    #: Tokens to train on, for each slice that is compared.
    tokens: dict[str, int]
    set_aside: dict[str, int]
    epochs: int
    #: With controls: the tokens that every slice gives, and the slice that allows no more.
    matched: int | None = None
    set_by: str | None = None
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def stored_budget(sizing: Sizing) -> int:
    """The most tokens that a slice of n-grams is asked for."""
    return sizing.tokens or _NGRAM_BUDGET


def choose_epochs(tokens: float) -> int:
    """Small slices need more passes: 20 up to 0.3M tokens, falling to 5 from 4.8M.

    >>> [choose_epochs(tokens) for tokens in (1e5, 1.2e6, 1e8)]
    [20, 10, 5]
    """
    return round(min(max(20 * (300_000 / tokens) ** 0.5, 5), 20))


def rounded_down(tokens: int) -> int:
    """To a round step of at most 2.5%, so that a little more text leaves the budget as it is.

    >>> [rounded_down(tokens) for tokens in (91_234, 10_290, 4_567_890)]
    [90000, 10200, 4500000]
    """
    most = max(tokens // 40, 1)
    power = 10 ** (len(str(most)) - 1)
    step = max(own * power for own in (1, 2, 5) if own * power <= most)
    return tokens // step * step


def _default_least(sizing: Sizing, sizes: list[int]) -> int:
    """A fifth of the median of these ascending sizes, so that one small slice starves no others."""

    def fifth(median: float) -> int:
        return max(min(int(median / 5), sizing.tokens or sizes[-1]), _DEFAULT_FLOOR)

    if not sizing.controls:
        return _DEFAULT_FLOOR
    least = fifth(statistics.median(sizes))
    kept = [size for size in sizes if size >= least]
    if len(kept) > 2 and kept[0] < THIN_TOKENS and 10 * kept[0] * len(kept) < sum(kept):
        # A long tail, as of subreddits, has dragged the median down. Count tokens, not slices.
        middle = kept[bisect_left(list(accumulate(kept)), sum(kept) / 2)]
        least = max(least, fifth(min(middle, kept[-2])))
    if len(sizes) > 2 and sizes[-2] >= THIN_TOKENS:  # Two could be compared well, so spare them.
        least = max(least, fifth(THIN_TOKENS))
    return least


def divide(sizing: Sizing, sizes: Mapping[str, int]) -> tuple[dict[str, int], dict[str, int]]:
    """The slices that are large enough to compare, and those that are set aside."""
    least = least_tokens(sizing, sizes)
    kept = {name: size for name, size in sizes.items() if size >= least}
    small = {name: size for name, size in sizes.items() if size < least}
    _check_enough(sizing, kept, small, least)
    return kept, small


def least_tokens(sizing: Sizing, sizes: Mapping[str, int]) -> int:
    given = sizing.min_tokens
    return _default_least(sizing, sorted(sizes.values())) if given is None else max(given, _FLOOR)


def choose_budget(
    sizing: Sizing,
    sizes: Mapping[str, int],
    weighted: bool,
    usable: Mapping[str, int] | None = None,
) -> Budget:
    """For slices of these sizes. `usable` is what whole units allow of those that are kept."""
    (kept, small), least = divide(sizing, sizes), least_tokens(sizing, sizes)
    usable = usable or kept
    cap = sizing.tokens or (_NGRAM_BUDGET if weighted else max(kept.values()))
    smallest = min(usable, key=usable.__getitem__)
    if usable[smallest] < _FLOOR:
        raise LangvarError(
            f"{smallest} has too few units to be split into two halves. Leave it out with "
            "slices.exclude, or give a --unit that it has more of."
        )
    most = usable[smallest] if sizing.is_joint else rounded_down(usable[smallest])
    budget = (cap if cap <= usable[smallest] else most) // 2 * 2 if sizing.controls else cap
    tokens = {name: min(size, budget) for name, size in kept.items()}
    epochs = sizing.epochs or choose_epochs(statistics.median(tokens.values()))
    chosen = Budget(tokens, small, epochs)
    if small:
        chosen.warnings.append(
            f"Set aside for having under {least:,} tokens: {_sized(small)}. "
            "Lower slices.min_tokens to give them models of their own."
        )
    if sizing.controls:
        _describe_matching(chosen, sizing, kept, smallest, usable[smallest] <= cap)
    elif max(tokens.values()) > 1.5 * tokens[smallest]:
        chosen.warnings.append(
            f"Slice sizes differ by {max(tokens.values()) / tokens[smallest]:.1f}x, and raw "
            "distances follow size. Use --set controls=true, or cap sizes with slices.tokens."
        )
    if tokens[smallest] < THIN_TOKENS:
        chosen.warnings.append(
            f"Only {tokens[smallest]:,} tokens train the model of {smallest}. Under "
            f"{THIN_TOKENS:,}, word vectors are mostly noise. Use wider slices or more text, or "
            "keep only the large slices with slices.top or slices.min_tokens."
        )
    return chosen


def _describe_matching(
    chosen: Budget, sizing: Sizing, sizes: Mapping[str, int], smallest: str, limits: bool
) -> None:
    chosen.matched = chosen.tokens[smallest]
    chosen.set_by = smallest if limits else None
    reason = f"about all that {smallest} can give" if chosen.set_by else "slices.tokens"
    share = sum(chosen.tokens.values()) / sum(sizes.values())
    chosen.notes.append(
        f"Each slice is sampled to {chosen.matched:,} tokens ({reason}), "
        f"which uses {share:.0%} of their text."
    )
    if sizing.tokens and chosen.matched < sizing.tokens - 1:
        chosen.warnings.append(
            f"slices.tokens is {sizing.tokens:,}, but {smallest} can give only "
            f"{chosen.matched:,}, so that is what every slice gets. "
            "Raise slices.min_tokens to set smaller slices aside."
        )


def _check_enough(
    sizing: Sizing, kept: Mapping[str, int], small: Mapping[str, int], least: int
) -> None:
    needed = 1 if not (sizing.compares or sizing.controls or sizing.is_joint) else 2
    if len(kept) + len(small) < needed:
        raise LangvarError(
            f"There is only one slice ({next(iter({**kept, **small}))}), and a comparison needs "
            f"two. Slice by something other than {sizing.by!r} with --by, or add inputs."
        )
    if len(kept) < needed:
        raise LangvarError(
            f"Too little text: a comparison needs two slices of at least {least:,} tokens, and "
            f"these have fewer: {_sized(small)}. Add text, use wider slices, "
            "or lower slices.min_tokens."
        )
    if len(kept) > _MOST_SLICES:
        raise _too_many(len(kept))


def check_slice_count(sizing: Sizing, sizes: Mapping[str, int]) -> None:
    """For sizes that still include duplicates. Dropping those may set a few more slices aside."""
    least = least_tokens(sizing, sizes)
    if (count := sum(size >= least for size in sizes.values())) > 1.1 * _MOST_SLICES:
        raise _too_many(count)


def _too_many(slices: int) -> LangvarError:
    return LangvarError(
        f"{slices:,} slices are too many to compare pair by pair; the limit is {_MOST_SLICES:,}. "
        "Keep the largest with --set slices.top=50 or slices.min_tokens, or change --by."
    )


def _sized(sizes: Mapping[str, int]) -> str:
    largest_first = sorted(sizes, key=lambda name: -sizes[name])
    return listing([f"{name} ({sizes[name]:,})" for name in largest_first])
