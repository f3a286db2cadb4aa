"""The design of the experiment: which text goes to which model."""

from collections.abc import Mapping
from dataclasses import dataclass

from langvar.design.budget import Budget, Sizing, choose_budget

#: Control slices in all. Those of one pool are disjoint, so two slices need two pools.
_CONTROLS = 4


@dataclass(frozen=True)
class Portion:
    """Of some text cut into lengths of `size` tokens, `count` of them from number `first` on."""

    size: int
    first: int = 0
    count: int = 1

    @property
    def tokens(self) -> int:
        return self.size * self.count


@dataclass(frozen=True)
class Split:
    """The text of one slice's models, or of one control slice's."""

    main: Portion
    first_half: Portion | None = None
    second_half: Portion | None = None

    @property
    def portions(self) -> list[Portion]:
        return [one for one in (self.main, self.first_half, self.second_half) if one]


@dataclass(frozen=True)
class Pool:
    """Text from every slice, shuffled, for control slices that share none of it."""

    shares: dict[str, Portion]
    controls: list[Split]


@dataclass(frozen=True)
class Design:
    budget: Budget
    slices: dict[str, Split]
    pools: list[Pool]
    #: For a joint model: whether it is trained again on shuffled labels, as its control.
    shuffles_labels: bool = False
    is_joint: bool = False

    def model_sizes(self) -> list[int]:
        """The tokens of each model to be trained."""
        if self.is_joint:
            return [sum(self.budget.tokens.values())] * (1 + self.shuffles_labels)
        splits = [*self.slices.values(), *(split for pool in self.pools for split in pool.controls)]
        return [portion.tokens for split in splits for portion in split.portions]


def design(sizing: Sizing, sizes: Mapping[str, int], weighted: bool) -> Design:
    """Plan the models for slices of these sizes, in tokens."""
    budget = choose_budget(sizing, sizes, weighted)
    if budget.matched is None or sizing.is_joint:
        whole = {name: Split(Portion(tokens)) for name, tokens in budget.tokens.items()}
        return Design(budget, whole, [], sizing.controls, sizing.is_joint)
    half, names = budget.matched // 2, list(budget.tokens)
    together = min(len(names), _CONTROLS)
    share = Portion(-(-together * budget.matched // len(names)))
    pool = Pool(dict.fromkeys(names, share), [_halved(half, 2 * n) for n in range(together)])
    pools = [pool] * -(-_CONTROLS // together)
    return Design(budget, dict.fromkeys(names, _halved(half, 0)), pools)


def _halved(half: int, first: int) -> Split:
    return Split(Portion(half, first, 2), Portion(half, first), Portion(half, first + 1))
