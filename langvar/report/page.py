"""Filling the page's template from a result."""

import base64
import hashlib
import re
from functools import cache
from importlib import resources
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup

from langvar.analyses.wording import counted, figure
from langvar.read.cleaning import residue
from langvar.report import distances, encoding, keyness, over_time, rankings, senses
from langvar.report.sheets import MOST_WORDS, sheets
from langvar.report.slices import PageSlices
from langvar.result.findings import findings
from langvar.result.methods import methods
from langvar.store.stored_run import StoredRun

#: With the rest of the page, this stays under the 15 MB that can be mailed.
_DATA_BYTES = 14_000_000
#: The start of a full path or a URL. A warning about a file stays off the page, which is shared:
#: the file's name may be a unit, and so may the keys that a joined table lacks.
_PATH = re.compile(r"(?:^|\s)(?:\w+:)?/\S")
_STYLES = ("page", "charts", "tables", "print")
#: They share one scope, in this order.
_SCRIPTS = (
    *("data", "formats", "elements", "address", "lookup", "saving", "commands"),
    *("marks", "frames"),
    *("lines", "bars", "heatmap", "pair", "keyness", "map", "profile", "time", "ranking"),
    *("standing", "usage", "senses", "word", "terms", "main"),
)


def render(run: StoredRun, threads: int = 1, is_served: bool = False) -> str:
    """The whole page. The same run always gives the same text.

    A page that `is_served` asks its server for what it lacks.
    """
    run.require("distances", "report")
    slices = PageSlices(run)
    listings = rankings.listings(run, slices.charted)
    data = {
        **slices.data(marks_each=any(one.ranking.points is not None for one in listings)),
        **distances.data(run, slices),
        "overTime": over_time.charts(run, slices),
        "counted": counted(run),
        "isServed": is_served,
        "hasText": any(text.examples is not None for text in run.catalog.slices),
        "hasShifts": keyness.can_compare(run),
    }
    lists: dict[str, Any] = {
        "keyness": keyness.of_some_pairs(run, slices),
        "senses": senses.of_top_words(run, slices),
    }
    # The rankings list only words with a sheet, so they take no more than this.
    every = [encoding.packed(one.data(one.shown["word"][:MOST_WORDS])) for one in listings]
    taken = [encoding.script_json(data), encoding.packed(lists), *every]
    named = [keyness.uses_named(lists["keyness"], slices), *(one.uses_named() for one in listings)]
    words = sheets(
        run, slices, listings, pd.concat(named), _DATA_BYTES - sum(map(len, taken)), threads
    )
    lists |= {"rankings": [one.data(words.words) for one in listings], "sheets": words.index}

    style, script = _joined("styles", _STYLES, "css"), _joined("scripts", _SCRIPTS, "js")
    policy = (
        f"default-src 'none'; style-src {_source(style)}; script-src {_source(script)}; "
        "img-src data:"
    ) + "; connect-src 'self'" * is_served
    template = _environment().get_template("report/templates/page.html")
    return template.render(
        summary=run.summary,
        warnings=[text for text in run.summary.warnings if not _PATH.search(text)],
        catalog=run.catalog,
        job=run.job,
        findings=findings(run),
        slices=run.table("slices"),
        methods=methods(run),
        listings=listings,
        rankings={listing.key: listing.ranking for listing in listings},
        data=data,
        packs=[encoding.packed(lists), *words.packs],
        most_groups=over_time.MOST_GROUPS,
        removed_residue=residue.REMOVED.values(),
        style=style,
        script=script,
        policy=policy,
    )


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
