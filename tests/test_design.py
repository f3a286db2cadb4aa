import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from langvar import job
from langvar.design import assignment
from langvar.design.budget import choose_budget
from langvar.design.experiment import UnitSizes, design

LARGE = [400_000, 300_000, 250_000, 200_000]


@pytest.mark.parametrize(
    ("sizes", "settings", "budget", "compared"),
    [
        ([*LARGE, 60_000], {}, 60_000, 5),
        ([*LARGE, 40_000], {}, 200_000, 4),
        ([*LARGE, *[1_500] * 50, *[20] * 900], {}, 200_000, 4),
        ([10**8, 50_000, 40_000], {}, 40_000, 3),
        ([*LARGE, 40_000], {"slices.tokens": 30_000}, 30_000, 5),
        ([*LARGE, 1_500], {"slices.min_tokens": 1}, 1_500, 5),
        ([837_000 // rank for rank in range(1, 301)], {}, 20_000, 41),
    ],
    ids=["kept", "set aside", "long tail", "one giant", "within the cap", "asked for", "Zipf"],
)
def test_which_slices_set_the_budget(sizes, settings, budget, compared):
    loaded = job.load(None, {"inputs": "/in", "by": "name", "out": "/out", **settings})
    plan = choose_budget(
        loaded.sizing, {f"s{number}": size for number, size in enumerate(sizes)}, False
    )
    assert (plan.matched, len(plan.tokens)) == (budget, compared)
    assert len(plan.set_aside) == len(sizes) - compared


@given(st.lists(st.integers(1, 10**6), min_size=1, max_size=256))
def test_the_cap_is_the_highest_that_bounds_every_share(sizes):
    sizes, share = np.array(sizes), max(0.05, 3 / len(sizes))
    capped = assignment.capped(sizes)
    assert np.array_equal(capped, np.minimum(sizes, capped.max()))
    assert capped.max() <= share * capped.sum() + 1
    if capped.max() < sizes.max():
        higher = np.minimum(sizes, capped.max() + 1)
        assert higher.max() > share * higher.sum()


@pytest.mark.parametrize("are_shared", [False, True])
@pytest.mark.parametrize("count", [2, 3, 9, 150])
def test_designs_keep_units_whole_and_waste_little(count, are_shared):
    random = np.random.default_rng(count)
    tokens = random.gamma(2, 1000, (count, 256)) * (random.random(256) < 0.5)
    tokens = {f"s{number}": own.astype(int) for number, own in enumerate(tokens)}
    sizes = {name: int(own.sum()) for name, own in tokens.items()}
    sizing = job.load(None, {"inputs": "/in", "by": "name", "out": "/out"}).sizing
    plan = design(sizing, sizes, False, UnitSizes(tokens, are_shared))
    assert plan.budget.matched > 0.93 * min(sizes.values())

    sides = set()
    for name, split in plan.slices.items():
        first, second = split.main.draws
        assert split.first_half.draws == (first,) and split.second_half.draws == (second,)
        assert not (first.rates * second.rates).any()
        assert min(first.rates @ tokens[name], second.rates @ tokens[name]) >= first.tokens
        sides.add(tuple(first.rates > 0))
    assert len(sides) == (1 if are_shared else count)

    for pool in plan.pools:
        half = pool.controls[0].first_half.tokens
        assert 0.48 * plan.budget.matched < half <= 0.5 * plan.budget.matched
        drawn = np.array([[draw.tokens for draw in one.draws] for one in pool.shares.values()])
        assert drawn.sum(axis=0).tolist() == [half] * 2 * len(pool.controls)
        for name, share in pool.shares.items():
            assert np.count_nonzero([draw.rates for draw in share.draws], axis=0).max() == 1
            assert all(draw.rates @ tokens[name] >= draw.tokens for draw in share.draws)


@pytest.mark.parametrize("are_shared", [False, True])
def test_one_more_comment_seldom_changes_the_text_of_other_slices(are_shared):
    random = np.random.default_rng(0)
    sizing = job.load(None, {"inputs": "/in", "by": "name", "out": "/out"}).sizing

    def splits(tokens):
        bins = {f"s{number}": own for number, own in enumerate(tokens)}
        sizes = {name: int(own.sum()) for name, own in bins.items()}
        return list(design(sizing, sizes, False, UnitSizes(bins, are_shared)).slices.values())

    moved = 0
    for turn in range(15):
        tokens = (random.gamma(2, 500, (5, 256)) * [[1], [1.05], [1.5], [2], [4]]).astype(int)
        before, changed = splits(tokens), turn % 5
        tokens[changed, random.integers(256)] += 30
        after = splits(tokens)
        del before[changed], after[changed]
        moved += before != after
    assert moved <= 1
