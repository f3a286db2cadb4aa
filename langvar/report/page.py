"""Filling the page's template from a result."""

import jinja2

from langvar.report import charts
from langvar.result import Result
from langvar.result.findings import findings, main_measure, main_pairs

_MAP = 720, 460
_MOST_PAIRS = 200


def render(result: Result) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("langvar.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"colour": charts.colour, "shorten": charts.shorten, "number": _number}
    measure, slices = main_measure(result), result.slices
    pairs = main_pairs(result).dropna(axis=1).sort_values(measure, ascending=False)
    return environment.get_template("page.html").render(
        summary=result.summary,
        findings=findings(result),
        measure=measure,
        heatmap=charts.heatmap(slices["slice"].tolist(), main_pairs(result), measure),
        points=charts.map_points(slices, *_MAP),
        map_size=_MAP,
        timed=result._catalog.times is not None,
        slices=slices.drop(columns=["x", "y"]),
        pairs=pairs.head(_MOST_PAIRS),
        all_pairs=len(pairs),
    )


def _number(value: object) -> str:
    if isinstance(value, float):
        return "" if value != value else f"{value:.3g}" if abs(value) < 1000 else f"{value:,.0f}"
    return f"{value:,}" if isinstance(value, int) else str(value)
