"""Filling the page's template from a result."""

import base64
import hashlib
from importlib import resources

import jinja2
from markupsafe import Markup

from langvar.report import details, distances, encoding
from langvar.report.rankings import rankings
from langvar.result import Result
from langvar.result.findings import findings
from langvar.store.run import read_job

#: With the rest of the page, this stays under the 15 MB that can be mailed.
_DATA_BYTES = 14_000_000
_STYLES = ("page", "charts", "tables")
#: They share one scope, in this order.
_SCRIPTS = (
    *("data", "elements", "marks", "charts"),
    *("heatmap", "pair", "map", "profile", "ranking", "word", "terms", "main"),
)


def render(result: Result, threads: int = 1) -> str:
    """The whole page. The same run always gives the same text."""
    shown = distances.shown_slices(result)
    data = distances.data(result, shown)
    ranked = rankings(result, shown)
    data |= {
        "rankings": [ranking.data(data["names"]) for ranking in ranked],
        "termPoints": details.term_points(result, shown),
    }
    room = _DATA_BYTES - encoding.size(data)
    data["details"] = encoding.fitting(details.details(result, ranked, shown, threads), room)
    style, script = _joined("styles", _STYLES, "css"), _joined("scripts", _SCRIPTS, "js")
    template = _environment().get_template("page.html")
    return template.render(
        summary=result.summary,
        catalog=result._catalog,
        job=read_job(result._folder),
        findings=findings(result),
        slices=result.slices,
        rankings={ranking.kind: ranking for ranking in ranked},
        data=data,
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src {_source(style)}; script-src {_source(script)}",
    )


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("langvar.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": encoding.number, "script_json": encoding.script_json}
    return environment


def _joined(folder: str, names: tuple[str, ...], ending: str) -> Markup:
    home = resources.files("langvar.report") / folder
    return Markup("\n".join((home / f"{name}.{ending}").read_text("utf-8") for name in names))


def _source(text: str) -> str:
    """How a content security policy names the one style or script that may run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
