import pytest

from langvar import job
from langvar.design.budget import choose_budget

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
    ],
    ids=["kept", "set aside", "long tail", "one giant", "within the cap", "asked for"],
)
def test_which_slices_set_the_budget(sizes, settings, budget, compared):
    loaded = job.load(None, {"inputs": "/in", "by": "name", "out": "/out", **settings})
    plan = choose_budget(
        loaded.sizing, {f"s{number}": size for number, size in enumerate(sizes)}, False
    )
    assert (plan.matched, len(plan.tokens)) == (budget, compared)
    assert len(plan.set_aside) == len(sizes) - compared
