"""Tags, emoji, numbers and unspaced words, from a file to the answers about them."""

import pandas as pd
import pytest

import langvar

POST = "@ann We don´t hope #Hope in the U.S. by 3.5 or 1,000 😂😂 👍🏽 ❤ 学生喜欢经济问题。 day {}"
POSTS = 12


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    posts = pd.DataFrame({"g": "ab"[n % 2], "text": POST.format(n + 100)} for n in range(POSTS))
    settings = {"slices.min_tokens": 1, "until": "tokens", "cores": 1}
    return langvar.run(posts, by="g", out=tmp_path_factory.mktemp("run"), **settings)


@pytest.mark.parametrize(
    ("typed", "forms"),
    [
        ("hope", {"hope": 1}),
        ("#HOPE", {"#hope": 1}),
        ("#*", {"#hope": 1}),
        ("don`t", {"don't": 1}),
        ("the U.S", {"the u.s.": 1}),
        ("u.s.*", {"u.s.": 1}),
        ("3.5,hope,1,000", {"3.5": 1, "hope": 1, "1,000": 1}),
        ("😂", {"😂": 2}),
        ("👍*", {"👍🏽": 1}),
        ("❤\ufe0f", {"❤\ufe0f": 1}),
        ("经济问题", {"经济 问题": 1}),
        ("经*", {"经济": 1}),
        ("*生喜欢", {"学生 喜欢": 1}),
    ],
)
def test_a_target_is_found_as_it_is_typed(result, typed, forms):
    found = result.study(typed).forms.set_index("form")["count"]
    assert (found / POSTS).to_dict() == forms


@pytest.mark.parametrize("typed", ["ann", "@ann", "u", "000", "don"])
def test_mentions_and_parts_of_tokens_are_no_words(result, typed):
    with pytest.raises(langvar.LangvarError, match=f"No slice has '{typed}'"):
        result.study(typed).forms  # noqa: B018
    assert result.summary["residue"]["mentions"] == {"a": 6, "b": 6}


@pytest.mark.parametrize(("typed", "match"), [("u.s", "U.S."), ("经济", "经济"), ("👍🏽", "👍🏽")])
def test_a_concordance_quotes_the_token_as_written(result, typed, match):
    lines = result.study(typed).concordance()
    assert lines["match"].tolist() == [match] * POSTS
