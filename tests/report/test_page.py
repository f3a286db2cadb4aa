"""The report in Chromium, checked against the Python API, which computes its answers afresh."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from langvar.report import distances
from langvar.report.page import render
from langvar.result.findings import findings
from tests.report.reader import MARKUP, MOVED, NAMES
from tests.stored import inside

CONTROLLED = ["Corrected", "Shift", "Raw", "Procrustes", "Frequency"]
#: For each kind of run: its views, whether it has examples, and a phrase of its methods.
KINDS = {
    "years": (CONTROLLED, True, "less 0.75 times"),
    "names": (CONTROLLED[1:], True, "score is its log loss"),
    "two": (CONTROLLED[1:], False, "not corrected"),
    "century": (CONTROLLED[1:], True, "1 epoch and"),
    "ngrams": (CONTROLLED, False, "weighted by their counts"),
    "localized": (
        ["Shift", "Term neighbours", "FieldDis", "Term vectors", "Frequency"],
        True,
        "one CBOW",
    ),
    "geodist": (["Shift", "Term neighbours", "Term vectors", "Frequency"], True, "an offset"),
    "separate-cbow": (
        ["Shift", "Raw", "Procrustes", "Term neighbours", "Frequency"],
        True,
        "a CBOW",
    ),
    "shifts": (["Shift"], True, "Shift was measured"),
    "imported": (["Raw", "Procrustes"], False, "trained elsewhere"),
}


def stored_page(result):
    return Path(result.location, "report.html").read_bytes()


def close(text, value):
    return float(text.replace(",", "")) == pytest.approx(value, rel=0.006)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_run_reads_on_a_phone(read, kind):
    views, has_examples, phrase = KINDS[kind]
    page = read(kind, width=360)
    count = len(page.result.slices)
    assert page.each(".findings li") == findings(inside(page.result))
    assert page.each("#views button") == views
    assert len(page.each("#heatmap .cell")) == count * (count - 1)
    assert len(page.each("#map .point")) == count
    assert phrase in page.text("#paragraph")
    page.click("#views button", views[-1])
    assert page.words("#pair")
    page.click(".rows button.word")
    assert len(page.each("#word .usage")) == count and page.each("#word .neighbours")
    assert bool(page.each("#word blockquote")) == has_examples
    assert not page.overflows()
    assert not re.search(r"\b(NaN|nan|undefined|null)\b", page.each("body", "node.innerText")[0])
    assert not re.search("NaN|undefined", "".join(page.each("svg", "node.outerHTML")))

    source = stored_page(page.result)
    assert len(source) < 15e6 and b"private-place" not in source


def test_a_run_without_scored_words(read):
    page = read("no words")
    assert "No word is frequent enough" in page.text(".findings")
    assert "no words for this pair" in page.text("#pair-words")


@pytest.mark.parametrize(
    "kind, a, b", [("years", "2003", "2001"), ("century", "1907", "1993"), ("names", *NAMES[2:4])]
)
def test_a_cell_shows_its_pair(read, kind, a, b):
    page = read(kind)
    page.click_cell(a, b)
    assert page.pair() == [a, b]
    rows, expected = page.rows("[data-ranking=words]"), page.result.words(within=[a, b])
    assert len(rows) >= 10 and [row[0] for row in rows] == expected["word"][: len(rows)].tolist()
    for row, (_, word) in zip(rows, expected.iterrows(), strict=False):
        assert float(row[1]) == pytest.approx(word["score"], abs=0.006)
        if kind == "years":
            assert float(row[2].lstrip("<")) == pytest.approx(word["q"], abs=0.001)

    pairs = page.result.distances.merge(page.result.slice_shifts)
    (_, pair), *_ = pairs.query("a in [@a, @b] and b in [@a, @b]").iterrows()
    measures = dict(
        zip(CONTROLLED, ["divergence", "shift", "anchor", "procrustes", "jsd"], strict=True)
    )
    for view in page.each("#views button"):
        page.click("#views button", view)
        assert close(page.each("#verdict b")[0], pair[measures[view]])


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
    pairs = page.result.distances.query("a == '2001' or b == '2001'")
    assert page.each("#profile bdi") == ["2000", "2002", "2003"]
    shown = zip(page.each("#profile .number"), pairs["divergence"], strict=True)
    assert [close(*both) for both in shown] == [True] * 3
    page.click("#with-noise")
    noise = page.each("#profile .track > :first-child", "parseFloat(node.style.width)")
    ticks = page.each("#profile .tick", "parseFloat(node.style.left)")
    for width, tick, pair in zip(noise, ticks, pairs.itertuples(), strict=True):
        assert tick / width == pytest.approx(1 + pair.chance / pair.noise, rel=1e-3)


def test_the_table_of_words(read):
    page = read("years")
    words = page.result.words()
    page.click("#words label")
    assert page.words("#words") == words["word"][:15].tolist()
    page.click("#words .more")
    assert page.words("#words") == words["word"][:45].tolist()

    page.click("#words .choices button", "Least different")
    frequent = page.result.vectors("2000").index_to_key[: min(100, len(words) // 5)]
    stable = page.result.words(stable=True, stop_words=frequent)
    assert page.words("#words") == stable["word"][:15].tolist()

    page.find("#words [type=search]").send_keys("T2W1")
    assert page.words("#words")[0] == MOVED
    assert set(page.words("#words")) == {word for word in words["word"] if MOVED in word}
    page.press("<b>(")
    assert not page.words("#words") and "Nothing matches" in page.text("#words [role=status]")


def test_shifts_lead_with_their_intervals(read):
    page = read("years")
    first = page.result.shifts().iloc[0]
    assert page.each("section", "node.id")[2:4] == ["shifts", "words"]
    assert f"shift most: {MOVED}" in page.text(".findings")
    interval = f"{first['low']:.2f} to {first['high']:.2f}"
    assert page.rows("#shifts")[0][1:4] == [MOVED, f"{first['shift']:.2f}", interval]
    page.click_cell("2001", "2002")
    assert page.words("[data-ranking=shifts]")[0] == MOVED
    assert [text.split()[0] for text in page.each("#verdict .verdict")] == ["Divergence", "Shift"]
    page.click("#pair summary")
    page.click_cell("2000", "2001")
    assert "None of these words" in page.text("#pair details[open] .by-chance")


def test_a_words_sheet(read):
    page = read("years")
    page.click(".findings button", MOVED)
    assert "It changed most at 2002." in page.text("#word-body")
    expected = page.result.explain(MOVED, neighbours=8)
    assert page.each("#word .neighbours") == expected["neighbours"].str.join(", ").tolist()
    assert page.each("#word .usage .note") == [f"{count} uses" for count in expected["count"]]
    assert page.each("#word blockquote") == expected["examples"].sum()
    assert set(map(str.lower, page.each("#word mark"))) == {MOVED}
    assert page.each("#word polyline, #word polygon", "node.points.length") == [6, 3, 3, 4]
    assert MARKUP in page.each("#word blockquote")[-1] and not page.each("img")
    page.click("#word form button")
    assert not page.each("dialog[open]")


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
    Select(page.find("#pair-a")).select_by_visible_text("2000")
    Select(page.find("#pair-b")).select_by_visible_text("2001")
    page.find("#views button", "Frequency").send_keys(Keys.ENTER, Keys.TAB)
    assert page.each('#views [aria-pressed="true"]') == ["Frequency"]
    page.press(Keys.UP, Keys.DOWN)  # The edge stops the first, and the diagonal is skipped.
    assert page.pair() == ["2002", "2001"]
    while not page.each("#pair button:focus"):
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
    assert not page.each("img") and len(page.each("script")) == 2


def test_a_century_follows_the_window_and_can_be_enlarged(read):
    page = read("century")
    assert {"1900", "1950", "2000"} <= set(page.each("#heatmap text"))
    page.resize(360)
    WebDriverWait(page.driver, 30, 0.1).until(
        lambda _: page.each("#map svg", "node.clientWidth")[0] < 360
    )
    assert "1951" not in page.each("#heatmap text")
    page.click("#enlarge")
    assert len(set(page.each("#heatmap text"))) == 101 and not page.overflows()


def test_too_many_slices_are_thinned(read, runs, monkeypatch):
    monkeypatch.setattr(distances, "MOST_SLICES", 5)
    page = read("century", page=render(inside(runs("century"))))
    assert "5 of the 101 slices" in page.text("#distances")
    page.click('[data-pair="1,3"]')
    assert page.pair() == ["1925", "1975"]
    assert (
        page.words("[data-ranking=words]")[:10]
        == page.result.words("1925", "1975")["word"][:10].tolist()
    )


def test_fewer_words_are_explained_when_the_page_would_be_too_large(read, runs, monkeypatch):
    monkeypatch.setattr("langvar.report.page._DATA_BYTES", 200_000)
    source = render(inside(runs("names")))
    assert len(source.encode()) < 260_000 < len(stored_page(runs("names")))
    page = read("names", page=source)
    assert page.words("#words")[0] in page.each("#words .explained")
    page.click("#words .more")
    page.click("#words .word:not(.explained)")
    assert "langvar explain" in page.text("#word-body")


def test_terms(read):
    page = read("localized")
    terms, pairs = page.result.terms, page.result.term_pairs
    assert page.each("#groups bdi") == ["cs", "math"]
    page.click_cell("cs.CL", "math.NT")
    own = pairs.query("a == 'cs.CL' and b == 'math.NT'").nlargest(20, "jaccard_distance")
    assert page.words("[data-ranking=terms]") == own["term"].tolist()
    page.find("#terms [type=search]").send_keys(terms["term"].iloc[-1])
    assert float(page.rows("#terms")[0][2]) == round(terms["jaccard_distance"].iloc[-1], 3)

    while page.each("#plane .chosen button"):
        page.click("#plane .chosen button")
    assert not page.each("#plane .point")
    page.press("T3W0", Keys.ENTER)
    assert page.each("#plane .picture text") == ["t3w0"] * 4
    page.click("#plane .point")
    assert page.text("dialog[open] h2") == "t3w0"


def test_data_quality_and_methods(read):
    page = read("years")
    assert page.rows("#dropped") == [["duplicate", "7", "0.4%"]]
    assert page.text("#set-aside") == "1999 (3 tokens)."
    sizes = page.result.slices.set_index("slice")["tokens"]
    assert [row[2] for row in page.rows("#quality .tall")] == [f"{size:,}" for size in sizes]
    assert f"{len(page.result.anchors):,} words that every slice has" in page.text("#quality")
    methods = page.text("#paragraph")
    assert f"at random to {sizes.min() // 2 * 2:,} tokens" in methods and "50 dimensions" in methods
    cited = set(re.findall(r"(\w+) et al\.", methods))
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
