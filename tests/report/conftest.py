"""Small runs of every kind, and a browser to read their reports in."""

import functools
import os
import re
import shutil

import pytest

import langvar
from benchmarks import browsing
from langvar import api
from tests import synthetic
from tests.report.reader import FORMULA, LOCAL, MARKUP, MOVED, NAMES, Reader, posts
from tests.stored import inside
from tests.test_compatibility import unpack


def _years(folder):
    """From 2002 a word has another topic. One that 2000 lacks comes in, 2003 has a word of its
    own, and 1999 is tiny."""
    rows = synthetic.records(range(2000, 2004), tokens=40_000, step=0)
    for row in rows:
        if row["year"] >= 2002:
            kept = re.sub(rf"(?i)\b{MOVED}\b", "", row["text"])
            row["text"] = re.sub(r"(?i)\bt11w1\b", f"{MOVED} {MARKUP}", kept)
        if row["year"] == 2000:
            row["text"] = re.sub(r"(?i)\bt5w0\b", "", row["text"])
        if row["year"] == 2003:
            row["text"] = re.sub(r"(?i)\bt7w0\b", LOCAL, row["text"])
    rows += [*rows[:7], {"year": 1999, "text": "Hardly any text."}]
    file = synthetic.write_jsonl(folder / "in.jsonl", rows)
    return {"inputs": file, "by": "year", "tokens.clean": False}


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


def _groups(folder):
    """One party drifts from the other, and has no text from 2002. Nobody has any from 2004."""
    rows = [
        {"party": party, "year": year, "text": synthetic.text(document)}
        for side, party in enumerate(["Left", FORMULA])
        for year in (2000, 2001, 2002, 2003, 2005)
        if not side or year != 2002
        for document in synthetic.documents(12_000, [side, year], side * 0.15 * (year - 2000))
    ]
    file = synthetic.write_jsonl(folder / "in.jsonl", rows)
    return {"inputs": file, "by": "party,year", "analyses": ["shifts", "partisanship"]}


def _posts(folder):
    settings = {"controls": False, "train.epochs": 1, "slices.min_tokens": 10_000}
    file = synthetic.write_jsonl(folder / "in.jsonl", posts())
    return {"inputs": file, "by": "room", "unit": "author", "keep": "side", **settings}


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
    "groups": _groups,
    "posts": _posts,
    "ngrams": _ngrams,
    "localized": _terms("localized"),
    "geodist": _terms("geodist", controls=True),
    "separate-cbow": _terms("separate-cbow"),
    "no words": lambda folder: _named(folder, NAMES[:2], **{"words.min_count": 10**6}),
}


@pytest.fixture(autouse=True)
def _verdicts_of_small_models(monkeypatch):
    """So that the page shows all that it has of the Global Anchor method for a run of "years"."""
    monkeypatch.setattr("langvar.analyses.distances.findings.THIN_TOKENS", 30_000)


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
        if kind.startswith("format"):
            result = langvar.open(unpack(kind[-1], folder) / "run")
            api.write_report(inside(result))
            return result
        return langvar.run(**JOBS[kind](folder), out=folder / "out")

    return get


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


def _started(start, downloads):
    try:
        return start(downloads)
    except browsing.NoBrowser as error:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(error))


@pytest.fixture(scope="session")
def chromium(downloads):
    with _started(browsing.chromium, downloads) as driver:
        yield driver


@pytest.fixture(scope="session")
def firefox(downloads):
    with _started(browsing.firefox, downloads) as driver:
        yield driver


@pytest.fixture
def read(chromium, runs, downloads, tmp_path):
    """Opens a copy of a report, as if it was mailed, or else an `address`.

    It must log nothing, and request nothing from anywhere else.
    """
    origins = set()

    def open_page(kind, width=1200, page=None, link="", name="mailed.html", address=None):
        copy = tmp_path / name
        copy.parent.mkdir(exist_ok=True)
        shutil.copy(f"{runs(kind).location}/report.html", copy)
        if page is not None:
            copy.write_text(page, encoding="utf-8")
        origins.add(address or copy.as_uri())
        reader = Reader(chromium, runs(kind), downloads)
        reader.resize(width)
        return reader.load((address or copy.as_uri()) + link)

    chromium.get("about:blank")
    browsing.requests(chromium)
    yield open_page
    assert chromium.get_log("browser") == []
    assert all(address.startswith(tuple(origins)) for address in browsing.requests(chromium))
