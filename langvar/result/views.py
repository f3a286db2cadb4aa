"""A result as an xarray Dataset, and as HTML for Jupyter."""

from html import escape

import numpy as np
import pandas as pd
import xarray as xr

from langvar.result.findings import findings, has_terms, is_joint
from langvar.result.result import Result


def dataset(result: Result) -> xr.Dataset:
    slices, pairs = result.slices.set_index("slice"), result.distances
    names = slices.index.to_numpy(object)
    a, b = (slices.index.get_indexer(pairs[side]) for side in "ab")
    variables: dict[str, tuple] = {
        name: (("slice",), values.to_numpy()) for name, values in slices.items()
    }
    for measure, values in pairs.drop(columns=["a", "b"]).dropna(axis=1, how="all").items():
        matrix = np.diag(np.full(len(names), np.nan if measure in ("noise", "chance") else 0.0))
        matrix[a, b] = matrix[b, a] = values
        variables[measure] = (("a", "b"), matrix)
    return xr.Dataset(variables, {"slice": names, "a": names, "b": names})


def html(result: Result) -> str:
    until = result.summary["until"]
    lines = findings(result) if until in (None, "distances") else [f"Stopped at {until}."]
    lines += [f"Warning: {warning}" for warning in result.summary["warnings"]]
    tables = {"slices": result.slices}
    if until is None and not is_joint(result):
        tables["words()"] = result.words()
    if until is None and has_terms(result):
        tables["terms"] = result.terms.iloc[:, :7]
    return "".join(
        [
            '<div class="tex2jax_ignore mathjax_ignore">',  # A $ in a name is no formula.
            f"<b>langvar run of {len(result.slices)} slices</b>",
            "<ul>",
            *(f"<li>{escape(line)}</li>" for line in lines),
            "</ul>",
            *(f"<code>.{name}</code>{_head(table)}" for name, table in tables.items()),
            "</div>",
        ]
    )


def _head(table: pd.DataFrame) -> str:
    shown = table.head(10).dropna(axis=1, how="all")
    page = shown.to_html(index=False, border=0, na_rep="", float_format="{:.3g}".format)
    return page + (
        f"<p>and {len(table) - len(shown):,} more</p>" if len(table) > len(shown) else ""
    )
