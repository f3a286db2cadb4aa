"""The report in Chromium, checked against the Python API, which computes its answers afresh."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select

from benchmarks import browsing
from langvar.measure.layout import laplacian_map
from langvar.report import slices
from langvar.report.page import render
from langvar.result.findings import findings
from tests.report.reader import FORMULA, MOVED, NAMES
from tests.stored import inside

CONTROLLED = ["Shift", "Frequency", "Corrected", "Raw", "Procrustes"]
UNCONTROLLED = [view for view in CONTROLLED if view != "Corrected"]
#: For each kind of run: the views of both heatmaps, whether it has examples, and a phrase of its
#: methods.
KINDS = {
    "years": (CONTROLLED, True, "less 0.75 times"),
    "names": (UNCONTROLLED, True, "score is its log loss"),
    "two": (UNCONTROLLED, False, "not corrected"),
    "century": (UNCONTROLLED, True, "1 epoch and"),
    "ngrams": (CONTROLLED, False, "weighted by their counts"),
    "localized": (
        ["Shift", "Term neighbours", "FieldDis", "Term vectors", "Frequency"],
        True,
        "one CBOW",
    ),
    "geodist": (["Shift", "Term neighbours", "Term vectors", "Frequency"], True, "an offset"),
    "separate-cbow": (
        ["Shift", "Term neighbours", "Frequency", "Raw", "Procrustes"],
        True,
        "a CBOW",
    ),
    "groups": (["Shift"], True, "how a word's contexts differ"),
    "format 1": (None, True, "a CBOW"),
    "format 3": (None, True, "how a word's contexts differ"),
    "imported": (["Raw", "Procrustes"], False, "trained elsewhere"),
}


def stored_page(result):
    return Path(result.location, "report.html").read_bytes()


def close(text, value):
    return float(text.replace(",", "")) == pytest.approx(value, rel=0.006)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_run_reads_on_a_phone_and_has_no_dead_end(read, kind):
    views, has_examples, phrase = KINDS[kind]
    page = read(kind, width=360)
    count = len(page.result.slices)
    assert page.each(".findings li") == findings(inside(page.result))
    assert page.each("#views button, #anchor-views button") == views or views is None
    assert len(page.each("#heatmap .cell")) == count * (count - 1)
    assert len(page.each("#map .point")) == count
    assert phrase in page.text("#paragraph")
    for view in page.each("#views:not([hidden]) button")[-1:]:
        page.click("#views button", view)
    assert page.words(".pair") or "no more than chance" in page.text("#pair-words")
    assert not page.overflows()
    # The findings name no word that the tables do not start with.
    least = page.each(".findings li", "/least: /.test(node.textContent) ? node.textContent : ''")
    named = {word for word in page.words(".findings") if f" {word}" not in "".join(least)}
    assert named <= set(page.words(".rows"))
    page.click(".rows a.word")
    assert len(page.each("#word .usage")) == count or count > 24
    assert bool(page.each("#word blockquote")) == has_examples
    assert not page.overflows()
    garbled = r"\b(NaN|nan|undefined|null|\w+_distance|\de-\d+)\b|(?<![\d.])-0(\.0+)?(?![\d.])"
    assert not re.search(garbled, page.each("body", "node.innerText")[0])
    assert not re.search("NaN|undefined", "".join(page.each("svg", "node.outerHTML")))
    page.click("#word form button")
    opened = browsing.open_words(page.driver, inside(page.result), 8)
    assert len(opened) >= 10 and browsing.dead_ends(inside(page.result), opened) == []

    source = stored_page(page.result)
    assert len(source) < 15e6 and b"private-place" not in source


def test_a_run_without_scored_words(read):
    page = read("no words")
    assert "No word is frequent enough" in page.text(".findings")
    assert "no words for this pair" in page.text("#anchor-pair-words")
    page.look_up("the")
    assert page.is_open() and page.each("#word blockquote")


@pytest.mark.parametrize(
    "kind, a, b", [("years", "2003", "2001"), ("century", "1907", "1993"), ("names", *NAMES[2:4])]
)
def test_a_cell_shows_its_pair(read, kind, a, b):
    page = read(kind)
    page.click_cell(a, b)
    assert page.pair() == [a, b]
    rows, expected = page.rows("[data-ranking=words]"), page.result.words(within=[a, b])
    if "no more than chance" in page.text("#anchor-verdict"):
        expected = expected.query("q <= 0.1")
    assert (
        len(rows) >= min(len(expected), 10) > 0
        and [row[0] for row in rows] == expected["word"][: len(rows)].tolist()
    )
    for row, (_, word) in zip(rows, expected.iterrows(), strict=False):
        assert float(row[1]) == pytest.approx(word["score"], abs=0.006)
        if kind == "years":
            assert float(row[2].lstrip("<")) == pytest.approx(word["q"], abs=0.001)

    pairs = page.result.distances.merge(page.result.slice_shifts)
    (_, pair), *_ = pairs.query("a in [@a, @b] and b in [@a, @b]").iterrows()
    measures = dict(
        zip(CONTROLLED, ["shift", "jsd", "divergence", "anchor", "procrustes"], strict=True)
    )
    for panel in "#", "#anchor-":
        for view in page.each(f"{panel}views button"):
            page.click(f"{panel}views button", view)
            assert close(page.text(f"{panel}verdict b"), pair[measures[view]])


def test_slices_are_clustered_and_coloured_by_dialect(read):
    page = read("names")
    names = page.result.slices["slice"].tolist()
    dialects = [NAMES.index(name) % 2 for name in names]
    rows = dict.fromkeys(page.each("#heatmap .cell", "parseInt(node.dataset.pair)"))
    assert "".join(str(dialects[row]) for row in rows) in ("0000011111", "1111100000")
    assert len(page.each("#heatmap .branch")) == 9
    for attribute in ("fill", "d"):
        looks = page.each("#map .point", f"node.getAttribute('{attribute}')")
        assert len(set(looks)) == len(set(zip(looks, dialects, strict=True))) == 2


def test_the_map_leads_to_a_slices_distances_and_noise(read):
    page = read("years")
    page.click('#map [data-slice="1"]')
    pairs = page.result.distances.merge(page.result.slice_shifts).query(
        "a == '2001' or b == '2001'"
    )
    for panel, measure in ("#", "shift"), ("#anchor-", "divergence"):
        assert page.each(f"{panel}profile .name") == ["2000", "2002", "2003"]
        shown = zip(page.each(f"{panel}profile .value"), pairs[measure], strict=True)
        assert [close(*both) for both in shown] == [True] * 3
    page.click("#anchor-with-noise")
    noise = page.each("#anchor-profile .name + rect", "[node.getBBox().x, node.getBBox().width]")
    ticks = page.each("#anchor-profile .name ~ .tick", "node.getBBox().x")
    for (start, width), tick, pair in zip(noise, ticks, pairs.itertuples(), strict=True):
        assert (tick - start) / width == pytest.approx(1 + pair.chance / pair.noise, rel=1e-3)


def test_the_table_of_words(read):
    page = read("years")
    words = page.result.words()
    assert page.words("#words") == words.query("q <= 0.1 and pairs > 1")["word"][:15].tolist()
    page.click("#words .common")
    page.click("#words .passing")
    assert page.words("#words") == words["word"][:15].tolist()
    page.click("#words .more")
    assert page.words("#words") == words["word"][:45].tolist()

    page.click("#words .choices button", "Least different")
    frequent = page.result.vectors("2000").index_to_key[: min(100, len(words) // 5)]
    stable = page.result.words(stable=True, stop_words=frequent)
    assert page.words("#words") == stable["word"][stable["changed_at"].isna()][:15].tolist()
    assert "Changed at" not in page.each("#words th")

    page.find("#words [type=search]").send_keys("T2W1")
    assert page.words("#words")[0] == MOVED
    assert set(page.words("#words")) == {word for word in words["word"] if MOVED in word}
    page.press("<b>(")
    assert not page.rows("#words") and page.words("#words .missing") == ["T2W1<b>("]


def test_shifts_lead_with_their_intervals(read):
    page = read("years")
    first = page.result.shifts().iloc[0]
    assert page.each("section", "node.id")[2:7] == ["time", "shifts", "phrases", "anchor", "words"]
    assert page.each("#time h3") == ["Rate of change, by shift"]
    table = pd.read_csv(f"{page.result.location}/tables/shifts.csv", keep_default_na=False)
    page.click("#shifts .passing")
    assert all(table["word"][int(row[0]) - 1] == row[1] for row in page.rows("#shifts"))
    assert f"shift most: {MOVED}" in page.text(".findings")
    interval = f"{first['low']:.2f} to {first['high']:.2f}"
    assert page.rows("#shifts")[0][1:4] == [MOVED, f"{first['shift']:.2f}", interval]
    page.click_cell("2001", "2002")
    expected = page.result.shifts("2001", "2002").set_index("word", drop=False)
    rows = [row[:3] for row in page.rows("[data-ranking=shifts]")]
    assert rows[0][0] == MOVED and rows == [
        [word, f"{shift:z.2f}", f"{low:z.2f} to {high:z.2f}"]
        for word, shift, low, high in expected.loc[[row[0] for row in rows]].iloc[:, :4].to_numpy()
    ]
    assert page.text("#verdict").startswith("Shift")
    assert page.text("#anchor-verdict").startswith("Divergence")


def test_a_pair_within_chance_lists_only_words_with_their_own_evidence(read):
    page = read("years")
    page.click_cell("2000", "2001")
    assert page.result.slice_pairs("2000", "2001")["p"].item() >= 0.05
    assert "no more than chance" in page.text("#verdict")
    differing = page.result.shifts().query("q <= 0.1")["word"]
    in_pair = page.result.shifts("2000", "2001").query("low > 0")["word"]
    assert set(page.words("#pair")) <= set(differing) & set(in_pair)
    assert len(page.words("#pair")) < 3 < len(in_pair)
    assert "None of these words" in page.text("#anchor-pair .by-chance")


def test_models_that_are_too_small_give_no_verdict(read, runs, monkeypatch):
    run = inside(runs("years"))
    monkeypatch.setattr("langvar.analyses.distances.findings.THIN_TOKENS", 50_000)
    page = read("years", page=render(run))
    assert "no verdict" in page.text("#anchor .prose") and page.words("#anchor-pair")
    assert "than chance" not in page.each("#anchor", "node.innerText")[0]
    assert "than chance" in page.text("#verdict")


def test_slices_without_a_model_are_counted_and_charted_by_shift(read):
    page = read("posts")
    names, pairs = ["big", "hall", "nook", "yard"], page.result.slice_shifts
    assert page.result.slices["slice"].tolist() == ["big", "hall", "yard"]
    assert "4 slices" in page.text("h1") and "4 slices" in page.text("h1 + .note")
    assert "3 of the 4 slices" in page.text("#anchor .prose")
    assert [len(page.each(f"#{panel}heatmap .cell")) for panel in ("", "anchor-")] == [12, 6]
    assert [row[0] for row in page.rows("#quality .tall")] == names
    square = pairs.pivot(index="a", columns="b", values="shift").reindex(index=names, columns=names)
    square = square.fillna(0).to_numpy()
    drawn = page.each("#map .point", "node.transform.baseVal[0].matrix.e")
    assert np.corrcoef(drawn, laplacian_map(square + square.T)[:, 0])[0, 1] > 0.999
    page.click_cell("big", "nook")
    assert "takes a model of each" in page.text("#anchor-verdict")


def test_every_named_word_has_sentences_from_the_named_slices(read, runs, monkeypatch):
    run = inside(runs("posts"))
    monkeypatch.setattr("langvar.report.sheets._MOST_SENTENCES", 600)
    monkeypatch.setattr("langvar.report.allotment._LEADING_CELLS", 0)
    monkeypatch.setattr("langvar.report.keyness._MOST_TOKENS", 0)
    named = browsing.unquoted_words(read("posts", page=render(run)).driver)
    assert named["uses"] > 20 and named["lacking"] == []


def test_keyness_against_shift(read):
    page = read("groups", name="out/report.html")
    a, b = page.pair()
    keys, shifts = page.result.keyness(a, b), page.result.shifts(a, b)
    expected = shifts.merge(keys, on="word", suffixes=("", "_key"))
    rows = page.save_rows("#keyness")
    assert [row["word"] for row in rows] == expected["word"].tolist()
    for column in "shift", "log_ratio":
        assert [float(row[column]) for row in rows] == pytest.approx(expected[column], rel=1e-3)
    both = len(expected.query("q <= 0.1 and q_key <= 0.1"))
    assert f"both ({both})" in page.each("#keyness .key")
    assert expected["word"][0] in page.each("#keyness .label")
    page.click_cell("Left/2000", "Left/2001")
    assert re.fullmatch(
        r"langvar keyness \S+/out Left/2000 Left/2001 --plot keyness.pdf",
        page.text("#keyness code"),
    )
    page.click("#keyness .choices button")
    assert page.pair() == [a, b]


def heights(page, selector):
    """For each line, how far its points are above the chart's zero."""
    zero = "node.closest('svg').querySelector('.grid, .thread').parentNode.querySelector('.thread')"
    return page.each(selector, f"[...node.points].map((point) => {zero}.getBBox().y - point.y)")


def test_the_rate_of_change_and_its_band(read):
    page = read("years")
    changes, chart = page.result.changes, "#anchor [data-chart]"
    (line,), (band,) = heights(page, f"{chart} polyline"), heights(page, f"{chart} polygon")
    expected = [*changes["rate"], 0, 0, 0, *(changes["chance"] / changes["years"])[::-1]]
    size = line[1] / expected[1]
    assert [height / size for height in line + band] == pytest.approx(expected, rel=1e-3, abs=1e-6)


def test_charts_over_time_are_read_by_keyboard_and_saved(read):
    page = read("years")
    steps = page.result.slice_shifts.query("b.astype('int') - a.astype('int') == 1")
    rows = page.save_rows("#time")
    assert [[row["compared_with"], row["slice"]] for row in rows] == steps[
        ["a", "b"]
    ].values.tolist()
    for saved, column in ("value", "shift"), ("high", "high"):
        assert [float(row[saved]) for row in rows] == [float(f"{v:.5g}") for v in steps[column]]
    page.driver.execute_script("arguments[0].focus()", page.find("#time svg"))
    ActionChains(page.driver).send_keys(Keys.END, Keys.LEFT).perform()
    start, value = re.match(r"(.*): (\S+) \(95%", page.text("#time .readout")).groups()
    assert start == "2002 · 2001 to 2002" and close(value, steps["shift"].iloc[1])


def test_partisanship_over_time(read):
    page = read("groups")
    chart = "#time .card:last-child"
    assert "partisanship" in page.text(f"{chart} h3") and "Partisanship" in page.each("dt")
    expected = page.result.partisanship("Left", [FORMULA], over="year").dropna()
    rows = pd.DataFrame(page.save_rows(chart))
    measured, placebo = (own for _, own in rows.groupby("series", sort=False))
    assert [name[-4:] for name in measured["slice"]] == expected["level"].tolist()
    for own, column in (measured, "partisanship"), (placebo, "placebo"):
        assert own["value"].astype(float).tolist() == pytest.approx(
            expected[column].tolist(), abs=0.01
        )


def test_two_variables(read):
    page = read("groups")
    result, names = page.result, page.result.slices["slice"].tolist()
    colours = page.each("#map .point", "node.getAttribute('fill')")
    colour_of = {name.split("/")[0]: colour for name, colour in zip(names, colours, strict=True)}
    assert len(set(colours)) == len(set(colour_of.values())) == 2

    def lines(holder):
        """Of each party, the points in each unbroken line."""
        found = page.each(f"{holder} polyline", "[node.getAttribute('stroke'), node.points.length]")
        return [[n for own, n in found if own == colour_of[party]] for party in ("Left", FORMULA)]

    assert lines("#map") == [[4], [2]]
    (gap,) = heights(page, "#time .card:first-child polygon:last-of-type")
    assert lines("#time .card:first-child") == [[], [2]] and min(gap) > 0

    for key, other in ("shifts-1", "year"), ("shifts-2", "party"):
        words = result.shifts(control_for=other).set_index("word")["shift"]
        rows = page.rows(f"#{key}")
        assert rows and [row[2] for row in rows] == [f"{words[row[1]]:z.2f}" for row in rows]
    word = page.words("#shifts-1")[0]
    page.click("#shifts-1 a.word")
    assert lines('#word [aria-label^="Frequency"]') == [[4], [2]]
    course = result.course(word).set_index("slice")["shift"]
    rows = page.save_rows("#word-body >")
    saved = [float(row["from_first"] or "nan") for row in rows]
    assert saved == pytest.approx(course[names].tolist(), abs=0.0051, nan_ok=True)
    assert course.isna()[["Left/2000", f"{FORMULA}/2000"]].all() and course.max() > 0.5
    # The name of one party is a formula.
    assert {row["slice"] for row in rows if "SUM" in row["slice"]} == {
        f"'{name}" for name in names if "SUM" in name
    }


@pytest.mark.parametrize("kind, word", [("years", "t5w0"), ("years", MOVED), ("century", None)])
def test_stored_courses_are_those_of_the_api(runs, kind, word):
    from langvar.analyses.words.highlights import read_courses

    result = runs(kind)
    word = word or result.words().query("500 < pairs < 4000")["word"].iloc[0]
    stored = read_courses(
        inside(result).folder, inside(result).catalog.outputs["words"].attempt_dir, [word]
    )[word]
    expected = result.course(word)[["from_previous", "from_first"]].to_numpy().T
    assert stored == pytest.approx(expected, abs=1e-4, nan_ok=True)


def test_by_keyboard_alone(read):
    page = read("years")
    Select(page.find("#pair select")).select_by_visible_text("2000")
    Select(page.find("#pair select + select")).select_by_visible_text("2001")
    page.find("#views button", "Frequency").send_keys(Keys.ENTER, Keys.TAB)
    assert page.each('#views [aria-pressed="true"]') == ["Frequency"]
    page.press(Keys.UP, Keys.DOWN)  # The edge stops the first, and the diagonal is skipped.
    assert page.pair() == ["2002", "2001"]
    while not page.each("#pair a:focus"):
        page.press(Keys.TAB)
        assert page.each("#distances :focus")
    page.press(Keys.ENTER)
    assert page.text("dialog[open] h2") == MOVED
    page.press(Keys.ESCAPE)
    assert not page.each("dialog[open]") and page.each(":focus") == [MOVED]


def test_names_stay_text(read):
    page = read("names")
    assert sorted(page.each("#origin option")) == sorted(NAMES)
    assert sorted(page.each("#quality tbody th")) == sorted(NAMES)
    assert not page.each("img") and len(page.each("script:not(.pack)")) == 2


def test_a_century_follows_the_window_and_can_be_enlarged(read):
    page = read("century")
    assert {"1900", "1950", "2000"} <= set(page.each("#heatmap text"))
    page.resize(360)
    page.wait(lambda: page.each("#map svg", "node.clientWidth")[0] < 360)
    assert "1951" not in page.each("#heatmap text")
    page.click("#enlarge")
    assert set(page.each("#heatmap text")) > set(map(str, range(1900, 2001)))
    assert not page.overflows()
    page.driver.execute_script("arguments[0].scrollTo(600, 500)", page.find("#heatmap"))
    inside_view = """(() => {
        const [box, view] = [node, node.closest("div")].map((one) => one.getBoundingClientRect());
        return box.left >= view.left && box.right <= view.right
            && box.top >= view.top && box.bottom <= view.bottom;
    })()"""
    for labels in "#heatmap .pinned [text-anchor] ", "#heatmap .pinned + .pinned text":
        page.wait(lambda labels=labels: sum(page.each(labels, inside_view)) > 10)


def test_no_table_of_a_pair_overflows_at_any_width(read):
    page = read("posts")
    for width in 900, 1024:
        page.resize(width)
        page.wait(lambda: not page.overflows())
        assert not any(page.each(".pair, .pair-words", "node.scrollWidth > node.clientWidth"))


def test_too_many_slices_are_thinned(read, runs, monkeypatch):
    monkeypatch.setattr(slices, "MOST_CHARTED", 5)
    page = read("century", page=render(inside(runs("century"))))
    assert "5 of the 101 slices" in page.text("#distances")
    page.click('#heatmap [data-pair="1,3"]')
    assert page.pair() == ["1925", "1975"]
    assert (
        page.words("[data-ranking=words]")[:10]
        == page.result.words("1925", "1975")["word"][:10].tolist()
    )


def test_terms(read):
    page = read("localized")
    terms, pairs = page.result.terms, page.result.term_pairs
    page.click_cell("cs.CL", "math.NT")
    own = pairs.query("a == 'cs.CL' and b == 'math.NT'").nlargest(20, "jaccard_distance")
    assert page.words("[data-ranking=terms]") == own["term"].tolist()
    page.find("#terms [type=search]").send_keys(terms["term"].iloc[-1])
    assert float(page.rows("#terms")[0][2]) == round(terms["jaccard_distance"].iloc[-1], 3)

    while page.each("#plane .chosen button"):
        page.click("#plane .chosen button")
    assert not page.each("#plane .point")
    page.press("T3W0", Keys.ENTER)
    assert page.each("#plane .label") == ["t3w0"] * 4
    look = "node.getAttribute('fill') + node.getAttribute('d')"
    assert page.each("#plane .point", look) == page.each("#map .point", look)
    assert len(set(page.each("#map .point", look))) == 4
    page.press("unheard", Keys.ENTER)
    assert "unheard is not one of the picture's" in page.text("#plane .missing")
    page.click("#plane .point")
    assert page.text("dialog[open] h2") == "t3w0"


def test_data_quality_and_methods(read):
    page = read("years")
    assert page.rows("#dropped") == [["duplicate", "7", "0.4%", "2000 (7)"]]
    assert page.rows("#residue") == [["HTML tags", "left in", "177", "2002 (94)"]]
    assert {"Slice", "Shift", "95% interval", "Divergence", "Sense"} <= set(page.each("dt"))
    assert page.text("#set-aside") == "1999 (3 tokens)."
    sizes = page.result.slices.set_index("slice")["tokens"]
    assert [row[2] for row in page.rows("#quality .tall")] == [f"{size:,}" for size in sizes]
    assert f"{len(page.result.anchors):,} words that every slice has" in page.text("#quality")
    methods = page.text("#paragraph")
    (used,) = set(page.result.slices["tokens_used"])
    assert 0.975 * sizes.min() <= used <= sizes.min()
    assert f"at random to {used:,} tokens" in methods and "50 dimensions" in methods
    cited = set(re.findall(r"(\w+)(?: et al\.|, \w+ and \w+ \(\d{4})", methods))
    assert cited == {re.match(r"\w+", entry)[0] for entry in page.each(".references li")}


def test_rendering_is_repeatable_and_imports_nothing_slow(runs):
    script = (
        "import sys, langvar.report.page as report, langvar.store.stored_run as stored\n"
        "page = report.render(stored.StoredRun.at(sys.argv[1]))\n"
        "assert page == open(sys.argv[1] + '/report.html', encoding='utf-8').read()\n"
        "print({'matplotlib', 'gensim', 'scipy.stats', 'dask'} & set(sys.modules))"
    )
    arguments = [sys.executable, "-c", script, runs("names").location]
    assert subprocess.check_output(arguments, text=True).strip() == "set()"
