"""A word's sheet, and the address that keeps the reader's place."""

import re
import shlex
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from selenium.webdriver import ActionChains, Keys

from benchmarks import browsing
from langvar.measure.nearest import highest
from langvar.measure.shift_means import means_of
from langvar.measure.shift_pairs import pair_shifts, products_of
from langvar.report.encoding import rounded
from langvar.report.page import render
from langvar.uses.courses import course_of
from tests.report.reader import LOCAL, MARKUP, MOVED, NAMES, PHRASE, posts
from tests.stored import inside


def test_a_words_sheet(read):
    page = read("years")
    page.click(".findings a", MOVED)
    assert "It changed most at 2002." in page.text("#word-body")
    expected = page.result.explain(MOVED, neighbours=8)
    assert page.each("#word .neighbours") == expected["neighbours"].str.join(", ").tolist()
    assert page.each("#word .usage .note") == [
        f"{count} uses, {float(f'{rate:.3g}'):,.0f} per million"
        for count, rate in expected[["count", "per_million"]].itertuples(index=False)
    ]
    assert page.each("#word blockquote span") == expected["examples"].sum()
    cited = [re.sub(r"^in\.jsonl:", "line ", source) for source in expected["sources"].sum()]
    assert page.each("#word cite") == cited and re.fullmatch(r"line \d+, 2000", cited[0])
    assert set(map(str.lower, page.each("#word mark"))) == {MOVED}
    assert page.each("#word .columns :is(polyline, polygon)", "node.points.length") == [6, 3, 3, 4]
    assert MARKUP in page.each("#word blockquote")[-1] and not page.each("img")


def test_a_word_of_one_slice_opens_and_says_why_it_is_not_ranked(read):
    page = read("years")
    page.find("#shifts [type=search]").send_keys(LOCAL.upper())
    page.click("#shifts .missing a", LOCAL)
    assert "Not ranked by shift. That takes 20 uses in two" in page.text("#word-body")
    assert page.each("#word .usage .note")[:3] == ["Not used"] * 3
    assert page.each("#word .neighbours") and page.each("#word blockquote")


@pytest.mark.parametrize("text", ["unheard", "it's $HOME `x`", "-t1w1 the"])
def test_any_other_text_gets_a_reason_and_a_command(read, tmp_path, text):
    page = read("years", name="out/report.html")
    page.look_up(text)
    assert ("rarer" if text.isalpha() else "phrase") in page.text("#word .absence")
    words = [word for word in shlex.split(page.each("#word code")[0]) if word != "--"]
    assert words == ["langvar", "explain", str(tmp_path / "out"), text]
    assert ("--" in page.each("#word code")[0].split()) == text.startswith("-")


def test_a_page_without_room_lists_only_the_words_that_open(read, runs, monkeypatch):
    run = inside(runs("names"))  # Made first, since other tests read its own page.
    monkeypatch.setattr("langvar.report.page._DATA_BYTES", 150_000)
    monkeypatch.setattr("langvar.report.packs._CELLS_A_PACK", 500)
    source = render(run)
    data = re.findall(r'<script (?:id="data"|class="pack").*?>(.*?)</script>', source)
    assert sum(map(len, data)) <= 150_000 and len(data) > 4
    assert len(source) < Path(runs("names").location, "report.html").stat().st_size
    page = read("names", page=source)
    assert "no room for another" in page.text("#shifts [role=status]")
    opened = browsing.open_words(page.driver, run, 20)
    listed = [sheet for sheet in opened if sheet.get("shown")]
    assert len(listed) > 10 and browsing.dead_ends(run, listed) == []
    missing = next(sheet["word"] for sheet in opened if not sheet.get("shown"))
    assert browsing.dead_ends(run, opened)
    page.look_up(missing)
    assert "has room for" in page.text("#word .absence")


def test_a_mailed_page_offers_no_command(read):
    page = read("years", name="Downloads/report.html")
    page.click_cell("2000", "2001")
    page.look_up("unheard")
    assert "ask whoever made" in page.text("#word-body") and "ask whoever" in page.text("#keyness")
    assert not any(page.each("code", "node.checkVisibility()"))


def test_a_phrase_has_a_rank_and_a_sheet_however_it_is_typed(read):
    page = read("posts")
    (own,) = page.result.phrases.query("phrase == @PHRASE").itertuples()
    assert [f"{own.Index + 1}", PHRASE, f"{own.shift:.2f}"] in [
        r[:3] for r in page.rows("#phrases")
    ]
    uses = Counter(row["room"] for row in posts() for _ in range(row["text"].count(PHRASE)))
    for typed in "Red tape", f"“{PHRASE}”":
        page.look_up(typed)
        assert page.text("#word h2") == PHRASE and "ranked" not in page.text("#word-body")
        assert [int(text.split()[0]) for text in page.each("#word b + .note")] == [*uses.values()]
        assert set(page.each("#word mark")) == {PHRASE}
        page.click("#word form button")
    page.look_up('"T1W1"')
    assert page.text("#word h2") == "t1w1" and page.each("#word cite")[0].startswith("p")
    page.click("#word form button")
    page.look_up("t1w1-t2w2")
    assert page.words("#word .alike") == ["t1w1", "t2w2"]


@pytest.mark.parametrize(("kind", "word"), [("years", MOVED), ("posts", PHRASE)])
def test_senses(read, kind, word):
    page = read(kind)
    labels, shares = (
        pd.read_csv(f"{page.result.location}/tables/{name}.csv", dtype={"slice": str}).query(
            "word == @word", local_dict={"word": word}
        )
        for name in ("senses", "sense_shares")
    )
    (row,) = (row for row in page.rows("#shifts") + page.rows("#phrases") if row[1] == word)
    assert labels["kind"].iloc[0] in row
    page.click(".findings a", word)
    assert len(labels) == 2 and page.each("#senses ol bdi") == labels["label"].tolist()
    saved = page.save_rows("#senses >")
    assert [(one["slice"], float(one["share"])) for one in saved] == [
        (name, float(f"{share:.5g}")) for name, share in shares[["slice", "share"]].to_numpy()
    ]
    if kind == "years":
        assert page.each("#senses polyline", "node.points.length") == [4, 4]
    else:
        shown = [[int(cell.split("%")[0]) for cell in row[1:]] for row in page.rows("#senses")]
        expected = 100 * shares.pivot(index="slice", columns="sense", values="share").to_numpy()
        assert shown == pytest.approx(expected, abs=0.5)


def test_only_a_click_beside_a_sheet_closes_it(read):
    page = read("years", width=1600)
    ActionChains(page.driver, 0).double_click(page.find(".findings a", MOVED)).perform()
    assert page.settled().text("dialog[open] h2") == MOVED
    ActionChains(page.driver, 0).send_keys(Keys.SPACE).perform()
    page.wait(lambda: page.each("dialog[open]", "node.scrollTop") > [0])
    drag = ActionChains(page.driver, 0).click_and_hold(page.find("#word blockquote"))
    drag.move_by_offset(-800, 0).release().perform()
    assert page.settled().is_open()
    ActionChains(page.driver, 0).move_by_offset(-100, 0).click().perform()
    page.wait(lambda: not page.is_open())


def test_a_course_does_not_start_from_a_slice_with_few_uses():
    random, weights = np.random.default_rng(0), np.zeros((32, 1, 4))
    weights[:5, 0, 0], weights[:, 0, 1:] = 1, 2
    means = means_of(random.normal(size=(32, 1, 4, 16)) * weights[..., None], weights)
    shifts = pair_shifts(means, products_of(means))[0]
    previous, first, *_ = course_of(means, shifts, np.zeros((1, 4), int))[:, 0]
    assert first == pytest.approx(
        [shifts[0, 0, 1], np.nan, *shifts[0, 1, 2:]], nan_ok=True, abs=1e-5
    )
    assert previous == pytest.approx([np.nan, *np.diag(shifts[0], 1)], nan_ok=True)


def test_a_word_of_a_pair_starts_with_that_pair(read):
    page = read("years")
    page.click_cell("2002", "2001")
    page.click("#pair a", MOVED)
    assert page.each("#word .usage b") == ["2001", "2002", "2000", "2003"]
    shift = page.result.shifts("2001", "2002").set_index("word").loc[MOVED]
    score = page.result.words("2001", "2002").set_index("word").loc[MOVED, "score"]
    first, second = page.each("#in-pair .standing")
    figures = "{shift:.2f} (95% interval {low:.2f} to {high:.2f}".format(**shift)
    assert first.startswith(f"Shift in this pair {figures}")
    assert second.startswith(f"Score in this pair {score:.2f} (q ")


def test_the_address_keeps_the_place(read):
    page, (a, b) = read("names"), NAMES[1:3]

    def place():
        pressed = page.each('#anchor-views [aria-pressed="true"]')
        return (
            page.pair(),
            pressed,
            page.each("dialog[open] h2"),
            bool(page.each("[open] #in-pair")),
        )

    page.click_cell(a, b)
    page.click("#anchor-views button", "Procrustes")
    page.click("nav a", "Data")
    word = page.words("#anchor-pair")[0]
    page.click("#anchor-pair a", word)
    assert page.address() == {"word": word, "a": a, "b": b, "measure": "procrustes"}
    opened, closed = ([a, b], ["Procrustes"], [word], True), ([a, b], ["Procrustes"], [], False)
    for arrive in page.driver.refresh, lambda link=page.driver.current_url: page.load(link):
        arrive()
        assert page.settled() and place() == opened
        page.driver.back()
        assert page.settled() and place() == closed
        page.driver.forward()
        assert page.settled() and place() == opened

    page.click("#word .neighbours a")
    assert page.address()["word"] == page.text("#word h2") != word
    page.driver.back()
    assert page.settled() and place() == opened
    page.click("#word .neighbours a")
    page.click("#word form button")
    assert place() == closed and "word" not in page.address()
    page.click("#words .rows a")
    page.driver.refresh()
    assert page.settled().pair() == [a, b] and page.is_open() and not page.each("#in-pair")


def test_a_reload_keeps_the_tables_and_the_scrolling(read):
    page = read("years")
    page.click("#shifts .passing")
    page.click("#shifts .more")
    page.find("#words [type=search]").send_keys("t3w")
    page.click("#words .rows a")
    page.find("#word blockquote")

    def place():
        scrolled = page.each("html, dialog[open]", "Math.round(node.scrollTop)")
        return scrolled, page.words("#shifts"), page.words("#words")

    before = place()
    page.driver.refresh()
    assert min(before[0]) > 0 and page.settled() and place() == before


def test_a_link_to_what_the_page_lacks_says_so(read):
    page = read("years", link="#a=1066&b=2001&measure=height")
    assert "slice “1066” and the measure “height”" in page.text("#unknown")


@given(st.integers(-2000, 2000), st.floats(-1e-6, 1e-6), st.sampled_from([2, 3]))
def test_values_are_in_effect_rounded_once(tie, offset, digits):
    value = (tie + 0.5) / 10**digits + (offset if abs(offset) > 1e-12 else 1e-9)
    assert f"{rounded([value])[0]:.{digits}f}" == f"{value:.{digits}f}"


@given(st.integers(0, 700), st.integers(0, 12))
def test_the_highest_are_those_of_a_whole_sort(size, count):
    values = np.random.default_rng(size).random((5, size))
    assert highest(values, count).tolist() == np.argsort(-values)[:, :count].tolist()
