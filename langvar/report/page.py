"""Filling the page's template from a result."""

import base64
import hashlib
import re
from functools import cache, reduce
from importlib import resources
from itertools import product
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup

from langvar.analyses.wording import counted, figure
from langvar.read.cleaning import residue
from langvar.report import distances, encoding, keyness, over_time, rankings, senses
from langvar.report.rankings import Listing
from langvar.report.sheets import NO_SHEETS, Sheets
from langvar.report.slices import PageSlices
from langvar.report.subject import Subject, of_run
from langvar.report.word_order import MOST_WORDS
from langvar.result.methods import methods
from langvar.store.stored_run import StoredRun

#: With the rest of the page, this stays under the 15 MB that can be mailed.
_DATA_BYTES = 14_000_000
_STYLES = ("page", "charts", "tables", "print")
#: They share one scope, in this order.
_SCRIPTS = (
    *("data", "formats", "elements", "place", "address", "lookup", "saving", "commands"),
    *("marks", "frames"),
    *("lines", "bars", "heatmap", "pair", "keyness", "map", "profile", "time", "ranking"),
    *("standing", "usage", "senses", "word", "terms", "regrouping", "main"),
)


def render(run: StoredRun, threads: int = 1) -> str:
    """The whole page. The same run always gives the same text."""
    run.require("distances", "report")
    return page_of(of_run(run), threads)


def page_of(subject: Subject, threads: int = 1, served: dict[str, Any] | None = None) -> str:
    """A `served` page asks its server for what it lacks. That has what its form for views shows."""
    run, slices = subject.corpus.run, PageSlices(subject)
    listings = rankings.listings(subject, slices.charted)
    data = {
        **slices.data(marks_each=any(one.ranking.points is not None for one in listings)),
        **distances.data(subject, slices),
        "overTime": over_time.charts(subject, slices),
        "counted": counted(subject.corpus),
        "isServed": served is not None,
        "hasText": run.has_sentences,
        "hasShifts": keyness.can_compare(run),
        "folderSum": _checksum(re.split(r"[/\\]", run.folder.location.rstrip("/\\"))[-1]),
    }
    if subject.corpus.is_regrouped:
        listed = [one.data(one.table["word"][:MOST_WORDS]) for one in listings]
        lists = {"keyness": [], "senses": [], "rankings": listed, "sheets": NO_SHEETS}
        packs = [encoding.packed(lists)]
    else:
        room = _DATA_BYTES - len(encoding.script_json(data))
        packs = _packs(subject, slices, listings, room, threads)

    style, script = _joined("styles", _STYLES, "css"), _joined("scripts", _SCRIPTS, "js")
    policy = (
        f"default-src 'none'; style-src {_source(style)}; script-src {_source(script)}; "
        "img-src data:"
    ) + "; connect-src 'self'" * (served is not None)
    template = _environment().get_template("report/templates/page.html")
    return template.render(
        subject=subject,
        served=served,
        summary=run.summary,
        catalog=run.catalog,
        job=run.job,
        methods=methods(run),
        listings=listings,
        rankings=subject.rankings,
        data=data,
        packs=packs,
        most_groups=over_time.MOST_GROUPS,
        removed_residue=residue.REMOVED.values(),
        style=style,
        script=script,
        policy=policy,
    )


def _packs(
    subject: Subject, slices: PageSlices, listings: list[Listing], room: int, threads: int
) -> list[str]:
    """The lists, then the words' sheets, and then as many sentences as there is room for."""
    run = subject.corpus.run
    lists: dict[str, Any] = {
        "keyness": keyness.of_first_pair(run, slices),
        "senses": senses.of_top_words(run, slices),
    }
    in_findings = product(_words_of_findings(subject, listings), slices.in_sheets)
    named = [
        pd.DataFrame(in_findings, columns=["word", "slice"], dtype=object),
        keyness.uses_named(lists["keyness"], slices),
        *(one.uses_in_pairs() for one in listings),
    ]
    taken = len(encoding.packed(lists)) + sum(one.estimated_bytes(room) for one in listings)
    sheets = Sheets(run, slices, listings, pd.concat(named), room - taken, threads)
    lists |= {"rankings": [one.data(sheets.words) for one in listings], "sheets": sheets.index}
    packs = [encoding.packed(lists), *sheets.packs]
    return packs + sheets.sentences(room - sum(map(len, packs)))


def _words_of_findings(subject: Subject, listings: list[Listing]) -> list[str]:
    """The ranked words that lead a list, or that a finding has between its commas and colons."""
    items = [item for text in subject.findings for item in re.split(r"[:,;] |\.$", text)]
    found = [one.table["word"][one.table["word"].isin(items)].tolist() for one in listings]
    return [word for own in (*found, *(one.leading.words for one in listings)) for word in own]


def _checksum(name: str) -> int:
    """By this the page knows whether it is in the run's folder, without holding that one's name."""
    return reduce(lambda total, letter: (31 * total + ord(letter)) % 9973, name, 0)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("langvar", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = encoding.number, encoding.script_json, figure
    environment.filters |= {function.__name__: function for function in filters}
    return environment


def _joined(folder: str, names: tuple[str, ...], ending: str) -> Markup:
    source = resources.files("langvar.report") / folder
    return Markup("\n".join((source / f"{name}.{ending}").read_text("utf-8") for name in names))


def _source(text: str) -> str:
    """How a content security policy names the one style or script that may run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
