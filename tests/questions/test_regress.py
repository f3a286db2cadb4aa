import numpy as np
import pandas as pd
import pytest

import langvar
from langvar import LangvarError
from langvar.measure import regression
from langvar.measure.regression import FoldSums
from langvar.measure.shift import shift
from tests import synthetic

pytestmark = pytest.mark.usefixtures("no_report")
FIGURES = ["shift", "low", "high"]


@pytest.fixture(scope="module")
def kept(speeches, tmp_path_factory):
    """`follower` is the year with noise, and `age` is nothing."""
    random, folder = np.random.default_rng(2), tmp_path_factory.mktemp("regress")
    rows = [
        row
        | {
            "follower": row["year"] + random.normal(),
            "age": int(random.integers(20, 70)) if n % 9 else "NA",
        }
        | {"late": int(row["year"] >= 2002), "odd": "many" if n < 9 else n % 40}
        for n, row in enumerate(speeches)
    ]
    file = synthetic.write_jsonl(folder / "in.jsonl", rows)
    return langvar.run(
        file, by="party", unit="speaker", keep="*", analyses="shifts", out=folder / "out"
    )


@pytest.mark.parametrize("seed", range(5))
def test_the_coefficients_are_those_of_weighted_least_squares(seed):
    random, uses = np.random.default_rng(seed), 4000
    x = np.c_[np.ones(uses), random.integers(2, size=uses), random.normal(size=(uses, 2))]
    x[:, 2] += x[:, 1]
    y, w = (
        x @ random.normal(size=(4, 6)) + random.normal(size=(uses, 6)),
        1 + random.random((uses, 1)),
    )
    folds, (inverse, _) = np.arange(uses) % 32, regression.inverse_of(x.T @ (w * x))
    sums, common = FoldSums.zeros(32, 8, 4, 6), FoldSums.zeros(32, 4, 4, 6)
    sums.add(folds, regression.sides_of(x, inverse), w * x, w * y)
    means = regression.coefficient_means(sums, np.full(8, 100.0), common, True).pick(slice(1, None))
    expected = np.linalg.lstsq(x * w**0.5, y * w**0.5)[0]
    np.testing.assert_allclose(means.mean[:, 0] - means.mean[:, 1], expected[1:], atol=1e-4)
    scores = np.array(
        [inverse @ x[folds == k].T @ (w * (y - x @ expected))[folds == k] for k in range(32)]
    )
    found = ((means.fold_residuals[:, :, 0] - means.fold_residuals[:, :, 1]) ** 2).sum(axis=(0, 2))
    np.testing.assert_allclose(found, (scores**2).sum(axis=(0, 2))[1:] * 32 / 31, rtol=0.02)


@pytest.mark.parametrize("target", ["red tape", "wireless"])
def test_one_term_of_two_levels_gives_the_pair_s_shift(kept, target):
    study = kept.study(target)
    found = study.regress("party")
    assert list(found) == ["term", *FIGURES, "p"] and found["term"].item().startswith("party[")
    np.testing.assert_allclose(found[FIGURES], study.pairs[FIGURES], rtol=0.01)


def test_what_only_follows_the_year_passes_alone_and_not_beside_it(kept):
    study = kept.study("wireless")
    assert (study.regress("follower")["p"] < 1e-3).all() and (
        study.regress("party")["p"] < 1e-3
    ).all()
    both = study.regress("follower + party + C(year, 2000)").set_index("term")["p"]
    assert both.index[both < 0.01].tolist() == ["year[2002 vs 2000]", "year[2003 vs 2000]"]


def test_an_interaction_is_found_and_lacking_values_are_counted(kept, caplog):
    study = kept.study("red tape")
    found = study.regress("C(party, Left) * C(late, 0) + log(age)").set_index("term")["p"]
    assert found.index[found < 0.01].tolist() == ["party[Right vs Left]:late[1 vs 0]"]
    lacking = (study.concordance()["age"] == "NA").sum()
    assert f"{lacking:,} lack a log(age)" in caplog.text and len(found) == 4


def test_a_level_of_few_units_has_no_values(kept):
    names = [f"{party}{n}" for party in ("Left", "Right") for n in range(80)]
    teams = pd.DataFrame({"speaker": names, "team": ["few"] * 3 + ["a", "b"] * 78 + ["a"]})
    found = kept.view(join=teams).study("the").regress("C(team, a) + year").set_index("term")
    assert found["shift"].isna().to_dict() == {
        "team[b vs a]": False,
        "team[few vs a]": True,
        "year": False,
    }


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("party + late + C(year)", "late and year cannot be told apart"),
        ("party + gender", "did not keep 'gender'.*--keep"),
        ("party +", "Cannot read the formula"),
        ("y ~ party", "left side"),
        ("__import__('os').getcwd()", "is not a field"),
        ("odd", r"'many'.*C\(odd\)"),
        ("C(party, Centre)", "They have Left, Right"),
        ("decade", "have one decade"),
    ],
)
def test_a_formula_without_an_answer_says_why(kept, formula, message):
    with pytest.raises(LangvarError, match=message):
        kept.study("the").regress(formula)


def test_many_traits_of_few_units_have_no_shift_on_average():
    """Each fold is one unit with habits of its own. Ten of its traits leave little to judge by."""
    random, found = np.random.default_rng(0), []
    folds = np.arange(640) % 32
    for _ in range(40):
        x = np.c_[np.ones(32), random.normal(size=(32, 10))][folds]
        y = random.normal(size=(32, 20))[folds] + random.normal(size=(640, 20))
        inverse, _ = regression.inverse_of(x.T @ x)
        sums, common = FoldSums.zeros(32, 22, 11, 20), FoldSums.zeros(32, 11, 11, 20)
        sums.add(folds, regression.sides_of(x, inverse), x, y)
        means = regression.coefficient_means(sums, np.full(22, 100.0), common, True)
        shifts = shift(means.pick(slice(1, None)))
        found.append([shifts.value.mean(), shifts.raw.mean()])
    value, with_noise = np.mean(found, axis=0)
    assert abs(value) < 0.1 * with_noise
