"""Every control, by mouse and by touch at a phone's width, in Chromium and in Firefox."""

import base64
import io
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread
from pypdfium2 import PdfDocument
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select

from langvar.report.page import page_of
from langvar.report.subject import of_run
from tests.report.reader import MOVED, NAMES, Reader
from tests.stored import inside

NOTE_FAULTS = """
    for (const kind of ["error", "unhandledrejection"]) {
      window.addEventListener(kind, () => (document.body.dataset.fault = kind));
    }"""


@pytest.fixture(params=["chromium mouse", "chromium touch", "firefox mouse", "firefox touch"])
def phone(request, runs, downloads):
    """Gives a function that opens a run's page. It must throw no error."""
    name, pointer = request.param.split()
    driver = request.getfixturevalue(name)

    def open_page(kind):
        page = Reader(driver, runs(kind), downloads, pointer)
        page.resize(360)
        page.load(Path(runs(kind).location, "report.html").as_uri())
        driver.execute_script(NOTE_FAULTS)
        return page

    yield open_page
    assert driver.execute_script("return document.body.dataset.fault") is None


def changes(page, holder, control, text=None):
    """Whether a click on the control changes what the holder shows."""
    before = page.each(holder, "node.innerHTML")
    page.click(control, text)
    return page.each(holder, "node.innerHTML") != before


def test_every_control(phone):
    page = phone("years")
    page.click("nav a", "Shifts")
    assert 0 < page.each("#shifts", "node.getBoundingClientRect().top")[0] < 100
    assert changes(page, "#shifts [role=status]", "#shifts .passing")
    assert changes(page, "#shifts .rows", "#shifts .more")
    assert changes(page, "#shifts .rows", "#shifts .choices button", "Least different")
    assert changes(page, "#anchor-profile", "#anchor-with-noise")
    page.click('#map [data-slice="2"]')
    assert page.each("#profile .name") == ["2000", "2001", "2003"]
    assert changes(page, "#heatmap", "#views button", "Frequency")
    assert changes(page, "#anchor-heatmap", "#anchor-views button", "Raw")
    assert changes(page, "#time .readout", "#time .target")
    page.click_cell("2002", "2001")
    assert page.pair() == ["2002", "2001"]
    assert page.save("#map", "png").startswith(b"\x89PNG")
    Select(page.find("#origin")).select_by_visible_text("2003")
    assert page.each("#profile .name") == ["2000", "2001", "2002"]

    page.click("#pair a", MOVED)
    assert page.is_open() and not page.overflows()
    assert changes(page, "#word-body", "#word-pair label")
    assert changes(page, "#word h2", "#word .neighbours a")
    assert len(page.save_rows("#word-body >")) == 4
    page.click("#word form button")
    assert not page.is_open()
    page.look_up(MOVED)
    page.driver.back()
    assert not page.settled().is_open() and not page.overflows()

    page = phone("groups")
    page.click_cell("Left/2000", "Left/2001")
    page.click("#keyness .command button")
    page.wait(lambda: page.text("#keyness .command button") != "Copy")
    assert changes(page, "#keyness", "#keyness .choices button")


def test_show_all_slices(phone):
    page = phone("century")
    page.click("#shifts a.word")
    assert 2 < len(page.each("#word .usage")) < 20
    page.click("#word .toggle")
    assert len(page.each("#word .usage")) == 101
    page.press(Keys.ESCAPE)
    assert not page.is_open()


def test_a_dot_of_the_keyness_chart_opens_its_word(read):
    page = read("groups")
    # The first of the marked dots shifts most.
    ActionChains(page.driver, 0).click(page.find('#keyness circle[r="3.5"]')).perform()
    assert page.settled().text("dialog[open] h2") == page.words("#pair")[0]
    assert page.each("#in-pair")


def test_no_bar_is_hidden(read):
    page = read("names")
    page.click("#shifts a.word")
    rates = page.result.explain(page.text("#word h2"))["per_million"].sort_values(ascending=False)
    shown = [float(text.replace(",", "")) for text in page.each("#word svg .value")]
    assert shown == pytest.approx(rates.tolist(), rel=0.006)
    assert not any(page.each("#word-body *, #places *", "(node.scrollTop = 9, node.scrollTop)"))


def test_every_figure_saves_as_svg_and_png(read):
    page = read("localized")
    figures = ["#distances .card", "#keyness", "#map", "#profile", "#plane"]
    assert len(page.each("svg")) == len(figures)
    for holder in figures:
        source = page.save(holder, "svg")
        root = ElementTree.fromstring(source)
        texts = [node.text for node in root.iter("{http://www.w3.org/2000/svg}text")]
        assert (
            texts
            == page.each(
                f"{holder} svg",
                "[...node.querySelectorAll('text')].map((text) => text.textContent)",
            )[0]
        )
        assert not re.search(rb"class=|var\(", source)
    pixels = imread(io.BytesIO(page.save("#plane", "png")))
    assert pixels.shape[1] == 3 * int(root.get("width")) and pixels[..., 3].min() == 1
    # The first slice's mark has this blue, and most of the picture is white.
    assert np.isclose(pixels[..., :3], np.array([0, 0x72, 0xB2]) / 255, atol=0.01).all(2).any()
    assert (pixels[..., :3] == 1).all(2).mean() > 0.8


def test_tables_save_and_copy_whole(read):
    page = read("names")
    assert len(page.each("table")) <= len(page.each('[aria-label^="Save as CSV"]'))
    if page.each("#shifts .passing:not([hidden])"):
        page.click("#shifts .passing")
    rows, words = page.save_rows("#shifts"), page.result.shifts().set_index("word")
    assert len(rows) > 400
    expected = words.loc[[row["word"] for row in rows]]
    assert [float(row["low"]) for row in rows] == [float(f"{low:.5g}") for low in expected["low"]]
    assert [row["a"] for row in rows] == expected["a"].tolist()
    assert {row["Slice"] for row in page.save_rows("#quality")} == set(NAMES)
    pairs = page.save_rows("#heatmap-save")
    assert [float(row["jsd"]) for row in pairs] == pytest.approx(page.result.distances["jsd"], 1e-4)

    select = "(getSelection().selectAllChildren(node), getSelection().toString())"
    (copied,) = page.each("#shifts tbody", select)
    assert [line.split("\t") for line in copied.strip().splitlines()] == page.rows("#shifts")


def test_printing(read):
    page = read("century")

    def printed_pages():
        return len(re.findall(rb"/Type /Page\b", base64.b64decode(page.driver.print_page())))

    page.click("#shifts a.word")
    some = printed_pages()
    page.click("#word .toggle")
    assert printed_pages() > some + 3
    page.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    try:
        assert page.each("main, button, .usage b", "node.checkVisibility()").count(True) == 101
    finally:
        page.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})


def test_folded_warnings_and_notes_are_printed(read, runs):
    subject = of_run(inside(runs("two")))
    said = {kind: [f"{kind}{number}" for number in range(4)] for kind in ("warnings", "notes")}
    page = read("two", page=page_of(replace(subject, **said)))
    assert page.each(".messages", "node.open") == [False, False]
    printed = PdfDocument(base64.b64decode(page.driver.print_page()))[0].get_textpage()
    assert {*said["warnings"], *said["notes"]} <= set(re.findall(r"\w+", printed.get_text_range()))
    assert page.each(".messages", "node.open") == [False, False]
