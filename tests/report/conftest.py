"""Small runs of every kind, and a browser to read their reports in."""

import functools
import json
import os
import re
import shutil

import pytest

import langvar
from tests import synthetic
from tests.report.reader import MARKUP, MOVED, NAMES, Reader

QUIET = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


def _years(folder):
    """From 2002 a word has another topic. One that 2000 lacks comes in, and 1999 is tiny."""
    rows = synthetic.records(range(2000, 2004), tokens=40_000, step=0)
    for row in rows:
        if row["year"] >= 2002:
            kept = re.sub(rf"(?i)\b{MOVED}\b", "", row["text"])
            row["text"] = re.sub(r"(?i)\bt11w1\b", f"{MOVED} {MARKUP}", kept)
        if row["year"] == 2000:
            row["text"] = re.sub(r"(?i)\bt5w0\b", "", row["text"])
    rows += [*rows[:7], {"year": 1999, "text": "Hardly any text."}]
    return {"inputs": synthetic.write_jsonl(folder / "in.jsonl", rows), "by": "year"}


def _named(folder, names, **settings):
    """Every other slice speaks another dialect."""
    rows = [
        {"who": name, "text": synthetic.text(document)}
        for number, name in enumerate(names)
        for document in synthetic.documents(15_000, number, drift=0.5 * (number % 2))
    ]
    file = synthetic.write_jsonl(folder / "in.jsonl", rows)
    return {"inputs": file, "by": "who", "controls": False, **settings}


def _century(folder):
    rows = synthetic.records(range(1900, 2001), tokens=4000, step=0.008)
    file = synthetic.write_jsonl(folder / "in.jsonl", rows)
    settings = {"controls": False, "train.epochs": 1, "words.min_count": 5}
    return {"inputs": file, "by": "year", **settings}


def _ngrams(folder):
    lines = [
        f"{' '.join(synthetic.WORDS[word] for word in document[:5])}\t{year}\t4\t1\n"
        for year in (1950, 1960)
        for document in synthetic.documents(20_000, year, sentences=1)
    ]
    (folder / "grams.tsv").write_text("".join(lines))
    return {"inputs": folder / "grams.tsv", "format": "google-ngrams", "by": "year"}


def _terms(model, **settings):
    settings |= {"train.model": model, "terms.count": 40, "terms.neighbours": 50}
    return lambda folder: _named(folder, ["cs.CL", "math.AG", "cs.CV", "math.NT"], **settings)


JOBS = {
    "years": _years,
    "names": lambda folder: _named(folder, NAMES),
    "two": lambda folder: _named(folder, NAMES[:2], **{"tokens.examples": False}),
    "century": _century,
    "shifts": lambda folder: _years(folder) | {"analyses": "shifts"},
    "ngrams": _ngrams,
    "localized": _terms("localized"),
    "geodist": _terms("geodist", controls=True),
    "separate-cbow": _terms("separate-cbow"),
    "no words": lambda folder: _named(folder, NAMES[:2], **{"words.min_count": 10**6}),
}


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """Gives the run of a kind, which is made when it is first asked for."""

    @functools.cache
    def get(kind):
        folder = tmp_path_factory.mktemp("private-place")
        if kind == "imported":
            files = [folder / f"{year}.vec" for year in (2000, 2001, 2002)]
            for file in files:
                get("years").export(file.stem, file)
            return langvar.compare(files, out=folder / "out")
        return langvar.run(**JOBS[kind](folder), out=folder / "out")

    return get


@pytest.fixture(scope="session")
def browser():
    from selenium import webdriver

    programs = shutil.which("chromium"), shutil.which("chromedriver")
    if not all(programs):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("chromium and chromedriver are not on PATH; .ci/install-browser installs them")
    options = webdriver.ChromeOptions()
    options.binary_location = programs[0]
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in QUIET.split() + ["--no-sandbox"] * is_root:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(programs[1])) as driver:
        yield driver


@pytest.fixture
def read(browser, runs, tmp_path):
    """Opens a copy of a report, as if it was mailed. It must log nothing and request nothing."""
    copy = tmp_path / "mailed.html"

    def open_page(kind, width=1200, page=None):
        shutil.copy(f"{runs(kind).location}/report.html", copy)
        if page is not None:
            copy.write_text(page, encoding="utf-8")
        reader = Reader(browser, runs(kind))
        reader.resize(width)
        browser.get(copy.as_uri())
        return reader

    browser.get("about:blank")
    browser.get_log("performance")
    yield open_page
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    sent = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
    assert browser.get_log("browser") == []
    assert {request["request"]["url"] for request in sent} == {copy.as_uri()}
