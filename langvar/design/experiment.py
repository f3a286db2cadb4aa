"""The design of the experiment: which text goes to which model."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from langvar.design import assignment
from langvar.design.budget import Budget, Sizing, choose_budget, divide, rounded_down
from langvar.design.portions import ByUnit, Draw, Portion, Stretch
from langvar.errors import LangvarError
from langvar.hashing import seed_of
from langvar.tokens import BINS

#: Control slices in all. Those of one pool are disjoint, so two slices need two pools.
_FEWEST_CONTROLS, _MOST_CONTROLS = 4, 12
#: Many slices can afford more controls, and an error in `chance` would touch more pairs.
_SLICES_A_CONTROL = 10
#: From so many slices of up to so many tokens, models are quick enough for the most controls.
_MANY_SLICES, _QUICK_TOKENS = 24, 50_000
#: The least share of the smallest slice that its halves may leave unused.
_SLACK = 0.01
#: The size of a control half beside a slice's, if the units allow it.
_CONTROL_SHARE = 0.98


@dataclass(frozen=True)
class Split:
    """The text of one slice's models, or of one control slice's. The main model has both halves."""

    main: Portion
    first_half: Portion | None = None
    second_half: Portion | None = None

    @property
    def portions(self) -> list[Portion]:
        return [one for one in (self.main, self.first_half, self.second_half) if one]


@dataclass(frozen=True)
class Pool:
    """Text from every slice, for control slices that share none of it.

    A control slice has all the slices' shuffled draws of one number, and then those of the next.
    """

    shares: dict[str, Portion]
    controls: list[Split]


@dataclass(frozen=True)
class Design:
    budget: Budget
    slices: dict[str, Split]
    pools: list[Pool]
    is_joint: bool = False
    #: For a joint model: whether it is trained again on shuffled labels, as its control.
    shuffles_labels: bool = False

    def model_sizes(self) -> list[int]:
        """The tokens of each model to be trained."""
        if self.is_joint:
            return [sum(self.budget.tokens.values())] * (1 + self.shuffles_labels)
        splits = [*self.slices.values(), *(split for pool in self.pools for split in pool.controls)]
        return [portion.tokens for split in splits for portion in split.portions]


@dataclass(frozen=True)
class UnitSizes:
    """The units of the slices that are compared."""

    #: For each slice that has units, its tokens in each bin of them.
    tokens: dict[str, np.ndarray]
    #: Whether units write in several slices.
    are_shared: bool


def design(
    sizing: Sizing, sizes: Mapping[str, int], weighted: bool, units: UnitSizes | None = None
) -> Design:
    """Plan the models for slices of these sizes. Without `units`, controls are only an estimate."""
    if units and sizing.controls:
        return _by_unit(sizing, sizes, weighted, units)
    budget = choose_budget(sizing, sizes, weighted)
    if budget.matched is None or sizing.is_joint:
        whole = {name: Split(Stretch(tokens)) for name, tokens in budget.tokens.items()}
        return Design(budget, whole, [], sizing.is_joint, sizing.controls)
    half, names = budget.matched // 2, list(budget.tokens)
    pools = [
        Pool(
            dict.fromkeys(names, Stretch(-(-controls * budget.matched // len(names)))),
            [_halved(half)] * controls,
        )
        for controls in _pool_sizes(len(names), 2 * half)
    ]
    return Design(budget, dict.fromkeys(names, _halved(half)), pools)


def _pool_sizes(slices: int, tokens: int) -> list[int]:
    controls = min(max(slices // _SLICES_A_CONTROL, _FEWEST_CONTROLS), _MOST_CONTROLS)
    if slices >= _MANY_SLICES and tokens <= _QUICK_TOKENS:
        controls = _MOST_CONTROLS
    together = min(slices, controls)
    return [together] * -(-controls // together)


def _halved(half: int) -> Split:
    return Split(Stretch(half, 0, 2), Stretch(half, 0), Stretch(half, 1))


def _by_unit(sizing: Sizing, sizes: Mapping[str, int], weighted: bool, units: UnitSizes) -> Design:
    """A slice without units is cut at any place, and gives nothing to the controls."""
    names, compared = list(units.tokens), divide(sizing, sizes)[0]
    whole = np.array(list(units.tokens.values())).reshape(-1, BINS)
    tokens = np.array([_capped(own) for own in whole]).reshape(whole.shape)
    rates = tokens / np.maximum(whole, 1)
    if sizing.is_joint:
        usable = dict(zip(names, tokens.sum(axis=1).tolist(), strict=True))
        budget = choose_budget(sizing, sizes, weighted, compared | usable)
        slices = dict.fromkeys(compared, Split(Stretch(budget.matched or 0)))
        for name, own in zip(names, rates, strict=True):
            slices[name] = Split(ByUnit((Draw.of(budget.matched or 0, own),)))
        return Design(budget, slices, [], True, len(names) == len(compared))

    # The halves need some slack to be found, and any that are large enough will do.
    totals = (tokens.sum(axis=1) * (1 - _SLACK)).astype(int)
    usable = dict(zip(names, totals.tolist(), strict=True))
    half = (choose_budget(sizing, sizes, weighted, compared | usable).matched or 0) // 2
    if units.are_shared:
        side = np.tile(assignment.sides(tokens, half, _random(sizing, "sides")), (len(names), 1))
    else:
        each = zip(names, tokens, strict=True)
        found = [assignment.sides(own[None], half, _random(sizing, name)) for name, own in each]
        side = np.array(found, int).reshape(tokens.shape)
    of_side = np.stack([(tokens * (side == number)).sum(axis=1) for number in (0, 1)], axis=1)
    smaller = dict(zip(names, of_side.min(axis=1).tolist(), strict=True))
    usable |= {name: 2 * own for name, own in smaller.items() if own < half}
    budget = choose_budget(sizing, sizes, weighted, compared | usable)
    half = (budget.matched or 0) // 2
    slices = dict.fromkeys(compared, _halved(half))
    for name, own_rates, own_side in zip(names, rates, side, strict=True):
        first, second = (Draw.of(half, own_rates * (own_side == number)) for number in (0, 1))
        slices[name] = _of_draws(first, second)

    # What each bin is expected to give to its slice's sample, it gives to a control slice. The
    # totals are rounded, so that more text in one bin leaves the others' shares as they are.
    rounded = np.vectorize(rounded_down, [int])(of_side)
    sampled = tokens * np.minimum(half / np.take_along_axis(rounded, side, axis=1), 1)
    pools = [
        _pool(names, sampled, rates, side, controls, half, _random(sizing, number), weighted)
        for number, controls in enumerate(_pool_sizes(len(names), 2 * half) if names[1:] else [])
    ]
    return Design(budget, slices, pools)


def _capped(tokens: np.ndarray) -> np.ndarray:
    """To a round number, which a little more text leaves as it is."""
    cap = int(assignment.capped(tokens).max())
    return np.minimum(tokens, rounded_down(cap)) if cap < tokens.max() else tokens


def _random(sizing: Sizing, purpose: str | int) -> np.random.Generator:
    """A stream of its own, which a change to another slice leaves as it is."""
    return np.random.default_rng(seed_of(sizing.seed, purpose))


def _pool(
    names: list[str],
    sampled: np.ndarray,
    rates: np.ndarray,
    side: np.ndarray,
    controls: int,
    half: int,
    random: np.random.Generator,
    weighted: bool,
) -> Pool:
    """Its halves are all cut to one size, which is a little under a slice's half."""
    wanted = int(_CONTROL_SHARE * half)
    halves = assignment.control_halves(sampled, side, controls, wanted, random)
    members = [halves == number for number in range(2 * controls)]
    offered = np.array([(sampled * own).sum(axis=1) for own in members])  # By half and slice.
    step = max(half // 200, 1)
    size = min(wanted, int(offered.sum(axis=1).min()) // step * step)
    if not size:
        raise LangvarError(
            "The slices have too few units to make control slices from. Give a --unit that each "
            "slice has 20 or more of, or --unit document."
        )
    ends = np.rint(np.cumsum(offered, axis=1) * size / offered.sum(axis=1, keepdims=True))
    quotas = np.diff(ends, prepend=0)
    shares: dict[str, Portion] = {
        name: ByUnit(
            tuple(
                Draw.of(own[at], rates[at] * mask[at])
                for own, mask in zip(quotas, members, strict=True)
            )
        )
        for at, name in enumerate(names)
    }
    if not weighted:
        return Pool(shares, [_halved(size)] * controls)
    # N-grams are not cut at a place. In the pool, each half is a bin.
    bins = [Draw.of(size, own) for own in np.eye(2 * controls, BINS)]
    return Pool(shares, list(map(_of_draws, bins[::2], bins[1::2])))


def _of_draws(first: Draw, second: Draw) -> Split:
    return Split(ByUnit((first, second)), ByUnit((first,)), ByUnit((second,)))
