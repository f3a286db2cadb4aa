"""Filling the page's template from a result."""

import base64
import hashlib
from importlib import resources

import jinja2
import pandas as pd
from markupsafe import Markup

from langvar.analyses import registry
from langvar.report import details, distances, encoding
from langvar.report.rankings import Listing
from langvar.result.findings import findings
from langvar.store.stored_run import StoredRun

#: With the rest of the page, this stays under the 15 MB that can be mailed.
_DATA_BYTES = 14_000_000
_MOST_LABELS = 3000
_STYLES = ("page", "charts", "tables")
#: They share one scope, in this order.
_SCRIPTS = (
    *("data", "elements", "marks", "charts"),
    *("heatmap", "pair", "map", "profile", "ranking", "word", "terms", "main"),
)


def render(run: StoredRun, threads: int = 1) -> str:
    """The whole page. The same run always gives the same text."""
    run.require("distances", "report")
    analyses, slices = registry.of_run(run), run.table("slices")
    shown = distances.shown_slices(len(slices))
    data = distances.data(run, shown)
    listings = [
        Listing(one.name, one.ranking(run), data["names"]) for one in analyses if one.ranking
    ]
    # A word may differ most in a slice that the charts do not have.
    largest_first = sorted(run.catalog.slices, key=lambda text: -text.tokens)
    labels = [*data["names"], *(text.name for text in largest_first[:_MOST_LABELS])]
    data["sliceLabels"] = list(dict.fromkeys(labels))
    data["rankings"] = [listing.data(pd.Index(data["sliceLabels"])) for listing in listings]
    room = _DATA_BYTES - encoding.size(data)
    data["details"] = encoding.fitting(details.details(run, listings, shown, threads), room)
    style, script = _joined("styles", _STYLES, "css"), _joined("scripts", _SCRIPTS, "js")
    template = _environment().get_template("report/templates/page.html")
    return template.render(
        summary=run.summary,
        catalog=run.catalog,
        job=run.job,
        findings=findings(run),
        slices=slices,
        analyses=analyses,
        listings=listings,
        rankings={listing.key: listing.ranking for listing in listings},
        data=data,
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src {_source(style)}; script-src {_source(script)}",
    )


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("langvar", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": encoding.number, "script_json": encoding.script_json}
    return environment


def _joined(folder: str, names: tuple[str, ...], ending: str) -> Markup:
    source = resources.files("langvar.report") / folder
    return Markup("\n".join((source / f"{name}.{ending}").read_text("utf-8") for name in names))


def _source(text: str) -> str:
    """How a content security policy names the one style or script that may run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
