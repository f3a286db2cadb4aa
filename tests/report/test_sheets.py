"""A word's sheet, and the address that keeps the reader's place."""

import shlex
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import browsing
from langvar.measure.nearest import highest
from langvar.report.encoding import rounded
from langvar.report.page import render
from tests.report.reader import LOCAL, MARKUP, MOVED, NAMES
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
    assert page.each("#word blockquote") == expected["examples"].sum()
    assert set(map(str.lower, page.each("#word mark"))) == {MOVED}
    assert page.each("#word polyline, #word polygon", "node.points.length") == [6, 3, 3, 4]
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
    page = read("years", name="report.html")
    page.look_up(text)
    assert ("rarer" if text.isalpha() else "phrase") in page.text("#word .absence")
    words = [word for word in shlex.split(page.each("#word code")[0]) if word != "--"]
    assert words == ["langvar", "explain", str(tmp_path), text]
    assert ("--" in page.each("#word code")[0].split()) == text.startswith("-")


def test_a_page_without_room_lists_only_the_words_that_open(read, runs, monkeypatch):
    monkeypatch.setattr("langvar.report.page._DATA_BYTES", 150_000)
    monkeypatch.setattr("langvar.report.packs._CELLS_A_PACK", 500)
    run = inside(runs("names"))
    source = render(run)
    assert len(source) < 250_000 < Path(runs("names").location, "report.html").stat().st_size
    page = read("names", page=source)
    assert "no room for another" in page.text("#shifts [role=status]")
    opened = browsing.open_words(page.driver, run, 20)
    listed = [sheet for sheet in opened if sheet.get("shown")]
    assert len(listed) > 10 and browsing.dead_ends(run, listed) == []
    missing = next(sheet["word"] for sheet in opened if not sheet.get("shown"))
    assert browsing.dead_ends(run, opened)
    page.look_up(missing)
    assert "has room for" in page.text("#word .absence")
    assert page.each("#word code")[0] == f"langvar explain . {missing}"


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
        pressed = page.each('#views [aria-pressed="true"]')
        return (
            page.pair(),
            pressed,
            page.each("dialog[open] h2"),
            bool(page.each("[open] #in-pair")),
        )

    page.click_cell(a, b)
    page.click("#views button", "Procrustes")
    page.click("nav a", "Data")
    word = page.words("#pair")[0]
    page.click("#pair a", word)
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
    page.click("#word form button")
    assert place() == closed and "word" not in page.address()
    page.click("#words .rows a")
    page.driver.refresh()
    assert page.settled().pair() == [a, b] and page.is_open() and not page.each("#in-pair")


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
